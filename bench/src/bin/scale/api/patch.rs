//! Patches. A JSON Patch is applied to a status as text, so that a write costs the generator little.

use std::collections::BTreeMap;

use serde_json::{Value, value::RawValue};

use super::request::Refusal;

type Fields<'a> = BTreeMap<&'a str, &'a RawValue>;

/// One operation of a JSON Patch.
struct Operation<'a> {
    verb: &'a str,
    path: &'a str,
    value: Option<&'a RawValue>,
}

/// Applies a JSON Patch whose paths are the version, the status, one of its fields or a condition. Gives the new
/// status.
pub(super) fn patch_status(status: Option<&str>, version: u64, body: &[u8]) -> Result<Option<String>, Refusal> {
    let mut status = status.map(str::to_owned);
    for fields in serde_json::from_slice::<Vec<Fields<'_>>>(body)? {
        let operation = Operation::parse(&fields)?;
        if operation.path == "/metadata/resourceVersion" {
            operation.check_version(version)?;
        } else {
            status = operation.apply(status.as_deref())?;
        }
    }
    Ok(status)
}

impl<'a> Operation<'a> {
    fn parse(fields: &Fields<'a>) -> Result<Self, Refusal> {
        let field = |key| fields.get(key).copied();
        Ok(Self { verb: string(field("op"))?, path: string(field("path"))?, value: field("value") })
    }

    fn value(&self) -> Result<&'a RawValue, Refusal> {
        self.value.ok_or(Refusal::Invalid)
    }

    fn check_version(&self, version: u64) -> Result<(), Refusal> {
        let refusal = match self.verb {
            "replace" => Refusal::Conflict,
            "test" => Refusal::Invalid,
            _ => return Err(Refusal::Unsupported),
        };
        if string(self.value)?.parse() == Ok(version) { Ok(()) } else { Err(refusal) }
    }

    /// Gives the status after this operation.
    fn apply(&self, status: Option<&str>) -> Result<Option<String>, Refusal> {
        if !matches!(self.verb, "add" | "replace" | "remove") {
            return Err(Refusal::Unsupported);
        }
        match self.path.split('/').collect::<Vec<_>>()[..] {
            ["", "status"] => self.apply_to_whole(status),
            ["", "status", field] => self.apply_to_field(fields_of(status)?, field).map(Some),
            ["", "status", "conditions", position] => self.apply_to_condition(fields_of(status)?, position).map(Some),
            _ => Err(Refusal::Unsupported),
        }
    }

    fn apply_to_whole(&self, status: Option<&str>) -> Result<Option<String>, Refusal> {
        if status.is_none() && self.verb != "add" {
            return Err(Refusal::Invalid);
        }
        if self.verb == "remove" { Ok(None) } else { Ok(Some(self.value()?.get().to_owned())) }
    }

    fn apply_to_field(&self, mut status: Fields<'a>, field: &'a str) -> Result<String, Refusal> {
        let before = if self.verb == "remove" { status.remove(field) } else { status.insert(field, self.value()?) };
        if before.is_none() && self.verb != "add" {
            return Err(Refusal::Invalid);
        }
        Ok(serde_json::to_string(&status)?)
    }

    fn apply_to_condition(&self, status: Fields<'_>, position: &str) -> Result<String, Refusal> {
        let stored = status.get("conditions").ok_or(Refusal::Invalid)?;
        let mut conditions: Vec<&RawValue> = serde_json::from_str(stored.get())?;
        let position = match position {
            "-" => conditions.len(),
            index => index.parse().map_err(|_| Refusal::Unsupported)?,
        };
        match self.verb {
            "add" if position <= conditions.len() => conditions.insert(position, self.value()?),
            "replace" if position < conditions.len() => conditions[position] = self.value()?,
            "remove" if position < conditions.len() => {
                conditions.remove(position);
            }
            _ => return Err(Refusal::Invalid),
        }
        let conditions = serde_json::value::to_raw_value(&conditions)?;
        let mut patched: Fields<'_> = status;
        patched.insert("conditions", &conditions);
        Ok(serde_json::to_string(&patched)?)
    }
}

fn string(value: Option<&RawValue>) -> Result<&str, Refusal> {
    Ok(serde_json::from_str(value.ok_or(Refusal::Invalid)?.get())?)
}

fn fields_of(status: Option<&str>) -> Result<Fields<'_>, Refusal> {
    Ok(serde_json::from_str(status.ok_or(Refusal::Invalid)?)?)
}

/// Applies a merge patch.
pub(super) fn merge(target: &mut Value, patch: Value) {
    let Value::Object(edits) = patch else {
        *target = patch;
        return;
    };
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
