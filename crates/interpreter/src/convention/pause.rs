//! The ways in which users ask for an object to be paused.

use serde_json::Value;

use crate::status::{read, words};

const SWITCHES: &[&str] = &["suspend", "suspended", "pause", "paused"];
/// The words in the names of sections that govern the whole object, as `runPolicy` does and `backupPolicy` does not.
const GOVERNING: &[&str] = &["policy", "strategy", "run", "update", "upgrade", "rolling", "rollout"];
const RECONCILING: &[&str] = &["reconcile", "reconciliation", "reconciling"];

/// Whether the object's spec, an annotation or a label asks for a pause.
pub fn asks_for_pause(object: &Value) -> bool {
    let metadata = &object["metadata"];
    let mut entries = read::entries(&metadata["annotations"]).chain(read::entries(&metadata["labels"]));
    has_switch_on(&object["spec"]) || entries.any(|(key, value)| is_pause_key(key) && (value == "true" || value == ""))
}

/// Whether a section of the spec, or one inside it that governs the whole object, has a switch that is on.
fn has_switch_on(section: &Value) -> bool {
    read::entries(section).any(|(field, value)| {
        let is_switch_on = *value == true && SWITCHES.contains(&field.as_str());
        let governs_whole = words::split(field).all(|word| words::is_any(word, GOVERNING));
        is_switch_on || (governs_whole && has_switch_on(value))
    })
}

/// Whether the key of an annotation or a label is one such as `example.com/paused` or `example.com/skip-reconcile`.
fn is_pause_key(key: &str) -> bool {
    let Some((_, name)) = key.split_once('/') else { return false };
    match words::split(name).collect::<Vec<_>>()[..] {
        [switch] => words::is_any(switch, SWITCHES),
        [switch, what] => (words::is_any(switch, SWITCHES) || switch == "skip") && words::is_any(what, RECONCILING),
        _ => false,
    }
}
