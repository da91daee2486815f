//! Health checks as Argo CD runs them, in the sandbox.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use vitals_core::{State, Verdict};
use vitals_lua::{Argument, EntryPoint, Program, Sandbox, ScriptError};

use super::{check::Fault, spec::ArgoCd};
use crate::{Call, secret};

/// An object that waits for this finalizer is a finished hook, and is judged although it is being deleted.
const HOOK_FINALIZER: &str = "argocd.argoproj.io/hook-finalizer";
/// How Lua words the use of a library that is closed.
const CLOSED_LIBRARY: [&str; 4] = ["global 'string'", "global 'math'", "global 'os'", "(a string value)"];

pub(super) fn compile(script: &ArgoCd) -> Result<(), Fault> {
    vitals_lua::check_syntax(&script.lua).map_err(fault)
}

pub(super) fn verdict(
    script: &ArgoCd,
    digest: &Arc<str>,
    sandbox: &Sandbox,
    object: &Value,
    call: &mut Call,
) -> Result<Option<Verdict>, Fault> {
    secret::guard([object], call, |view, call| run(script, digest, sandbox, &view.of(object), call), text_of)
}

fn text_of(outcome: &mut Result<Option<Verdict>, Fault>) -> Option<&mut String> {
    match outcome {
        Ok(verdict) => verdict.as_mut().map(|verdict| &mut verdict.message),
        Err(fault) => Some(&mut fault.message),
    }
}

fn run(
    script: &ArgoCd,
    digest: &Arc<str>,
    sandbox: &Sandbox,
    object: &Value,
    call: &mut Call,
) -> Result<Option<Verdict>, Fault> {
    let open_libs = script.use_open_libs.unwrap_or_default();
    let program = Program { source: &script.lua, digest, entry_point: EntryPoint::TopLevel { open_libs } };
    let shape = json!({"status": [], "message": []});
    let result = call.with_surroundings(|surroundings| {
        sandbox.run(program, &[Argument::Json(object)], surroundings, |result| result.table_or_nil(&[&shape]))
    });
    let result = result.map_err(|mut failure| {
        let indexes = |what: &&str| failure.message.starts_with("attempt to index") && failure.message.contains(what);
        if !open_libs && CLOSED_LIBRARY.iter().any(indexes) {
            failure.message.push_str("; string, math and os need useOpenLibs: true");
        }
        fault(failure)
    })?;
    Ok(result.as_ref().and_then(Value::as_object).and_then(read))
}

/// The verdict that Argo CD gives without running the script, if it does.
pub(super) fn pending_deletion(object: &Value) -> Option<Verdict> {
    let metadata = &object["metadata"];
    let is_hook = || metadata["finalizers"].as_array().into_iter().flatten().any(|name| name == HOOK_FINALIZER);
    let is_pending = metadata["deletionTimestamp"].as_str().is_some_and(|time| !time.is_empty()) && !is_hook();
    is_pending.then(|| Verdict::new(State::Progressing, "Deleting", "Pending deletion"))
}

/// Argo CD decodes the table as Go does: keys match in any case, the last one wins, and a wrong type spoils the whole.
fn read(result: &Map<String, Value>) -> Option<Verdict> {
    let text = |name: &str| {
        let mut matching = result.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        matching.try_fold("", |_, (_, value)| value.as_str())
    };
    let (status, message) = (text("status")?, text("message")?);
    match State::parse(status) {
        Some(state) => Some(Verdict::new(state, "", message)),
        None if result.is_empty() => None,
        None => Some(Verdict::new(State::Unknown, "InvalidStatus", "Lua returned an invalid health status")),
    }
}

fn fault(ScriptError { line, message }: ScriptError) -> Fault {
    Fault { path: "argoCD.lua", line, message }
}
