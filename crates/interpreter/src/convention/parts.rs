//! The parts of a status: nested objects, such as a route's parents, that are read like a status of their own.

use serde_json::Value;

use crate::status::{read, words};

/// Words in the names of fields that hold the past, or what was asked for, or the user's own data.
const NOT_PARTS: &[&str] =
    &["conditions", "history", "previous", "events", "spec", "template", "desired", "outputs", "config", "metadata"];

pub(super) struct Part<'a> {
    /// The field that holds the part, or the list that it is in.
    pub(super) field: &'a str,
    pub(super) is_in_list: bool,
    pub(super) status: &'a Value,
}

/// The parts of a status, and theirs, down to `depth` levels.
pub(super) fn of(whole: &Value, depth: u8) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    if depth == 0 {
        return parts;
    }
    for (field, value) in read::entries(whole) {
        let candidates = match value {
            Value::Array(items) => items.as_slice(),
            Value::Object(_) => std::slice::from_ref(value),
            _ => continue,
        };
        if words::has_any(field, NOT_PARTS) {
            continue;
        }
        for status in candidates.iter().filter(|candidate| candidate.is_object()) {
            parts.push(Part { field, is_in_list: value.is_array(), status });
            parts.extend(of(status, depth - 1));
        }
    }
    parts
}
