//! Which differences between an expected and an actual result count.

use serde_json::Value;
use vitals_interpreter::Quantity;

/// An expected value that matches anything, or nothing.
const EXCLUDE: &str = "{{EXCLUDE}}";
/// Karmada compares these results as Go structs, and the rest as JSON.
const GO_STRUCT_RESULTS: [&str; 3] = ["requires", "components", "dependencies"];
/// These fields of those structs are maps with the user's own keys, in which an empty value is still an entry.
const LABEL_MAPS: [&str; 2] = ["nodeSelector", "matchLabels"];

/// Takes the differences that do not count out of both values of a result, so that a diff shows only those that do.
pub(super) fn remove_what_does_not_count(result_name: &str, expected: &mut Value, actual: &mut Value) {
    if GO_STRUCT_RESULTS.contains(&result_name) {
        for value in [&mut *expected, &mut *actual] {
            remove_zero_values(value);
            sort_items(value);
        }
        match_requests(expected, actual);
    }
    remove_unchecked(expected, actual);
}

/// In a Go struct, an absent field is an empty string, list or map, or zero replicas.
fn remove_zero_values(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                remove_zero_values(item);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields.iter_mut() {
                if !LABEL_MAPS.contains(&key.as_str()) {
                    remove_zero_values(field);
                }
            }
            fields.retain(|key, field| !is_zero_field(key, field));
        }
        _ => {}
    }
    if is_empty(value) {
        *value = Value::Null;
    }
}

fn is_zero_field(key: &str, field: &Value) -> bool {
    let is_empty_map = field.is_object() && is_empty(field);
    field.is_null() || is_empty_map || (key == "replicas" && *field == 0)
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

/// Sorts a list by what names each item, so that two items that differ in the rest still face each other.
fn sort_items(value: &mut Value) {
    let Value::Array(items) = value else { return };
    items.sort_by_cached_key(|item| {
        [&item["apiVersion"], &item["kind"], &item["namespace"], &item["name"], item].map(Value::to_string)
    });
}

/// Gives each quantity in an expected `resourceRequest` the actual one's spelling, if the two are the same amount.
fn match_requests(expected: &mut Value, actual: &Value) {
    match expected {
        Value::Object(fields) => {
            for (key, field) in fields {
                if key == "resourceRequest" {
                    match_quantities(field, &actual[key]);
                } else {
                    match_requests(field, &actual[key]);
                }
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                match_requests(item, &actual[index]);
            }
        }
        _ => {}
    }
}

fn match_quantities(expected_request: &mut Value, actual_request: &Value) {
    let Value::Object(quantities) = expected_request else { return };
    for (resource, expected) in quantities {
        let actual = &actual_request[resource];
        if amount(expected).is_some_and(|expected| amount(actual) == Some(expected)) {
            expected.clone_from(actual);
        }
    }
}

/// A text that is equal for equal quantities, such as `1Ki` and `1024`.
fn amount(value: &Value) -> Option<String> {
    let quantity: Quantity = match value {
        Value::String(text) => text.parse().ok()?,
        number => number.to_string().parse().ok()?,
    };
    // A sum takes the notation of its first term, whatever the second's.
    let one: Quantity = "1".parse().ok()?;
    Some(one.plus(quantity).ok()?.to_string())
}

/// Removes null fields, and from both sides whatever the case excludes.
fn remove_unchecked(expected: &mut Value, actual: &mut Value) {
    if *expected == EXCLUDE {
        *expected = Value::Null;
        *actual = Value::Null;
        return;
    }
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => {
            for (key, field) in expected.iter_mut() {
                remove_unchecked(field, actual.entry(key).or_insert(Value::Null));
            }
            expected.retain(|_, field| !field.is_null());
            actual.retain(|_, field| !field.is_null());
        }
        (Value::Array(expected), Value::Array(actual)) => {
            for (expected, actual) in expected.iter_mut().zip(actual) {
                remove_unchecked(expected, actual);
            }
        }
        _ => {}
    }
}
