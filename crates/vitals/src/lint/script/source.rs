//! One script in its file: checks its text, and turns a byte of it into a line of the file.

use std::sync::Arc;

use full_moon::{LuaVersion, ast::Ast, tokenizer::Token};
use vitals_core::text::shortened;
use vitals_interpreter::{Error, Interpreter, Script};

use super::{
    folding::{self, SwallowedCode},
    names,
    survey::Survey,
    tables::StatusWrite,
    tokens, walk,
};
use crate::{
    input::{Document, Lines},
    lint::finding::{Check, Findings, Mistake},
};

/// Lua refuses blocks and brackets that nest past 200, but `a + b + ...` nests in `full_moon`'s tree without limit.
const MOST_OPERATORS: usize = 20_000;
const LONGEST_QUOTE: usize = 60;

/// A script, where it was written, and what reading it showed.
pub(in crate::lint) struct ScriptSource<'a> {
    /// The script with the line breaks that YAML folded away put back, so that an error names one line of the file.
    pub(in crate::lint) script: Arc<Script>,
    /// None if the script does not parse.
    survey: Option<Survey>,
    document: &'a Document,
    lines: Lines,
}

impl<'a> ScriptSource<'a> {
    /// Reports all that the text alone can show of a script that stands on these lines of a document.
    pub(in crate::lint) fn check(
        script: &Script,
        document: &'a Document,
        lines: Lines,
        interpreter: &Interpreter,
        findings: &mut Findings,
    ) -> Self {
        let tokens = tokens::of(&script.source);
        let script = Arc::new(folding::unfolded(script, &tokens, &lines));
        let mut mistakes: Vec<_> =
            folding::swallowed_code(&script.source, &tokens, &lines).iter().map(folded_comment).collect();
        let survey = match parse(&script, &tokens, interpreter) {
            Ok(ast) => {
                let survey = walk::survey(&ast, script.operation.function());
                mistakes.extend(names::check(&survey, script.operation));
                Some(survey)
            }
            Err(mistake) => {
                mistakes.push(mistake);
                None
            }
        };
        let source = Self { script, survey, document, lines };
        for Mistake { offset, check, message } in mistakes {
            source.report(offset, check, message, findings);
        }
        source
    }

    pub(in crate::lint) fn parses(&self) -> bool {
        self.survey.is_some()
    }

    /// The places that the script may set in the `status` of its result.
    pub(in crate::lint) fn status_writes(&self) -> &[StatusWrite] {
        self.survey.as_ref().map_or(&[], |survey| &survey.status_writes)
    }

    /// Adds a finding at a byte of the script.
    pub(in crate::lint) fn report(&self, offset: usize, check: Check, message: String, findings: &mut Findings) {
        findings.add(self.document, self.lines.line(offset), check, message);
    }

    /// Adds a finding on the line on which the script raised an error.
    pub(in crate::lint) fn report_error(&self, error: &Error, check: Check, message: String, findings: &mut Findings) {
        self.report(offset_of_error(&self.script.source, error), check, message, findings);
    }
}

/// The first visible byte of the line of `text` that an error names.
pub(in crate::lint) fn offset_of_error(text: &str, error: &Error) -> usize {
    let lines_before = error.line().unwrap_or(1).saturating_sub(1);
    let line_start: usize = text.split_inclusive('\n').take(lines_before).map(str::len).sum();
    let from_first_visible = text.get(line_start..).unwrap_or_default().trim_start();
    text.len() - from_first_visible.len()
}

fn folded_comment(&SwallowedCode { code, offset, comment_line }: &SwallowedCode<'_>) -> Mistake {
    let code = shortened(code, LONGEST_QUOTE);
    let message = format!(
        "`{code}` never runs: YAML folds it into the comment on line {comment_line}; write `luaScript: |` instead"
    );
    Mistake { offset, check: Check::FoldedComment, message }
}

fn parse(script: &Script, tokens: &[Token], interpreter: &Interpreter) -> Result<Ast, Mistake> {
    let syntax_error = |offset, message| Mistake { offset, check: Check::Syntax, message };
    // Lua's own compiler goes first: it has the last word on syntax, and it bounds the nesting.
    if let Err(error) = interpreter.compile(script) {
        let message = format!("does not compile: {}", error.message());
        return Err(syntax_error(offset_of_error(&script.source, &error), message));
    }
    if let Some(one_too_many) = tokens.iter().filter(|token| tokens::is_operator(token)).nth(MOST_OPERATORS) {
        let message = format!("the script has more operators than the limit of {MOST_OPERATORS}; shorten it");
        return Err(syntax_error(tokens::bytes(one_too_many).start, message));
    }
    full_moon::parse_fallible(&script.source, LuaVersion::lua52()).into_result().map_err(|errors| {
        let offset = errors.first().map_or(0, |error| error.range().0.bytes());
        let reason = errors.first().map(full_moon::Error::error_message).unwrap_or_default();
        syntax_error(offset, format!("this is not Lua 5.1, which Karmada runs: {reason}"))
    })
}
