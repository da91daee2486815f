//! Whether two values mean the same, and where they differ.

use serde_json::{Map, Number, Value};

use super::Path;

/// Whether two values mean the same.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => Numeric::of(a) == Numeric::of(b),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            present_fields(a).count() == present_fields(b).count()
                && present_fields(a).all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// The deepest places at which two values differ. Lists of unequal length differ as a whole; an object that only one
/// side has differs in each of its fields.
pub fn differences(a: &Value, b: &Value) -> Vec<Path> {
    if same(a, b) {
        return Vec::new();
    }
    let mut inside = Vec::new();
    match (a, b) {
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
            let only_in_b = keys(b).filter(|key| a.get(key).is_none());
            for key in keys(a).chain(only_in_b) {
                inside.extend(differences(&a[key], &b[key]).into_iter().map(|path| path.under_key(key)));
            }
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            for (index, (a, b)) in a.iter().zip(b).enumerate() {
                inside.extend(differences(a, b).into_iter().map(|path| path.under_index(index)));
            }
        }
        _ => {}
    }
    if inside.is_empty() { vec![Path::default()] } else { inside }
}

/// Whether a value is what Go calls the zero value of its type, which Kubernetes often leaves out.
pub(crate) fn is_zero_value(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => *value == 0 || *value == false || *value == "",
    }
}

fn keys(value: &Value) -> impl Iterator<Item = &String> {
    value.as_object().into_iter().flat_map(Map::keys)
}

/// The fields that are not null.
pub(super) fn present_fields(fields: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    fields.iter().filter(|(_, value)| !value.is_null())
}

/// A number as the API server holds it: as an int64 where it fits, and otherwise as a double.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Numeric {
    Whole(i64),
    DoubleBits(u64),
}

impl Numeric {
    #[expect(clippy::cast_possible_truncation, reason = "the double is checked to be whole and in range")]
    pub(super) fn of(number: &Number) -> Self {
        if let Some(whole) = number.as_i64() {
            return Self::Whole(whole);
        }
        let double = number.as_f64().unwrap_or(f64::NAN);
        if double.fract() == 0.0 && double.abs() < 2f64.powi(63) {
            Self::Whole(double as i64)
        } else {
            Self::DoubleBits(double.to_bits())
        }
    }
}
