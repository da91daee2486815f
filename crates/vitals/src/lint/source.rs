//! One script in its file: its text, its comments and its syntax.

use std::sync::Arc;

use full_moon::{
    LuaVersion,
    ast::Ast,
    tokenizer::{Lexer, LexerResult, Token, TokenKind},
};
use vitals_core::{json::digest_of, text::shortened};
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
    /// The script, with the line breaks that YAML folded away put back, so that Lua's errors point at one line of the file.
    pub(super) script: Arc<Script>,
    /// None if the script does not parse.
    pub(super) survey: Option<Survey>,
    document: &'a Document,
    lines: Lines,
}

impl<'a> Source<'a> {
    /// Reports all that the script's text alone can show.
    pub(super) fn check(
        document: &'a Document,
        script: &Script,
        interpreter: &Interpreter,
        findings: &mut Findings,
    ) -> Self {
        let (lines, tokens) = (document.lines(&script_path(script.operation)), tokens(&script.source));
        let mut source = Self { script: Arc::new(unfolded(script, &tokens, &lines)), survey: None, document, lines };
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
        offset_of(&self.script.source, error)
    }

    /// Lua's own compiler goes first: it has the last word on syntax, and it bounds the nesting.
    fn parse(&self, tokens: &[Token], interpreter: &Interpreter) -> Result<Ast, (usize, String)> {
        let compiled = interpreter.compile(&self.script);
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
            let parts = self.lines.joined_parts(range.clone()).into_iter();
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

/// The first visible byte of the line of `text` that an error names.
pub(super) fn offset_of(text: &str, error: &Error) -> usize {
    let before = error.line().unwrap_or(1).saturating_sub(1);
    let start: usize = text.split_inclusive('\n').take(before).map(str::len).sum();
    text.len() - text.get(start..).unwrap_or_default().trim_start().len()
}

/// Turns the space before each token that opens a line of the file into a line break. No byte moves.
fn unfolded(script: &Script, tokens: &[Token], lines: &Lines) -> Script {
    let mut source = script.source.clone();
    for space in tokens.iter().filter(|token| token.token_kind() == TokenKind::Whitespace) {
        let (start, end) = (space.start_position().bytes(), space.end_position().bytes());
        let opens_line = start > 0 && lines.line(start - 1) != lines.line(end);
        // In Lua 5.1, a call's parenthesis must be on the line of its function.
        let is_safe = source.get(end - 1..).is_some_and(|rest| rest.starts_with(' ') && !rest.starts_with(" ("));
        if opens_line && is_safe && !source.get(..start).is_some_and(|before| before.ends_with('\n')) {
            source.replace_range(end - 1..end, "\n");
        }
    }
    let digest = format!("{}, unfolded at {:x}", script.digest, digest_of(&source)).into();
    Script { origin: script.origin.clone(), operation: script.operation, source, digest }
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
    const OPERATORS: [&str; 15] = ["+", "-", "*", "/", "%", "^", "..", "<", "<=", ">", ">=", "==", "~=", "and", "or"];
    token.token_kind() == TokenKind::Symbol && OPERATORS.contains(&token.to_string().as_str())
}

/// Whether a line reads as Lua, and not as another comment or the wrapped end of a sentence.
fn is_code(line: &str) -> bool {
    let tokens = tokens(line);
    let kinds = tokens.iter().filter(|token| !token.token_type().is_trivia()).map(Token::token_kind);
    let kinds: Vec<_> = kinds.filter(|kind| *kind != TokenKind::Eof).collect();
    let is_word = |kind: &TokenKind| matches!(kind, TokenKind::Identifier | TokenKind::Number);
    let has_two_words = kinds.windows(2).any(|pair| pair.iter().all(is_word));
    let ends_sentence = line.ends_with('.') && !line.ends_with("..") && !line.contains("--");
    let is_prose = ends_sentence || (has_two_words && !line.contains('='));
    kinds.contains(&TokenKind::Symbol) && !is_prose
}
