//! Checks on the keys of a map. The API server prunes an unknown key, and YAML keeps only the last of two equal ones.

use serde_json::{Map, Value};
use vitals_core::Operation;

use super::finding::{Check, Findings};
use crate::{
    input::{Document, ReplacedKey},
    spelling,
};

/// The map in which a customization has a key for each operation.
pub(super) const OPERATIONS_PATH: [&str; 2] = ["spec", "customizations"];

/// The keys that lead to what a customization has for an operation.
pub(super) fn operation_path(operation: Operation) -> Vec<&'static str> {
    child_path(&OPERATIONS_PATH, operation.key())
}

/// The keys that lead to `key` in the map at `path`.
pub(super) fn child_path<'a>(path: &[&'a str], key: &'a str) -> Vec<&'a str> {
    [path, &[key]].concat()
}

/// The keys of a map. Any other value has none.
pub(super) fn keys_of(value: &Value) -> impl Iterator<Item = &str> {
    value.as_object().into_iter().flat_map(Map::keys).map(String::as_str)
}

/// Reports the keys of the map at `path` that are not among the `known`, and the known ones that it has twice.
pub(super) fn check(document: &Document, path: &[&str], known: &[&str], findings: &mut Findings) {
    let map_name = path.join(".");
    for key in keys_of(document.value_at(path)).filter(|key| !known.contains(key)) {
        let cure = match meant_key(key, path, known) {
            Some(meant) => format!("did you mean {meant}?"),
            None => format!("it takes {}", known.join(", ")),
        };
        let message = format!("{map_name} has no key `{key}`; {cure}");
        findings.add_at_key(document, &child_path(path, key), Check::UnknownKey, message);
    }
    for ReplacedKey { key, line } in document.replaced_keys(path) {
        if known.contains(&key) {
            let message = format!("{map_name}.{key} is also on line {line}, and only this one counts; keep one");
            findings.add_at_key(document, &child_path(path, key), Check::DuplicateScript, message);
        }
    }
}

fn meant_key<'a>(key: &str, path: &[&str], known: &[&'a str]) -> Option<&'a str> {
    // For an operation's key, people also write the name of the operation or of its function.
    if path == OPERATIONS_PATH {
        for operation in Operation::ALL {
            if key.eq_ignore_ascii_case(operation.name()) || key.eq_ignore_ascii_case(operation.function()) {
                return Some(operation.key());
            }
        }
    }
    spelling::nearest(key, known.iter().copied())
}
