//! Checks on the YAML around the scripts.

use std::collections::{HashMap, hash_map::Entry};

use serde_json::Map;
use vitals_core::Operation;
use vitals_interpreter::Customization;

use super::finding::{Check, Findings};
use crate::{input::Document, spelling};

const RULES: [&str; 2] = ["spec", "customizations"];
const SCRIPT: &str = "luaScript";

/// The keys that lead to an operation's script.
pub(super) fn script_path(operation: Operation) -> [&'static str; 4] {
    [RULES[0], RULES[1], operation.key(), SCRIPT]
}

/// Checks each document, and returns the customizations that can be read.
pub(super) fn check<'a>(documents: &'a [Document], findings: &mut Findings) -> Vec<(&'a Document, Customization)> {
    let mut read = Vec::new();
    for document in documents {
        keys(document, &["spec"], &["target", "customizations"], findings);
        keys(document, &RULES, &Operation::ALL.map(Operation::key), findings);
        for operation in Operation::ALL {
            keys(document, &[RULES[0], RULES[1], operation.key()], &[SCRIPT], findings);
        }
        match Customization::parse(&document.value) {
            Ok(customization) => read.push((document, customization)),
            Err(error) => findings.add(document, document.line(&["spec"]), Check::Malformed, error.to_string()),
        }
    }
    rivals(&read, findings);
    read
}

pub(super) fn keys(document: &Document, path: &[&str], known: &[&str], findings: &mut Findings) {
    let place = path.join(".");
    let map = document.value_at(path);
    for key in map.as_object().into_iter().flat_map(Map::keys).filter(|key| !known.contains(&key.as_str())) {
        // People also reach for the name of the operation, or of its function.
        let named = Operation::ALL.into_iter().find(|operation| {
            path == RULES && [operation.name(), operation.function()].iter().any(|name| name.eq_ignore_ascii_case(key))
        });
        let meant = named.map(Operation::key).or_else(|| spelling::nearest(key, known.iter().copied()));
        let cure = meant.map_or_else(|| format!("it takes {}", known.join(", ")), |key| format!("did you mean {key}?"));
        let line = document.line(&[path, &[key]].concat());
        findings.add(document, line, Check::UnknownKey, format!("{place} has no key `{key}`; {cure}"));
    }
    for replaced in document.replaced_keys(path).into_iter().filter(|replaced| known.contains(&replaced.key)) {
        let key = replaced.key;
        let first = replaced.line;
        let message = format!("{place}.{key} is also on line {first}, and only this one counts; keep one");
        findings.add(document, document.line(&[path, &[key]].concat()), Check::DuplicateScript, message);
    }
}

/// Karmada lets one customization script each operation of a kind, dependencies aside.
fn rivals(read: &[(&Document, Customization)], findings: &mut Findings) {
    let mut first = HashMap::new();
    for (document, Customization { origin, target, scripts }) in read {
        for operation in scripts.iter().map(|script| script.operation) {
            let line = document.line(&[RULES[0], RULES[1], operation.key()]);
            match first.entry((target, operation)) {
                Entry::Vacant(slot) => {
                    slot.insert(format!("{} ({}:{line})", origin.name, document.file()));
                }
                Entry::Occupied(_) if operation == Operation::InterpretDependency => {}
                Entry::Occupied(rival) => {
                    let (key, name, rival) = (operation.key(), &origin.name, rival.get());
                    let message =
                        format!("{name} and {rival} both have a {key} script for {target}; Karmada takes only one");
                    findings.add(document, line, Check::DuplicateScript, message);
                }
            }
        }
    }
}
