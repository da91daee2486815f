//! Reading the fields of a status. Indexing a `Value` gives null for anything absent, so null stands for "not there".

use jiff::Timestamp;
use serde_json::{Map, Value};

/// The names of some fields of a status.
pub(crate) type Fields = &'static [&'static str];

/// An object's status, if it has one.
pub(crate) fn status(object: &Value) -> Result<Option<&Value>, String> {
    match &object["status"] {
        Value::Null => Ok(None),
        status @ Value::Object(_) => Ok(Some(status)),
        _ => Err("status is not an object".to_owned()),
    }
}

/// What lies under these fields, one inside the other.
pub(crate) fn at<'a>(value: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(value, |value, field| &value[field])
}

/// A whole number, if the field is there. Anything else in the field is an error.
#[expect(clippy::cast_possible_truncation, reason = "the double is whole, and the cast saturates")]
pub(crate) fn number(parent: &Value, field: &str) -> Result<Option<i64>, String> {
    let value = &parent[field];
    if value.is_null() || value.is_i64() {
        return Ok(value.as_i64());
    }
    match value.as_f64() {
        Some(double) if double.fract() == 0.0 => Ok(Some(double as i64)),
        _ => Err(format!("{field} is not a whole number")),
    }
}

/// A whole number, zero when absent.
pub(crate) fn count(parent: &Value, field: &str) -> Result<i64, String> {
    Ok(number(parent, field)?.unwrap_or(0))
}

/// A string, empty when absent.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list, empty when absent.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The entries of an object that are not null.
pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
}

/// A copy of those of the fields that are there.
pub(crate) fn pick(parent: &Value, fields: &[&str]) -> Map<String, Value> {
    let present = fields.iter().filter(|field| !parent[field].is_null());
    present.map(|field| ((*field).to_owned(), parent[field].clone())).collect()
}

/// Whether a value is one of these strings.
pub(crate) fn is_any(value: &Value, options: &[&str]) -> bool {
    value.as_str().is_some_and(|text| options.contains(&text))
}

/// Whether a value is null, `[]`, or an object with nothing but nulls in it.
pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(values) => values.is_empty(),
        Value::Object(fields) => fields.values().all(Value::is_null),
        _ => false,
    }
}

/// Whether a status has no field at all, or is not an object.
pub(crate) fn has_no_fields(status: &Value) -> bool {
    status.as_object().is_none_or(Map::is_empty)
}

/// Whether an object is being deleted.
pub(crate) fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// The entries of a status' `loadBalancer.ingress`.
pub(crate) fn load_balancer_entries(status: &Value) -> &[Value] {
    list(&status["loadBalancer"]["ingress"])
}

/// An RFC 3339 time.
pub(crate) fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// A key that orders times. Text that is no time sorts first, alphabetically.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimeOrder<'a> {
    time: Option<Timestamp>,
    text: &'a str,
}

impl<'a> TimeOrder<'a> {
    pub(crate) fn of(value: &'a Value) -> Self {
        Self { time: time(value), text: text(value) }
    }
}
