//! The ways in which users ask for an object to be paused.

use serde_json::Value;

use super::words;

const SWITCHES: &[&str] = &["suspend", "suspended", "pause", "paused"];
/// The words in the names of sections that govern the whole object, as `runPolicy` does and `backupPolicy` does not.
const GOVERNING: &[&str] = &["policy", "strategy", "run", "update", "upgrade", "rolling", "rollout"];
const RECONCILING: &[&str] = &["reconcile", "reconciliation", "reconciling"];

pub(super) fn is_asked_for(object: &Value) -> bool {
    let marks = ["annotations", "labels"].into_iter().filter_map(|marks| object["metadata"][marks].as_object());
    is_paused(&object["spec"]) || marks.flatten().any(|(name, value)| is_mark(name, value))
}

fn is_paused(section: &Value) -> bool {
    let governs = |field: &str| words::split(field).all(|word| words::is_any(word, GOVERNING));
    let mut fields = section.as_object().into_iter().flatten();
    fields
        .any(|(field, value)| (*value == true && SWITCHES.contains(&&**field)) || (governs(field) && is_paused(value)))
}

/// Whether an annotation or a label is one such as `example.com/paused` or `example.com/skip-reconcile`, and is on.
fn is_mark(name: &str, value: &Value) -> bool {
    let Some((_, name)) = name.split_once('/') else { return false };
    let is_switch = match words::split(name).collect::<Vec<_>>()[..] {
        [switch] => words::is_any(switch, SWITCHES),
        [switch, what] => (words::is_any(switch, SWITCHES) || switch == "skip") && words::is_any(what, RECONCILING),
        _ => false,
    };
    is_switch && (value == "true" || value == "")
}
