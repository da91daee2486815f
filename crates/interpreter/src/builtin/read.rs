//! Reading a status. Indexing a `Value` gives null for anything absent, so null stands for "not there" throughout.

use jiff::Timestamp;
use serde_json::{Map, Value};

/// The names of some fields of a status.
pub(super) type Fields = &'static [&'static str];

/// An object's status, if it has one.
pub(super) fn status(object: &Value) -> Result<Option<&Value>, String> {
    match &object["status"] {
        Value::Null => Ok(None),
        status @ Value::Object(_) => Ok(Some(status)),
        _ => Err("status is not an object".to_owned()),
    }
}

/// What lies under these fields, one inside the other.
pub(super) fn at<'a>(value: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(value, |value, field| &value[field])
}

/// A whole number, if the field is there.
#[expect(clippy::cast_possible_truncation, reason = "the double is whole, and the cast saturates")]
pub(super) fn number(parent: &Value, field: &str) -> Result<Option<i64>, String> {
    let value = &parent[field];
    let whole = value.as_i64().or_else(|| value.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i64));
    if whole.is_some() || value.is_null() { Ok(whole) } else { Err(format!("{field} is not a whole number")) }
}

/// A whole number, zero when absent.
pub(super) fn count(parent: &Value, field: &str) -> Result<i64, String> {
    Ok(number(parent, field)?.unwrap_or(0))
}

/// A string, empty when absent.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list, empty when absent.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The entries of an object that are not null.
pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
}

/// Those of the fields that are there.
pub(super) fn pick<'a>(parent: &Value, fields: impl IntoIterator<Item = &'a &'a str>) -> Map<String, Value> {
    let present = fields.into_iter().filter(|field| !parent[field].is_null());
    present.map(|field| ((*field).to_owned(), parent[field].clone())).collect()
}

/// Whether a value is one of these strings.
pub(super) fn is_any(value: &Value, options: &[&str]) -> bool {
    value.as_str().is_some_and(|text| options.contains(&text))
}

/// An RFC 3339 time.
pub(super) fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// A key that orders times. Text that is no time sorts first, alphabetically.
pub(super) fn chronology(value: &Value) -> (Option<Timestamp>, &str) {
    (time(value), text(value))
}
