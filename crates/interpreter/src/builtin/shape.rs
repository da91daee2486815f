//! Spelling a status as Karmada does, so that neither finds anything to rewrite after the other.
//!
//! Its native rules write through Go types, which leave zero values out. Its third-party rules write through Lua,
//! which cannot tell `{}` from `[]` and leaves both out.

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::read::{self, Fields};

/// A time as Kubernetes writes it: UTC, in whole seconds.
pub(super) fn time(time: Timestamp) -> Value {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into()
}

/// Whether a value is null, `{}` or `[]`.
pub(super) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(values) => values.is_empty(),
        Value::Object(fields) => fields.values().all(Value::is_null),
        _ => false,
    }
}

/// Whether a value is empty, `0` or `""`.
pub(super) fn is_zero(value: &Value) -> bool {
    is_empty(value) || value == "" || value.as_f64() == Some(0.0)
}

/// The fields without their zero values, but with a 0 for each of the `required` counts that would be missing.
pub(super) fn typed(mut fields: Map<String, Value>, required: Fields) -> Map<String, Value> {
    fields.retain(|_, value| !is_zero(value));
    for field in required {
        fields.entry(*field).or_insert(0.into());
    }
    fields
}

/// The value without the empty values in it, in one pass: what is left empty by that stays.
pub(super) fn untyped(mut value: Value) -> Value {
    drop_empty(&mut value);
    value
}

/// The status, if there is one, with each of the `required` fields that it lacks: a schema may ask for an empty value.
pub(super) fn requiring(mut status: Value, required: &Value) -> Value {
    if let Some(fields) = status.as_object_mut() {
        for (field, blank) in read::entries(required) {
            fields.entry(field).or_insert_with(|| blank.clone());
        }
    }
    status
}

fn drop_empty(value: &mut Value) {
    retain(value, |child| {
        let keep = !is_empty(child);
        drop_empty(child);
        keep
    });
}

/// The value without anything `unwanted` in it, nor anything left empty by that; null if nothing remains.
pub(super) fn compact(mut value: Value, unwanted: fn(&Value) -> bool) -> Value {
    retain(&mut value, |child| {
        *child = compact(child.take(), unwanted);
        !child.is_null()
    });
    if unwanted(&value) { Value::Null } else { value }
}

fn retain(value: &mut Value, mut keep: impl FnMut(&mut Value) -> bool) {
    match value {
        Value::Array(values) => values.retain_mut(keep),
        Value::Object(fields) => fields.retain(|_, value| keep(value)),
        _ => {}
    }
}
