//! Making a status one that the API server stores as it is.

use serde_json::{Value, json};
use vitals_core::{condition::UNDATED, schema::Schema};

use crate::status::{
    read,
    words::{self, Sense},
};

/// Each round mends a value or removes what holds it, so few are needed.
const MOST_ROUNDS: usize = 12;
/// Words for "not yet" that claim nothing else. One such as `Deleting` would tell of work that no member does.
const WAITING: &[&str] = &["Pending", "Progressing", "InProgress", "Waiting", "Reconciling", "Processing"];

/// The status pruned and defaulted, with what the schema refuses mended or dropped. Null if nothing fits.
pub(super) fn fit(mut status: Value, schema: Option<&Schema>) -> Value {
    let Some(schema) = schema else { return status };
    for _ in 0..MOST_ROUNDS {
        status = schema.stored_status(&status);
        let violations = schema.violations(&status);
        if violations.is_empty() {
            return status;
        }
        let Some(status_schema) = schema.status_schema() else { return status };
        for violation in &violations {
            mend(&mut status, status_schema, &violation.pointer);
        }
        drop_nulls(&mut status);
    }
    Value::Null
}

/// Mends the value at `pointer`. What must go becomes null for now, so that the pointers to other list items stay valid.
fn mend(status: &mut Value, status_schema: &Value, pointer: &str) {
    let Some((parent_pointer, step)) = pointer.rsplit_once('/') else {
        *status = Value::Null;
        return;
    };
    let field = unescape(step);
    let Some(value) = status.pointer_mut(parent_pointer).and_then(|parent| child_mut(parent, &field)) else { return };
    let schema = schema_at(status_schema, pointer);

    // With another `type`, a condition would be another condition. Only the status' own `type` may be blanked.
    let is_type = field == "type";
    let may_be_blanked = is_required(status_schema, pointer) && (!is_type || parent_pointer.is_empty());
    let mut mended = if is_type { None } else { nearest_allowed(value, schema) };
    if mended.is_none() && may_be_blanked {
        mended = Some(blank(schema));
    }
    match mended {
        Some(mended) if mended != *value => *value = mended,
        _ => remove(status, status_schema, pointer),
    }
}

/// A field of an object, which is added as null if it is absent, or an item of a list.
fn child_mut<'a>(parent: &'a mut Value, field: &str) -> Option<&'a mut Value> {
    match parent {
        Value::Object(fields) => Some(fields.entry(field).or_insert(Value::Null)),
        Value::Array(items) => items.get_mut(field.parse::<usize>().ok()?),
        _ => None,
    }
}

/// Removes a value, or the nearest thing around it that is not required.
fn remove(status: &mut Value, status_schema: &Value, mut pointer: &str) {
    while is_required(status_schema, pointer)
        && let Some((parent_pointer, _)) = pointer.rsplit_once('/')
    {
        pointer = parent_pointer;
    }
    if let Some(value) = status.pointer_mut(pointer) {
        *value = Value::Null;
    }
}

/// Another value that the schema allows, and that says much the same and no more.
fn nearest_allowed(value: &Value, schema: &Value) -> Option<Value> {
    let limit = |name: &str| usize::try_from(schema[name].as_u64()?).ok();
    let nearest: Value = match value {
        Value::String(text) if schema["enum"].is_array() => synonym(text, schema)?.into(),
        Value::String(text) => text.chars().take(limit("maxLength")?).collect::<String>().into(),
        Value::Array(items) => items.iter().take(limit("maxItems")?).cloned().collect(),
        Value::Number(number) => number.as_i64()?.min(schema["maximum"].as_i64()?).into(),
        _ => return None,
    };
    (nearest != *value).then_some(nearest)
}

/// The option of an enum that has the same sense as `text`. Good news is never reworded.
fn synonym<'a>(text: &str, schema: &'a Value) -> Option<&'a str> {
    match words::sense_of_phrase(text)? {
        sense if sense.is_positive() => None,
        Sense::Busy => strings(&schema["enum"]).find(|option| words::is_any(option, WAITING)),
        sense => strings(&schema["enum"]).find(|option| words::sense_of_phrase(option) == Some(sense)),
    }
}

/// How much an option of an enum claims, least first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Waiting,
    Vague,
    Trouble,
    Success,
}

impl Claim {
    fn of(option: &str) -> Self {
        if words::is_any(option, WAITING) {
            return Self::Waiting;
        }
        match words::sense_of_phrase(option) {
            None | Some(Sense::Busy | Sense::Lacking) => Self::Vague,
            Some(sense) if sense.is_positive() => Self::Success,
            Some(_) => Self::Trouble,
        }
    }
}

/// The value that claims least, for a field that must have one.
fn blank(schema: &Value) -> Value {
    if schema["enum"].is_array() {
        let least = strings(&schema["enum"]).min_by_key(|option| Claim::of(option));
        return least.map_or_else(|| schema["enum"][0].clone(), Value::from);
    }
    match schema["type"].as_str() {
        Some("object") => strings(&schema["required"]).map(|name| (name, blank(&schema["properties"][name]))).collect(),
        Some("array") => json!([]),
        Some("boolean") => false.into(),
        Some("string") if schema["format"] == "date-time" => UNDATED.into(),
        Some("string") if schema["minLength"].is_null() && schema["pattern"].is_null() => "".into(),
        Some("string") => "Unknown".into(),
        _ => schema["minimum"].as_i64().unwrap_or(0).max(0).into(),
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    read::list(list).iter().filter_map(Value::as_str)
}

/// Whether the object that holds the value at `pointer` must have that field.
fn is_required(status_schema: &Value, pointer: &str) -> bool {
    let Some((parent_pointer, step)) = pointer.rsplit_once('/') else { return false };
    let field = unescape(step);
    strings(&schema_at(status_schema, parent_pointer)["required"]).any(|required| required == field)
}

/// The schema of the value at `pointer`.
fn schema_at<'a>(status_schema: &'a Value, pointer: &str) -> &'a Value {
    let mut schema = status_schema;
    for step in pointer.split('/').skip(1) {
        let declared = schema.get("items").or_else(|| schema["properties"].get(unescape(step)));
        schema = declared.unwrap_or(&schema["additionalProperties"]);
    }
    schema
}

/// The field that one step of a JSON pointer names.
fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            for item in items {
                drop_nulls(item);
            }
        }
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            for field in fields.values_mut() {
                drop_nulls(field);
            }
        }
        _ => {}
    }
}
