//! Patches. A JSON Patch is applied to a status as text, so that a write costs the generator little.

use std::collections::BTreeMap;

use serde_json::{Value, value::RawValue};

use super::Refusal;

type Fields<'a> = BTreeMap<&'a str, &'a RawValue>;

/// Applies a JSON Patch whose paths are the version, the status, one of its fields or a condition. Gives the new status.
pub(super) fn patch_status(status: Option<&str>, version: u64, body: &[u8]) -> Result<Option<String>, Refusal> {
    let mut status = status.map(str::to_owned);
    for operation in serde_json::from_slice::<Vec<Fields<'_>>>(body)? {
        let raw = |key| operation.get(key).copied().ok_or(Refusal::Invalid);
        let text = |key| Ok::<&str, Refusal>(serde_json::from_str(raw(key)?.get())?);
        let (verb, path) = (text("op")?, text("path")?);
        match (verb, path, path.strip_prefix("/status/").filter(|field| !field.contains('/'))) {
            ("replace" | "test", "/metadata/resourceVersion", _) => {
                if text("value")?.parse() != Ok(version) {
                    return Err(if verb == "test" { Refusal::Invalid } else { Refusal::Conflict });
                }
            }
            ("add", "/status", _) => status = Some(raw("value")?.get().to_owned()),
            ("replace", "/status", _) => _ = status.replace(raw("value")?.get().to_owned()).ok_or(Refusal::Invalid)?,
            ("remove", "/status", _) => _ = status.take().ok_or(Refusal::Invalid)?,
            ("add" | "replace" | "remove", _, Some(field)) => {
                let mut fields: Fields<'_> = serde_json::from_str(status.as_deref().ok_or(Refusal::Invalid)?)?;
                let before = if verb == "remove" { fields.remove(field) } else { fields.insert(field, raw("value")?) };
                if before.is_none() && verb != "add" {
                    return Err(Refusal::Invalid);
                }
                status = Some(serde_json::to_string(&fields)?);
            }
            ("add" | "replace" | "remove", _, _) if let Some(position) = path.strip_prefix("/status/conditions/") => {
                let mut fields: Fields<'_> = serde_json::from_str(status.as_deref().ok_or(Refusal::Invalid)?)?;
                let mut conditions: Vec<&RawValue> =
                    serde_json::from_str(fields.get("conditions").ok_or(Refusal::Invalid)?.get())?;
                let position = if position == "-" {
                    conditions.len()
                } else {
                    position.parse().map_err(|_| Refusal::Unsupported)?
                };
                let end = Some(position + usize::from(verb != "add")).filter(|end| *end <= conditions.len());
                conditions
                    .splice(position..end.ok_or(Refusal::Invalid)?, raw("value").ok().filter(|_| verb != "remove"));
                let conditions = serde_json::value::to_raw_value(&conditions)?;
                fields.insert("conditions", &conditions);
                status = Some(serde_json::to_string(&fields)?);
            }
            _ => return Err(Refusal::Unsupported),
        }
    }
    Ok(status)
}

/// Applies a merge patch.
pub(super) fn merge(target: &mut Value, patch: Value) {
    let Value::Object(edits) = patch else { return *target = patch };
    let mut fields = if let Value::Object(fields) = target.take() { fields } else { serde_json::Map::new() };
    for (key, edit) in edits {
        if edit.is_null() {
            fields.remove(&key);
        } else {
            merge(fields.entry(key).or_insert(Value::Null), edit);
        }
    }
    *target = fields.into();
}
