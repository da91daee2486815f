//! References to the objects that a template depends on.

use serde_json::Value;

use super::{
    decode::{
        Type::{self, Struct, Text},
        elements, entries, text,
    },
    label,
    types::{EXPRESSIONS, LABELS},
};

const REFERENCE: Type = Struct(&[
    ("apiVersion", Text),
    ("kind", Text),
    ("namespace", Text),
    ("name", Text),
    ("labelSelector", Struct(&[("matchLabels", LABELS), ("matchExpressions", EXPRESSIONS)])),
]);

/// The references in a script's result, each checked to name something.
pub(crate) fn read(list: &Value) -> Result<Vec<Value>, String> {
    let references = REFERENCE.read_each(list)?;
    for (reference, index) in references.iter().zip(1..) {
        check(reference).map_err(|problem| format!("dependency {index} {problem}"))?;
    }
    Ok(references)
}

fn check(reference: &Value) -> Result<(), String> {
    if let Some(field) = ["apiVersion", "kind"].into_iter().find(|field| reference[field].is_null()) {
        return Err(format!("has no {field}"));
    }
    let selector = &reference["labelSelector"];
    if reference["name"].is_null() && selector.is_null() {
        return Err("needs a name or a labelSelector".to_owned());
    }
    for (key, value) in entries(&selector["matchLabels"]) {
        check_label(key, [value])?;
    }
    for expression in elements(&selector["matchExpressions"]) {
        check_label(text(&expression["key"]), elements(&expression["values"]))?;
        let has_values = !expression["values"].is_null();
        let is_valid = match text(&expression["operator"]) {
            "In" | "NotIn" => has_values,
            "Exists" | "DoesNotExist" => !has_values,
            _ => false,
        };
        if !is_valid {
            return Err("needs In or NotIn with values, or Exists or DoesNotExist without".to_owned());
        }
    }
    Ok(())
}

fn check_label<'a>(key: &str, values: impl IntoIterator<Item = &'a Value>) -> Result<(), String> {
    if !label::is_qualified_name(key) {
        return Err(format!("selects on {key:?}, which is not a label key"));
    }
    match values.into_iter().map(text).find(|value| !label::is_value(value)) {
        Some(value) => Err(format!("selects on {value:?}, which is not a label value")),
        None => Ok(()),
    }
}
