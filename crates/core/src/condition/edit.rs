//! Making and changing conditions in a status of any kind.

use serde_json::{Value, json};

/// A condition with no times and no generation.
pub fn compose(r#type: &str, status: &str, reason: &str, message: &str) -> Value {
    json!({"type": r#type, "status": status, "reason": reason, "message": message})
}

/// The list of conditions in a status, if it has one.
pub fn list_mut(status: &mut Value) -> Option<&mut Vec<Value>> {
    status.get_mut("conditions")?.as_array_mut()
}

/// Gives a status these conditions. With none, the field is removed.
pub fn replace_all(status: &mut Value, conditions: Vec<Value>) {
    let Some(fields) = status.as_object_mut() else { return };
    if conditions.is_empty() {
        fields.remove("conditions");
    } else {
        fields.insert("conditions".to_owned(), conditions.into());
    }
}

/// Calls `edit` with the key and the fields of each condition that is an object. In a list, the key is empty.
pub fn for_each_mut(status: &mut Value, mut edit: impl FnMut(&str, &mut Value)) {
    match status.get_mut("conditions") {
        Some(Value::Array(listed)) => {
            for condition in listed.iter_mut().filter(|condition| condition.is_object()) {
                edit("", condition);
            }
        }
        Some(Value::Object(mapped)) => {
            for (key, condition) in mapped.iter_mut().filter(|(_, condition)| condition.is_object()) {
                edit(key, condition);
            }
        }
        _ => {}
    }
}
