//! One script in its file: its text, its comments and its syntax.

use std::sync::Arc;

use full_moon::{
    LuaVersion,
    ast::Ast,
    tokenizer::{Lexer, LexerResult, Symbol, Token, TokenKind, TokenType},
};
use vitals_core::text::shortened;
use vitals_interpreter::{Error, Interpreter, Script};

use super::{
    finding::{Check, Findings},
    names,
    structure::script_path,
    survey::Survey,
};
use crate::input::{Document, Lines};

/// Lua refuses blocks and brackets that nest past 200, but `a + b + ...` nests in `full_moon`'s tree without limit.
const MOST_OPERATORS: usize = 20_000;
const LONGEST_QUOTE: usize = 60;

/// A script, where it was written, and what reading it showed.
pub(super) struct Source<'a> {
    pub(super) script: &'a Arc<Script>,
    /// None if the script does not parse.
    pub(super) survey: Option<Survey>,
    document: &'a Document,
    lines: Lines,
}

impl<'a> Source<'a> {
    /// Reports all that the script's text alone can show.
    pub(super) fn check(
        document: &'a Document,
        script: &'a Arc<Script>,
        interpreter: &Interpreter,
        findings: &mut Findings,
    ) -> Self {
        let mut source = Self { script, survey: None, document, lines: document.lines(&script_path(script.operation)) };
        let tokens = tokens(&script.source);
        source.check_comments(&tokens, findings);
        match source.parse(&tokens, interpreter) {
            Ok(ast) => {
                let survey = Survey::of(&ast, script.operation.function());
                for (offset, check, message) in names::check(&survey, script.operation) {
                    source.report(offset, check, message, findings);
                }
                source.survey = Some(survey);
            }
            Err((offset, message)) => source.report(offset, Check::Syntax, message, findings),
        }
        source
    }

    /// Adds a finding at a byte of the script.
    pub(super) fn report(&self, offset: usize, check: Check, message: String, findings: &mut Findings) {
        findings.add(self.document, self.lines.line(offset), check, message);
    }

    /// The first visible byte of the line on which the script failed.
    pub(super) fn offset_of(&self, error: &Error) -> usize {
        let text = &self.script.source;
        let before = error.line().unwrap_or(1).saturating_sub(1);
        let start: usize = text.split_inclusive('\n').take(before).map(str::len).sum();
        text.len() - text.get(start..).unwrap_or_default().trim_start().len()
    }

    /// Lua's own compiler goes first: it has the last word on syntax, and it bounds the nesting.
    fn parse(&self, tokens: &[Token], interpreter: &Interpreter) -> Result<Ast, (usize, String)> {
        let compiled = interpreter.compile(self.script);
        compiled.map_err(|error| (self.offset_of(&error), format!("does not compile: {}", error.message())))?;
        if let Some(token) = tokens.iter().filter(|token| is_operator(token)).nth(MOST_OPERATORS) {
            let message = format!("the script has more operators than the limit of {MOST_OPERATORS}; shorten it");
            return Err((token.start_position().bytes(), message));
        }
        full_moon::parse_fallible(&self.script.source, LuaVersion::lua52()).into_result().map_err(|errors| {
            let first = errors.first().map(|error| (error.range().0.bytes(), error.error_message()));
            let (offset, reason) = first.unwrap_or_default();
            (offset, format!("this is not Lua 5.1, which Karmada runs: {reason}"))
        })
    }

    fn check_comments(&self, tokens: &[Token], findings: &mut Findings) {
        for comment in tokens.iter().filter(|token| token.token_kind() == TokenKind::SingleLineComment) {
            let range = comment.start_position().bytes()..comment.end_position().bytes();
            let parts = self.lines.joined(range.clone()).into_iter();
            let mut joined = parts.filter_map(|part| Some((part.start, self.script.source.get(part)?.trim_end())));
            if let Some((offset, code)) = joined.find(|(_, text)| is_code(text)) {
                let (code, line) = (shortened(code, LONGEST_QUOTE), self.lines.line(range.start));
                let message = format!(
                    "`{code}` never runs: YAML folds it into the comment on line {line}; write `luaScript: |` instead"
                );
                self.report(offset, Check::FoldedComment, message, findings);
            }
        }
    }
}

/// The tokens that can be made out, comments included.
fn tokens(text: &str) -> Vec<Token> {
    let mut lexer = Lexer::new_lazy(text, LuaVersion::lua52());
    let results = std::iter::from_fn(|| lexer.process_next());
    results
        .filter_map(|result| match result {
            LexerResult::Ok(token) | LexerResult::Recovered(token, _) => Some(token),
            LexerResult::Fatal(_) => None,
        })
        .collect()
}

fn is_operator(token: &Token) -> bool {
    let TokenType::Symbol { symbol } = token.token_type() else { return false };
    let text = symbol.to_string();
    matches!(symbol, Symbol::And | Symbol::Or)
        || (text != "=" && text.starts_with(|c| "+-*/%^<>=~".contains(c)))
        || text == ".."
}

/// Whether a line reads as Lua, and not as another comment or the wrapped end of a sentence.
fn is_code(line: &str) -> bool {
    let tokens = tokens(line);
    let kinds = tokens.iter().filter(|token| !token.token_type().is_trivia()).map(Token::token_kind);
    let kinds: Vec<_> = kinds.filter(|kind| *kind != TokenKind::Eof).collect();
    let is_word = |kind: &TokenKind| matches!(kind, TokenKind::Identifier | TokenKind::Number);
    let has_two_words = kinds.windows(2).any(|pair| pair.iter().all(is_word));
    kinds.contains(&TokenKind::Symbol)
        && (!line.ends_with('.') || line.ends_with("..") || line.contains("--"))
        && (!has_two_words || line.contains('='))
}
