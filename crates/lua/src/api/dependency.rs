//! References to the objects that a template depends on.

use serde_json::Value;

use super::{
    EXPRESSIONS, LABELS,
    Type::{self, Struct, Text},
    elements, entries, text,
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
        check(reference).map_err(|fault| format!("dependency {index} {fault}"))?;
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
        match (text(&expression["operator"]), expression["values"].is_null()) {
            ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => {}
            _ => return Err("needs In or NotIn with values, or Exists or DoesNotExist without".to_owned()),
        }
    }
    Ok(())
}

fn check_label<'a>(key: &str, values: impl IntoIterator<Item = &'a Value>) -> Result<(), String> {
    if !is_qualified_name(key) {
        return Err(format!("selects on {key:?}, which is not a label key"));
    }
    match values.into_iter().map(text).find(|value| !value.is_empty() && !is_name(value)) {
        Some(value) => Err(format!("selects on {value:?}, which is not a label value")),
        None => Ok(()),
    }
}

/// Whether this is a name with an optional DNS prefix, as label keys and resource names are.
pub(super) fn is_qualified_name(key: &str) -> bool {
    let Some((prefix, name)) = key.split_once('/') else { return is_name(key) };
    let is_label = |label: &str| is_word(label, "-") && !label.contains(|c: char| c.is_ascii_uppercase());
    prefix.len() <= 253 && prefix.split('.').all(is_label) && is_name(name)
}

fn is_name(name: &str) -> bool {
    name.len() <= 63 && is_word(name, "-_.")
}

fn is_word(word: &str, inside: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    word.starts_with(plain) && word.ends_with(plain) && word.chars().all(|c| plain(c) || inside.contains(c))
}
