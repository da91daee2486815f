//! A status that a member could report, made up from its schema.

use serde_json::{Value, json};

/// A value with every field that the schema declares. It meets types and enums, but not every pattern or bound.
pub(super) fn of(schema: &Value) -> Value {
    if let Some(first) = schema["enum"].get(0) {
        return first.clone();
    }
    match schema["type"].as_str() {
        Some("object") => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            properties.map(|(name, field)| (name.clone(), of(field))).collect()
        }
        Some("array") => json!([of(&schema["items"])]),
        Some("string") if schema["format"] == "date-time" => json!("2020-01-01T00:00:00Z"),
        Some("string") => json!("Sample"),
        Some("boolean") => json!(true),
        _ => json!(1),
    }
}
