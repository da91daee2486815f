//! Pruning and defaulting by a structural schema, as the API server does them.

use serde_json::{Map, Value};

use crate::json::Path;

pub(super) const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub(super) const EMBEDDED: &str = "x-kubernetes-embedded-resource";

/// What becomes of the fields of an object that its schema does not declare.
#[derive(Clone, Copy, PartialEq)]
enum UnknownFields {
    Pruned,
    Preserved,
}

/// The schema of an object's field. `additionalProperties: true` declares every field, and nothing inside them.
pub(super) fn of_field<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name).or_else(|| schema.get("additionalProperties"))
}

/// Removes the fields that the schema does not know, and returns the places of those that were not null. A value of
/// the wrong type is left alone, since the API server rejects it instead.
pub(super) fn prune(value: &mut Value, schema: &Value) -> Vec<Path> {
    prune_value(value, schema, UnknownFields::Pruned)
}

/// A list that preserves unknown fields does so for its items, which get that as `inherited`.
fn prune_value(value: &mut Value, schema: &Value, inherited: UnknownFields) -> Vec<Path> {
    let unknown_fields = if schema[PRESERVE] == true { UnknownFields::Preserved } else { inherited };
    let allows_type = |r#type: &str| schema["type"].as_str().is_none_or(|declared| declared == r#type);
    match value {
        Value::Object(fields) if allows_type("object") => prune_object(fields, schema, unknown_fields),
        Value::Array(items) if allows_type("array") => {
            let mut pruned = Vec::new();
            for (index, item) in items.iter_mut().enumerate() {
                let in_item = prune_value(item, &schema["items"], unknown_fields);
                pruned.extend(in_item.into_iter().map(|path| path.under_index(index)));
            }
            pruned
        }
        _ => Vec::new(),
    }
}

fn prune_object(fields: &mut Map<String, Value>, schema: &Value, unknown_fields: UnknownFields) -> Vec<Path> {
    let mut pruned = Vec::new();
    fields.retain(|name, value| {
        if schema[EMBEDDED] == true && matches!(name.as_str(), "apiVersion" | "kind" | "metadata") {
            return true;
        }
        if let Some(field_schema) = of_field(schema, name) {
            pruned.extend(prune(value, field_schema).into_iter().map(|path| path.under_key(name)));
            return true;
        }
        if unknown_fields == UnknownFields::Preserved {
            return true;
        }
        if !value.is_null() {
            pruned.push(Path::default().under_key(name));
        }
        false
    });
    pruned
}

/// Gives absent fields their defaults. A null that the schema does not allow gets its default too, or else is removed.
pub(super) fn fill_defaults(value: &mut Value, schema: &Value) {
    if value.is_null() && schema["nullable"] != true {
        value.clone_from(&schema["default"]);
    }
    match value {
        Value::Object(fields) => {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                if !property["default"].is_null() {
                    fields.entry(name).or_insert_with(|| property["default"].clone());
                }
            }
            fields.retain(|name, value| {
                let Some(field_schema) = of_field(schema, name).filter(|found| found.is_object()) else { return true };
                fill_defaults(value, field_schema);
                !value.is_null() || field_schema["nullable"] == true
            });
        }
        Value::Array(items) => {
            for item in items {
                fill_defaults(item, &schema["items"]);
            }
        }
        _ => {}
    }
}
