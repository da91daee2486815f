//! Checks on status policies.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use jiff::Timestamp;
use serde_json::Value;
use vitals_interpreter::{Call, Error, Interpreter, Policy, Target};

use super::{
    finding::{Check, Findings},
    source::offset_of,
    structure::keys,
};
use crate::input::Document;

/// The trap in the idiom that Flux publishes, and its cure.
pub(crate) const EMPTY_ALL: &str = "in `failed`, filter(...).all(...) is true when the filter leaves nothing, so an \
    object that does not have the condition yet is Degraded; write .exists(e, ... && ...) instead";

/// Checks each document, and returns the policies that can be read.
pub(super) fn check<'a>(documents: &'a [Document], findings: &mut Findings) -> Vec<(&'a Document, Arc<Policy>)> {
    let crd = Policy::crd();
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let mut read = Vec::new();
    for document in documents {
        keys_within(document, &["spec"], schema, findings);
        match Policy::parse(&document.value) {
            Ok(policy) => read.push((document, Arc::new(policy))),
            Err(error) => findings.add(document, document.line(&["spec"]), Check::Malformed, error.to_string()),
        }
    }
    for (document, policy) in &read {
        if let Some(error) = policy.error() {
            findings.add(
                document,
                line_of(document, error),
                Check::Syntax,
                format!("does not compile: {}", error.message()),
            );
        } else if policy.check().is_some_and(|check| check.fails_on_absence()) {
            let line = document.line(&["spec", "health", "cel", "failed"]);
            findings.add(document, line, Check::EmptyAll, EMPTY_ALL.to_owned());
        }
    }
    rivals(&read, findings);
    read
}

/// Runs a policy's rule on the objects that it covers, and says whether there are any.
pub(super) fn try_objects(
    (document, policy): &(&Document, Arc<Policy>),
    objects: &[Document],
    interpreter: &Interpreter,
    findings: &mut Findings,
) -> bool {
    let covered: Vec<_> =
        objects.iter().filter(|object| object.kind().is_some_and(|kind| policy.covers(&kind))).collect();
    for (object, check) in covered.iter().filter_map(|object| Some((object, policy.check()?))) {
        let mut call = Call::at(Timestamp::now());
        let mut failed = |line, why: &str| {
            findings.add(
                document,
                line,
                Check::ScriptError,
                format!("fails on the object at {}: {why}", object.place()),
            );
        };
        match interpreter.check(check, &object.value, &mut call) {
            Err(error) => failed(line_of(document, &error), error.message()),
            Ok(_) if check.dialect() == "cel" => {
                call.warnings.iter().for_each(|why| failed(document.line(&["spec", "health", "cel", "message"]), why));
            }
            Ok(_) => {}
        }
    }
    !covered.is_empty()
}

/// The API server would prune an unknown key, and the policy would mean something else.
fn keys_within(document: &Document, path: &[&str], schema: &Value, findings: &mut Findings) {
    let Some(properties) = schema["properties"].as_object() else { return };
    keys(document, path, &properties.keys().map(String::as_str).collect::<Vec<_>>(), findings);
    for (key, inner) in properties {
        let path = [path, &[key]].concat();
        keys_within(document, &path, inner, findings);
        let Some(known) = inner["items"]["properties"].as_object() else { continue };
        let items = path.iter().fold(&document.value, |value, key| &value[key]).as_array().into_iter().flatten();
        for unknown in
            items.filter_map(Value::as_object).flat_map(|item| item.keys()).filter(|key| !known.contains_key(*key))
        {
            let takes = known.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            let message = format!("an entry of {} has no key `{unknown}`; it takes {takes}", path.join("."));
            findings.add(document, document.line(&path), Check::UnknownKey, message);
        }
    }
}

/// Of two rules for one target, only that of the first policy by name ever runs.
fn rivals(read: &[(&Document, Arc<Policy>)], findings: &mut Findings) {
    let mut ruling: Vec<_> = read.iter().filter(|(_, policy)| policy.check().is_some()).collect();
    ruling.sort_by_key(|(_, policy)| &policy.origin.name);
    let mut first = HashMap::new();
    for (document, policy) in ruling {
        for Target { group, kind } in policy.targets() {
            match first.entry((group, kind)) {
                Entry::Vacant(slot) => _ = slot.insert((policy, document.place())),
                Entry::Occupied(rival) if Arc::ptr_eq(rival.get().0, policy) => {}
                Entry::Occupied(rival) => {
                    let (name, (rival, place)) = (&policy.origin.name, rival.get());
                    let message = format!(
                        "{name} and {} ({place}) both have a health rule for {group}/{kind}; only the first by name runs",
                        rival.origin.name
                    );
                    findings.add(document, document.line(&["spec", "health"]), Check::DuplicateScript, message);
                }
            }
        }
    }
}

fn line_of(document: &Document, error: &Error) -> usize {
    let path: Vec<_> =
        ["spec", "health"].into_iter().chain(error.field().into_iter().flat_map(|field| field.split('.'))).collect();
    let text = path.iter().fold(&document.value, |value, key| &value[key]).as_str().unwrap_or_default();
    document.lines(&path).line(offset_of(text, error))
}
