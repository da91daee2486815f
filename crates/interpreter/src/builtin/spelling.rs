//! Spelling a status as Karmada does, so that neither finds anything to rewrite after the other.
//!
//! Karmada's rules for Kubernetes' own kinds write through Go types, which leave zero values out. Its rules for custom
//! resources write through Lua, which cannot tell `{}` from `[]` and leaves both out.

use serde_json::{Map, Value};

use crate::status::read::{self, Fields};

/// Whether a value is empty, `0` or `""`.
pub(super) fn is_zero(value: &Value) -> bool {
    read::is_empty(value) || value == "" || value.as_f64() == Some(0.0)
}

/// The fields without their zero values, but with a 0 for each of the `required` counts that would be missing.
pub(super) fn like_go(mut fields: Map<String, Value>, required: Fields) -> Map<String, Value> {
    fields.retain(|_, value| !is_zero(value));
    for field in required {
        fields.entry(*field).or_insert(0.into());
    }
    fields
}

/// The value without the empty values in it. This takes one pass, so a map that it leaves empty stays.
pub(super) fn like_lua(mut value: Value) -> Value {
    if let Some(items) = value.as_array_mut() {
        items.retain(|item| !read::is_empty(item));
    } else if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !read::is_empty(field));
    }
    map_children(value, like_lua)
}

/// The value without anything empty in it, nor anything that is left empty by that; null if nothing remains.
pub(super) fn without_empty(value: Value) -> Value {
    let value = map_children(value, without_empty);
    if read::is_empty(&value) { Value::Null } else { value }
}

/// As [`without_empty`], and without `0` and `""` too.
pub(super) fn without_zeros(value: Value) -> Value {
    let value = map_children(value, without_zeros);
    if is_zero(&value) { Value::Null } else { value }
}

/// Maps each item of a list or field of an object, and drops those that become null.
fn map_children(value: Value, map: fn(Value) -> Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(map).filter(|item| !item.is_null()).collect(),
        Value::Object(fields) => {
            let mapped = fields.into_iter().map(|(field, value)| (field, map(value)));
            mapped.filter(|(_, value)| !value.is_null()).collect()
        }
        scalar => scalar,
    }
}

/// Gives an object each of the `required` fields that it lacks, since a schema may ask for an empty value.
pub(super) fn add_required(object: &mut Value, required: &Value) {
    if let Some(fields) = object.as_object_mut() {
        for (field, blank) in read::entries(required) {
            fields.entry(field).or_insert_with(|| blank.clone());
        }
    }
}
