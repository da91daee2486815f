//! Making a status one that the API server stores as it is.

use serde_json::{Value, json};
use vitals_core::schema::Schema;

use super::times;
use crate::convention::words::{self, Sense};

/// Each round mends a value or removes what holds it, so few are needed.
const ROUNDS: usize = 12;
/// Words for "not yet" that claim nothing else. One such as `Deleting` would tell of work that no member does.
const WAITING: &[&str] = &["Pending", "Progressing", "InProgress", "Waiting", "Reconciling", "Processing"];

/// The status pruned and defaulted, with what the schema refuses mended or dropped. Null if nothing fits.
pub(super) fn fit(mut status: Value, schema: Option<&Schema>) -> Value {
    let Some(schema) = schema else { return status };
    for _ in 0..ROUNDS {
        status = schema.stored_status(&status);
        let violations = schema.violations(&status);
        let Some(root) = schema.status_schema().filter(|_| !violations.is_empty()) else { return status };
        for violation in &violations {
            mend(&mut status, root, &violation.pointer);
        }
        sweep(&mut status);
    }
    Value::Null
}

/// Mends the value at this place. What must go becomes null, so that the places of the others stay.
fn mend(status: &mut Value, root: &Value, pointer: &str) {
    let Some((outer, step)) = pointer.rsplit_once('/') else { return *status = Value::Null };
    let (name, holder, schema) = (unescaped(step), at(root, outer), at(root, pointer));
    let Some(parent) = status.pointer_mut(outer) else { return };
    let slot = match parent {
        Value::Object(fields) => Some(fields.entry(&name).or_insert(Value::Null)),
        Value::Array(items) => name.parse().ok().and_then(|place: usize| items.get_mut(place)),
        _ => None,
    };
    let Some(slot) = slot else { return };
    // Another type would be another condition.
    let stand_in = || (is_required(holder, &name) && (name != "type" || outer.is_empty())).then(|| blank(schema));
    match nearest(slot, schema).filter(|_| name != "type").or_else(stand_in).filter(|mended| mended != slot) {
        Some(mended) => *slot = mended,
        None => remove(status, root, pointer),
    }
}

/// Removes a value, or the nearest thing around it that may go.
fn remove(status: &mut Value, root: &Value, mut pointer: &str) {
    while let Some((outer, _)) =
        pointer.rsplit_once('/').filter(|(outer, step)| is_required(at(root, outer), &unescaped(step)))
    {
        pointer = outer;
    }
    status.pointer_mut(pointer).map(Value::take);
}

/// An allowed value that says much the same, and no more.
fn nearest(value: &Value, schema: &Value) -> Option<Value> {
    let limit = |name: &str| schema[name].as_u64().and_then(|limit| usize::try_from(limit).ok());
    match value {
        Value::String(text) if schema["enum"].is_array() => {
            let sense = words::phrase(text).filter(|sense| !sense.is_positive())?;
            let says_the_same = |option: &&str| match sense {
                Sense::Busy => words::is_any(option, WAITING),
                _ => words::phrase(option) == Some(sense),
            };
            options(schema).find(says_the_same).map(Value::from)
        }
        Value::String(text) => Some(text.chars().take(limit("maxLength")?).collect::<String>().into()),
        Value::Array(items) => Some(items.iter().take(limit("maxItems")?).cloned().collect()),
        Value::Number(number) => Some(number.as_i64()?.min(schema["maximum"].as_i64()?).into()),
        _ => None,
    }
    .filter(|nearest| nearest != value)
}

/// The value that claims least, for a field that must have one.
fn blank(schema: &Value) -> Value {
    if schema["enum"].is_array() {
        let claim = |option: &&str| match words::phrase(option) {
            _ if words::is_any(option, WAITING) => 0,
            None | Some(Sense::Busy | Sense::Lacking) => 1,
            Some(sense) if !sense.is_positive() => 2,
            Some(_) => 3,
        };
        return options(schema).min_by_key(claim).map_or_else(|| schema["enum"][0].clone(), Value::from);
    }
    match schema["type"].as_str() {
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.map(|name| (name, blank(&schema["properties"][name]))).collect()
        }
        Some("array") => json!([]),
        Some("boolean") => false.into(),
        Some("string") if schema["format"] == "date-time" => times::UNDATED.into(),
        Some("string") if schema["minLength"].is_null() && schema["pattern"].is_null() => "".into(),
        Some("string") => "Unknown".into(),
        _ => schema["minimum"].as_i64().unwrap_or(0).max(0).into(),
    }
}

fn options(schema: &Value) -> impl Iterator<Item = &str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn is_required(holder: &Value, name: &str) -> bool {
    holder["required"].as_array().is_some_and(|required| required.iter().any(|field| field == name))
}

/// The schema of the value at this place.
fn at<'a>(root: &'a Value, pointer: &str) -> &'a Value {
    pointer.split('/').skip(1).fold(root, |schema, step| {
        let inner = schema.get("items").or_else(|| schema["properties"].get(unescaped(step)));
        inner.unwrap_or(&schema["additionalProperties"])
    })
}

fn unescaped(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

fn sweep(value: &mut Value) {
    let stays = |inner: &mut Value| {
        sweep(inner);
        !inner.is_null()
    };
    match value {
        Value::Array(items) => items.retain_mut(stays),
        Value::Object(fields) => fields.retain(|_, inner| stays(inner)),
        _ => {}
    }
}
