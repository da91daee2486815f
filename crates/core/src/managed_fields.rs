//! An object's `managedFields`, which tell when each of its writers last wrote, and which fields.

use jiff::Timestamp;
use serde_json::Value;

/// The entries for writes to anything but the object's status.
pub fn writes(object: &Value) -> impl Iterator<Item = &Value> {
    let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
    entries.filter(|write| write["subresource"] != "status")
}

/// The time of the last of these `writes`, in whole seconds by the API server's clock.
pub fn last_time<'a>(writes: impl Iterator<Item = &'a Value>) -> Option<Timestamp> {
    writes.filter_map(|write| write["time"].as_str()?.parse().ok()).max()
}

/// When the object's spec was last written. For a Work, that is when it was rendered.
pub(crate) fn spec_written_at(object: &Value) -> Option<Timestamp> {
    last_time(writes(object).filter(|write| write["fieldsV1"].get("f:spec").is_some()))
}

/// When anything outside the object's metadata was last written. Not every kind keeps its content in a spec.
pub(crate) fn content_written_at(object: &Value) -> Option<Timestamp> {
    let sets_content = |write: &Value| {
        write["fieldsV1"].as_object().is_some_and(|fields| fields.keys().any(|key| key != "f:metadata"))
    };
    last_time(writes(object).filter(|write| sets_content(write)))
}
