//! Checks on customizations: the YAML around their scripts, then each script, then the scripts of a kind together.

use std::collections::HashMap;

use vitals_core::{Kind, Operation};
use vitals_interpreter::{Customization, Interpreter, Registry};

use super::{
    evidence::Evidence,
    finding::{Check, Findings},
    keys::{self, OPERATIONS_PATH, child_path, operation_path},
    script::ScriptSource,
    status::StatusChecks,
};
use crate::input::Document;

const SCRIPT_KEY: &str = "luaScript";

/// A customization that can be read, and the document that it was read from.
struct ParsedCustomization<'a> {
    document: &'a Document,
    customization: Customization,
}

/// Checks the customizations among the documents, and returns the kinds that they are for.
pub(super) fn check_all(
    documents: &[Document],
    evidence: &Evidence,
    interpreter: &Interpreter,
    findings: &mut Findings,
) -> Vec<Kind> {
    let mut parsed = Vec::new();
    for document in documents.iter().filter(|document| document.is(Customization::KIND)) {
        check_keys(document, findings);
        match Customization::parse(&document.value) {
            Ok(customization) => parsed.push(ParsedCustomization { document, customization }),
            Err(error) => findings.add_at_key(document, &["spec"], Check::Malformed, error.to_string()),
        }
    }
    check_rivals(&parsed, findings);
    let sources = check_scripts(&mut parsed, interpreter, findings);

    let registry = Registry::new(parsed.iter().map(|parsed| parsed.customization.clone()), []);
    let mut kinds = Vec::new();
    for ParsedCustomization { document, customization } in &parsed {
        let kind = &customization.target;
        if !kinds.contains(kind) {
            let checks = StatusChecks { kind, document, evidence, interpreter, registry: &registry, sources: &sources };
            checks.run(findings);
            kinds.push(kind.clone());
        }
    }
    kinds
}

fn check_keys(document: &Document, findings: &mut Findings) {
    keys::check(document, &["spec"], &["target", "customizations"], findings);
    keys::check(document, &OPERATIONS_PATH, &Operation::ALL.map(Operation::key), findings);
    for operation in Operation::ALL {
        keys::check(document, &operation_path(operation), &[SCRIPT_KEY], findings);
    }
}

/// Karmada lets only one customization script an operation of a kind, except for dependencies.
fn check_rivals(parsed: &[ParsedCustomization<'_>], findings: &mut Findings) {
    let mut first_by_kind = HashMap::<&Kind, HashMap<Operation, String>>::new();
    for ParsedCustomization { document, customization } in parsed {
        let name = &customization.origin.name;
        let target = &customization.target;
        let first = first_by_kind.entry(target).or_default();
        for operation in customization.scripts.iter().map(|script| script.operation) {
            if operation == Operation::InterpretDependency {
                continue;
            }
            let line = document.line(&operation_path(operation));
            if let Some(rival) = first.get(&operation) {
                let key = operation.key();
                let message =
                    format!("{name} and {rival} both have a {key} script for {target}; Karmada takes only one");
                findings.add(document, line, Check::DuplicateScript, message);
            } else {
                first.insert(operation, format!("{name} ({}:{line})", document.file()));
            }
        }
    }
}

/// Checks the text of each script, and replaces the script by its unfolded form, which the later checks run.
fn check_scripts<'a>(
    parsed: &mut [ParsedCustomization<'a>],
    interpreter: &Interpreter,
    findings: &mut Findings,
) -> Vec<ScriptSource<'a>> {
    let mut sources = Vec::new();
    for ParsedCustomization { document, customization } in parsed {
        for script in &mut customization.scripts {
            let lines = document.lines(&child_path(&operation_path(script.operation), SCRIPT_KEY));
            let source = ScriptSource::check(script, document, lines, interpreter, findings);
            script.clone_from(&source.script);
            sources.push(source);
        }
    }
    sources
}
