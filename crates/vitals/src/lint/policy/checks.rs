//! Checks each policy's keys and health rule, and the policies against each other.

use std::{collections::HashMap, ptr};

use jiff::Timestamp;
use serde_json::Value;
use vitals_interpreter::{Call, Error, Interpreter, Policy, Target};

use super::variables::{self, UnknownVariable};
use crate::{
    input::Document,
    lint::{
        evidence::Evidence,
        finding::{Check, Findings},
        keys::{self, child_path, keys_of},
        script::offset_of_error,
    },
};

/// The trap in the idiom that Flux publishes, and its cure.
pub(crate) const EMPTY_ALL: &str = "in `failed`, filter(...).all(...) is true when the filter leaves nothing, so an \
    object that does not have the condition yet is Degraded; write .exists(e, ... && ...) instead";

const HEALTH_PATH: [&str; 2] = ["spec", "health"];

/// A policy that can be read, and the document that it was read from.
struct ParsedPolicy<'a> {
    document: &'a Document,
    policy: Policy,
}

/// Checks the policies among the documents, and returns those that can be read.
pub(in crate::lint) fn check_all(
    documents: &[Document],
    evidence: &Evidence,
    interpreter: &Interpreter,
    findings: &mut Findings,
) -> Vec<Policy> {
    let crd = Policy::crd();
    let spec_schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let mut parsed = Vec::new();
    for document in documents.iter().filter(|document| document.is(Policy::KIND)) {
        check_keys(document, &["spec"], spec_schema, findings);
        match Policy::parse(&document.value) {
            Ok(policy) => parsed.push(ParsedPolicy { document, policy }),
            Err(error) => findings.add_at_key(document, &["spec"], Check::Malformed, error.to_string()),
        }
    }
    for policy in &parsed {
        policy.check_rule(evidence, findings);
        policy.run_rule(evidence, interpreter, findings);
    }
    check_rivals(&parsed, findings);
    parsed.into_iter().map(|parsed| parsed.policy).collect()
}

/// Checks the keys of the value at `path`, and of every value inside it, against its schema.
fn check_keys(document: &Document, path: &[&str], schema: &Value, findings: &mut Findings) {
    let Some(properties) = schema["properties"].as_object() else { return };
    let known: Vec<_> = properties.keys().map(String::as_str).collect();
    keys::check(document, path, &known, findings);
    for (key, field_schema) in properties {
        let path = child_path(path, key);
        check_keys(document, &path, field_schema, findings);
        check_keys_of_items(document, &path, &field_schema["items"], findings);
    }
}

/// Checks the keys of each map in the list at `path`, such as `spec.targets`.
fn check_keys_of_items(document: &Document, path: &[&str], item_schema: &Value, findings: &mut Findings) {
    let Some(properties) = item_schema["properties"].as_object() else { return };
    let Some(items) = document.value_at(path).as_array() else { return };
    let known: Vec<_> = properties.keys().map(String::as_str).collect();
    for key in items.iter().flat_map(keys_of).filter(|key| !known.contains(key)) {
        let message = format!("an entry of {} has no key `{key}`; it takes {}", path.join("."), known.join(", "));
        findings.add_at_key(document, path, Check::UnknownKey, message);
    }
}

impl ParsedPolicy<'_> {
    /// Checks the text of the health rule.
    fn check_rule(&self, evidence: &Evidence, findings: &mut Findings) {
        let Self { document, policy } = self;
        if let Some(error) = policy.error() {
            let message = format!("does not compile: {}", error.message());
            findings.add(document, self.line_of(error), Check::Syntax, message);
            return;
        }
        if policy.check().is_some_and(|rule| rule.fails_on_absence()) {
            findings.add_at_key(document, &health_path("cel.failed"), Check::EmptyAll, EMPTY_ALL.to_owned());
        }
        for UnknownVariable { field, message } in variables::unknown_in(policy, evidence) {
            findings.add_at_key(document, &health_path(field), Check::UnknownVariable, message);
        }
    }

    /// Runs the health rule on the objects that the policy covers.
    fn run_rule(&self, evidence: &Evidence, interpreter: &Interpreter, findings: &mut Findings) {
        let Self { document, policy } = self;
        let Some(rule) = policy.check() else { return };
        for object in evidence.objects_under(policy) {
            let message = |reason: &str| format!("fails on the object at {}: {reason}", object.place());
            let mut call = Call::at(Timestamp::now());
            if let Err(error) = interpreter.check(rule, &object.value, &mut call) {
                findings.add(document, self.line_of(&error), Check::ScriptError, message(error.message()));
            } else if rule.dialect() == "cel" {
                // When the expression for the message fails, the verdict stands and there is only a warning.
                for warning in &call.warnings {
                    findings.add_at_key(document, &health_path("cel.message"), Check::ScriptError, message(warning));
                }
            }
        }
    }

    /// The line of the file that an error of the health rule points at.
    fn line_of(&self, error: &Error) -> usize {
        let path = error.field().map_or_else(|| HEALTH_PATH.to_vec(), health_path);
        let text = self.document.value_at(&path).as_str().unwrap_or_default();
        self.document.lines(&path).line(offset_of_error(text, error))
    }
}

/// The keys that lead to a field of `spec.health`, such as `cel.failed`.
fn health_path(field: &str) -> Vec<&str> {
    HEALTH_PATH.into_iter().chain(field.split('.')).collect()
}

/// Of two rules for one target, only that of the first policy by name ever runs.
fn check_rivals(parsed: &[ParsedPolicy<'_>], findings: &mut Findings) {
    let mut with_a_rule: Vec<_> = parsed.iter().filter(|parsed| parsed.policy.check().is_some()).collect();
    with_a_rule.sort_by_key(|parsed| &parsed.policy.origin.name);
    let mut first_by_target = HashMap::new();
    for this in with_a_rule {
        for Target { group, kind } in this.policy.targets() {
            let target = format!("{group}/{kind}");
            let first = *first_by_target.entry(target.clone()).or_insert(this);
            if ptr::eq(first, this) {
                continue;
            }
            let message = format!(
                "{} and {} ({}) both have a health rule for {target}; only the first by name runs",
                this.policy.origin.name,
                first.policy.origin.name,
                first.document.place()
            );
            findings.add_at_key(this.document, &HEALTH_PATH, Check::DuplicateScript, message);
        }
    }
}
