//! Which differences between an expected and an actual result count.

use serde_json::Value;
use vitals_interpreter::Quantity;

/// An expected value that matches anything, or nothing.
const EXCLUDE: &str = "{{EXCLUDE}}";

/// Both values, without the differences that do not count, so that a diff shows only those that do.
pub(super) fn comparable(result: &str, mut expected: Value, mut actual: Value) -> (Value, Value) {
    // Karmada compares these three as Go values, and the rest as JSON.
    if matches!(result, "requires" | "components" | "dependencies") {
        for value in [&mut expected, &mut actual] {
            drop_zero_values(value);
            if let Value::Array(items) = value {
                items.sort_by_cached_key(|item| {
                    (["apiVersion", "kind", "namespace", "name"].map(|key| item[key].to_string()), item.to_string())
                });
            }
        }
        match_quantities(&mut expected, &actual, false);
    }
    drop_unchecked(&mut expected, &mut actual);
    (expected, actual)
}

/// In a Go struct, an absent field is an empty string, list or map, or zero replicas.
fn drop_zero_values(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_values),
        Value::Object(fields) => fields.retain(|key, field| {
            // These are maps of the user's own keys, in which an empty value is still an entry.
            let is_map = matches!(key.as_str(), "nodeSelector" | "matchLabels");
            if !is_map || field.as_object().is_some_and(serde_json::Map::is_empty) {
                drop_zero_values(field);
            }
            !(field.is_null() || (key == "replicas" && *field == 0))
        }),
        _ => {}
    }
    let is_empty = match value {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    };
    if is_empty {
        *value = Value::Null;
    }
}

/// Gives each expected quantity the actual one's spelling, where the two are the same amount.
fn match_quantities(expected: &mut Value, actual: &Value, in_request: bool) {
    match expected {
        Value::Object(fields) => {
            for (key, field) in fields {
                match_quantities(field, &actual[key], in_request || key == "resourceRequest");
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                match_quantities(item, &actual[index], in_request);
            }
        }
        _ if in_request && amount(expected).is_some_and(|wanted| amount(actual) == Some(wanted)) => {
            expected.clone_from(actual);
        }
        _ => {}
    }
}

/// A text that is equal for equal quantities: a sum takes the notation of its first term, whatever the second's.
fn amount(value: &Value) -> Option<String> {
    let quantity = value.as_str().map_or_else(|| value.to_string().parse(), str::parse);
    Some("1".parse::<Quantity>().ok()?.plus(quantity.ok()?).ok()?.to_string())
}

/// Removes null fields, and from both sides whatever the case excludes.
fn drop_unchecked(expected: &mut Value, actual: &mut Value) {
    match (expected, actual) {
        (expected, actual) if *expected == EXCLUDE => (*expected, *actual) = (Value::Null, Value::Null),
        (Value::Object(expected), Value::Object(actual)) => {
            for (key, field) in &mut *expected {
                drop_unchecked(field, actual.entry(key).or_insert(Value::Null));
            }
            expected.retain(|_, field| !field.is_null());
            actual.retain(|_, field| !field.is_null());
        }
        (Value::Array(expected), Value::Array(actual)) => {
            expected.iter_mut().zip(actual).for_each(|(expected, actual)| drop_unchecked(expected, actual));
        }
        _ => {}
    }
}
