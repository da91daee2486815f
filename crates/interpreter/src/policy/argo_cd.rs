//! Health checks as Argo CD runs them, in the sandbox.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use vitals_core::{State, Verdict};
use vitals_lua::{Argument, EntryPoint, Program, Sandbox, ScriptError};

use super::{field_error::FieldError, spec::ArgoCd};
use crate::{Call, secret};

/// An object that waits for this finalizer is a finished hook, and is judged although it is being deleted.
const HOOK_FINALIZER: &str = "argocd.argoproj.io/hook-finalizer";
/// How Lua words the use of a library that is closed.
const CLOSED_LIBRARY: [&str; 4] = ["global 'string'", "global 'math'", "global 'os'", "(a string value)"];

/// What a script makes of an object. `None` leaves the verdict to the next rule.
type Judged = Result<Option<Verdict>, FieldError>;

/// A health script whose syntax is valid.
#[derive(Debug)]
pub(super) struct ArgoCdScript {
    source: String,
    digest: Arc<str>,
    open_libs: bool,
    /// Whether it is run on an object that is being deleted. Argo CD does that only in its own tests.
    pub(super) judges_deletion: bool,
}

impl ArgoCdScript {
    pub(super) fn compile(spec: &ArgoCd, digest: &Arc<str>) -> Result<Self, FieldError> {
        vitals_lua::check_syntax(&spec.lua).map_err(in_field)?;
        let open_libs = spec.use_open_libs.unwrap_or_default();
        Ok(Self { source: spec.lua.clone(), digest: digest.clone(), open_libs, judges_deletion: false })
    }

    pub(super) fn verdict(&self, sandbox: &Sandbox, object: &Value, call: &mut Call) -> Judged {
        if !self.judges_deletion && is_pending_deletion(object) {
            return Ok(Some(Verdict::new(State::Progressing, "Deleting", "Pending deletion")));
        }
        secret::guard([object], call, |view, call| self.run(sandbox, &view.of(object), call), text_of)
    }

    fn run(&self, sandbox: &Sandbox, object: &Value, call: &mut Call) -> Judged {
        let entry_point = EntryPoint::TopLevel { open_libs: self.open_libs };
        let program = Program { source: &self.source, digest: &self.digest, entry_point };
        // An empty table in either field is of the wrong type, so it must not be dropped as if it were absent.
        let kept_empties = json!({"status": [], "message": []});
        let result = call.with_surroundings(|surroundings| {
            sandbox
                .run(program, &[Argument::Json(object)], surroundings, |result| result.table_or_nil(&[&kept_empties]))
        });
        match result {
            Ok(Some(Value::Object(fields))) => Ok(read_verdict(&fields)),
            Ok(_) => Ok(None),
            Err(error) => Err(in_field(self.with_cure(error))),
        }
    }

    fn with_cure(&self, mut error: ScriptError) -> ScriptError {
        let used_closed_library = !self.open_libs
            && error.message.starts_with("attempt to index")
            && CLOSED_LIBRARY.iter().any(|words| error.message.contains(words));
        if used_closed_library {
            error.message.push_str("; string, math and os need useOpenLibs: true");
        }
        error
    }
}

fn is_pending_deletion(object: &Value) -> bool {
    let metadata = &object["metadata"];
    let is_deleted = metadata["deletionTimestamp"].as_str().is_some_and(|time| !time.is_empty());
    let is_hook = metadata["finalizers"].as_array().into_iter().flatten().any(|name| name == HOOK_FINALIZER);
    is_deleted && !is_hook
}

fn read_verdict(result: &Map<String, Value>) -> Option<Verdict> {
    if result.is_empty() {
        return None;
    }
    let status = read_text(result, "status")?;
    let message = read_text(result, "message")?;
    Some(match State::parse(status) {
        Some(state) => Verdict::new(state, "", message),
        None => Verdict::new(State::Unknown, "InvalidStatus", "Lua returned an invalid health status"),
    })
}

/// Decodes a string field as Go does: keys match in any case, and the last one wins. It is empty if the field is absent,
/// and `None` if a value is of another type, which spoils the whole result.
fn read_text<'a>(result: &'a Map<String, Value>, field: &str) -> Option<&'a str> {
    let mut text = "";
    for (key, value) in result {
        if key.eq_ignore_ascii_case(field) {
            text = value.as_str()?;
        }
    }
    Some(text)
}

fn text_of(outcome: &mut Judged) -> Option<&mut String> {
    match outcome {
        Ok(verdict) => verdict.as_mut().map(|verdict| &mut verdict.message),
        Err(error) => Some(&mut error.message),
    }
}

fn in_field(error: ScriptError) -> FieldError {
    FieldError { field: "argoCD.lua", line: error.line, message: error.message }
}
