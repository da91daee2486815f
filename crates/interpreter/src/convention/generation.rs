//! Whether a status describes the object's current spec.

use serde_json::Value;

use super::{
    signal::{Says, Signal, Weight},
    words,
};

pub(crate) const OBSERVED: &str = "observedGeneration";
/// The reason and the message for a status that is about an earlier spec.
pub(crate) const NOT_OBSERVED: &str = "NotObserved";
pub(crate) const UNREPORTED: &str = "its controller has not reported on the current spec";
/// What a controller does to a generation of its own object. Any other word names another object's.
const VERBS: &[&str] =
    &["last", "observed", "reconciled", "evaluated", "processed", "attempted", "applied", "synced", "handled"];
/// How far below the status the conditions of parts are looked for.
const DEPTH: u8 = 3;

/// Whether the object's own controller has observed its `metadata.generation`, be it only to say in a condition that it
/// failed. `None` if it reports no generation, which a hash is not.
pub(crate) fn observed(object: &Value) -> Option<bool> {
    let (status, wanted) = (&object["status"], number(&object["metadata"]["generation"])?);
    let reached = |reported| has_reached(reported, wanted);
    own(status).filter_map(reached).max().or_else(|| of_parts(status).into_iter().filter_map(reached).max())
}

/// The latest generation that a status reports in its own fields and conditions, leaving its parts aside.
pub(crate) fn latest_at_top(status: &Value) -> Option<i64> {
    own(status).filter_map(number).max()
}

/// Whether the status reports a generation itself, and not only through its parts, which may count their own.
pub(super) fn is_reported(status: &Value) -> bool {
    own(status).any(|reported| number(reported).is_some())
}

/// Whether a field of the status holds a generation of the object itself.
pub(crate) fn is_own(field: &str) -> bool {
    field.strip_suffix("Generation").is_some_and(|verbs| words::split(verbs).all(|verb| words::is_any(verb, VERBS)))
}

/// A whole number, also when it is written as text or as `3.0`.
pub(crate) fn number(value: &Value) -> Option<i64> {
    match value {
        Value::String(text) => text.parse().ok(),
        Value::Number(number) => number.as_i64().or_else(|| number.to_string().strip_suffix(".0")?.parse().ok()),
        _ => None,
    }
}

/// Whether a reported generation is the wanted one. Text that is ahead is a hash that happens to have only digits; a
/// number that is ahead was restored from another life of the object.
pub(super) fn has_reached(reported: &Value, wanted: i64) -> Option<bool> {
    number(reported).filter(|number| *number <= wanted || !reported.is_string()).map(|number| number == wanted)
}

pub(super) fn behind(weight: Weight) -> Signal<'static> {
    Signal::new(weight, Says::NotYet, NOT_OBSERVED, UNREPORTED)
}

fn own(status: &Value) -> impl Iterator<Item = &Value> {
    let fields = status.as_object().into_iter().flatten().filter(|(field, _)| is_own(field));
    fields.map(|(_, reported)| reported).chain(in_conditions(status))
}

fn in_conditions(part: &Value) -> impl Iterator<Item = &Value> {
    part["conditions"].as_array().into_iter().flatten().map(|condition| &condition[OBSERVED])
}

fn of_parts(status: &Value) -> Vec<&Value> {
    fn gather<'a>(value: &'a Value, depth: u8, found: &mut Vec<&'a Value>) {
        found.extend(in_conditions(value));
        let Some(depth) = depth.checked_sub(1) else { return };
        let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
        fields.chain(value.as_array().into_iter().flatten()).for_each(|part| gather(part, depth, found));
    }
    let mut found = Vec::new();
    gather(status, DEPTH, &mut found);
    found
}
