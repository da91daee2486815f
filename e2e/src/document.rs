//! Objects as JSON values: reading them from YAML, and looking into them.

use std::{fs, path::Path};

use serde_json::Value;

/// The time on the conditions that a test writes.
pub(crate) const LONG_AGO: &str = "2024-01-01T00:00:00Z";

/// The objects in a YAML stream.
pub fn documents(yaml: &str) -> Vec<Value> {
    let all: Vec<Value> = serde_saphyr::from_str_multiple(yaml).unwrap_or_else(|error| panic!("bad YAML: {error}"));
    all.into_iter().filter(|document| !document.is_null()).collect()
}

/// The objects in a YAML file.
pub(crate) fn documents_in(file: &Path) -> Vec<Value> {
    documents(&fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display())))
}

/// The elements of a list that may be absent.
pub(crate) fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A string that may be absent.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The condition of this type in an object's status, or `Null`.
pub(crate) fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    entries(&object["status"]["conditions"]).iter().find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
}

/// Puts a condition last in a status, in place of any other of its type.
pub(crate) fn put_condition(status: &mut Value, new: &Value) {
    let others = entries(&status["conditions"]).iter().filter(|condition| condition["type"] != new["type"]);
    status["conditions"] = others.chain([new]).cloned().collect();
}

/// Drops null fields, outside lists and statuses.
pub(crate) fn without_nulls(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
        for (_, field) in fields.iter_mut().filter(|(key, _)| *key != "status") {
            *field = without_nulls(field.take());
        }
    }
    value
}
