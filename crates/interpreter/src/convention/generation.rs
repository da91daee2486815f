//! Whether a status describes the object's current spec.

use serde_json::Value;

/// Whether the object's own controller has observed its `metadata.generation`; `None` if it reports no generation.
pub fn observed(object: &Value) -> Option<bool> {
    let wanted = number(&object["metadata"]["generation"])?;
    let status = &object["status"];
    let conditions = status["conditions"].as_array().into_iter().flatten();
    let latest = conditions.chain([status]).filter_map(|part| number(&part["observedGeneration"])).max()?;
    Some(latest >= wanted)
}

fn number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}
