//! Reads a value as Go's JSON decoder does: a field's name matches in any letter case, unknown fields are dropped, and a
//! value of the wrong type is an error.

use serde_json::{Map, Value};

use crate::Quantity;

/// The Go type that a value is read into.
pub(crate) enum Type {
    Text,
    Integer,
    Int32,
    Quantity,
    List(&'static Type),
    Map(&'static Type),
    /// The name and the type of each field.
    Struct(&'static [(&'static str, Type)]),
    /// A field that is written even when it is unset. Any other is `omitempty`.
    Always(&'static Type),
}

use Type::{Always, Int32, Integer, List, Struct, Text};

impl Type {
    /// The value as Karmada would store it.
    pub(crate) fn read(&self, value: &Value) -> Result<Value, String> {
        self.read_at(value, "")
    }

    /// A list of such values. An empty table stands for an empty list.
    pub(crate) fn read_each(&self, list: &Value) -> Result<Vec<Value>, String> {
        match list {
            Value::Object(fields) if fields.is_empty() => Ok(Vec::new()),
            Value::Array(values) => self.read_all(values, ""),
            _ => Err("must return a list, but returned a table with named keys".to_owned()),
        }
    }

    fn read_all(&self, values: &[Value], path: &str) -> Result<Vec<Value>, String> {
        values.iter().zip(1..).map(|(value, index)| self.read_at(value, &format!("{path}[{index}]"))).collect()
    }

    /// `path` is the value's place, for an error to name.
    fn read_at(&self, value: &Value, path: &str) -> Result<Value, String> {
        match (self, value) {
            (Always(inner), _) => inner.read_at(value, path),
            (Text, Value::String(_)) => Ok(value.clone()),
            (Integer, Value::Number(number)) if number.is_i64() => Ok(value.clone()),
            (Int32, _) if value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()) => Ok(value.clone()),
            (Self::Quantity, Value::String(text)) => read_quantity(text, path),
            (Self::Quantity, Value::Number(number)) => read_quantity(&number.to_string(), path),
            (List(element), Value::Array(values)) => element.read_all(values, path).map(Value::Array),
            (Self::Map(element), Value::Object(fields)) => read_map(element, fields, path),
            (Struct(known), Value::Object(fields)) => read_struct(known, fields, path),
            _ => {
                let subject = if path.is_empty() { "the value" } else { path };
                Err(format!("{subject} must be {}", self.name()))
            }
        }
    }

    /// What a field of this type is written as when it is unset, if it is written at all.
    fn when_unset(&self) -> Option<Value> {
        match self {
            Always(Text) => Some("".into()),
            Always(_) => Some(0.into()),
            _ => None,
        }
    }

    /// Whether a field of this type is left out when it has this value.
    fn omits(&self, value: &Value) -> bool {
        match (self, value) {
            (Text, Value::String(text)) => text.is_empty(),
            (List(_), Value::Array(values)) => values.is_empty(),
            (Self::Map(_), Value::Object(fields)) => fields.is_empty(),
            _ => false,
        }
    }

    fn name(&self) -> &'static str {
        match self {
            Text => "a string",
            Integer => "a whole number",
            Int32 => "a whole number that fits 32 bits",
            Self::Quantity => "a quantity",
            List(_) => "a list",
            Self::Map(_) | Struct(_) => "a table with named keys",
            Always(inner) => inner.name(),
        }
    }
}

fn read_quantity(text: &str, path: &str) -> Result<Value, String> {
    match text.trim().parse::<Quantity>() {
        Ok(quantity) => Ok(quantity.to_string().into()),
        Err(error) => Err(format!("{path}: {error}")),
    }
}

fn read_map(element: &Type, fields: &Map<String, Value>, path: &str) -> Result<Value, String> {
    let mut read = Map::new();
    for (key, value) in fields {
        read.insert(key.clone(), element.read_at(value, &format!("{path}.{key}"))?);
    }
    Ok(Value::Object(read))
}

fn read_struct(known: &[(&str, Type)], fields: &Map<String, Value>, path: &str) -> Result<Value, String> {
    let mut read = Map::new();
    for (name, field_type) in known {
        // Of two keys that differ only in case, the last wins.
        let value = match fields.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)) {
            Some((_, given)) => Some(field_type.read_at(given, &format!("{path}.{name}"))?),
            None => field_type.when_unset(),
        };
        if let Some(value) = value
            && !field_type.omits(&value)
        {
            read.insert((*name).to_owned(), value);
        }
    }
    Ok(Value::Object(read))
}

// A field that was left out is null. These three take it for the empty value that it stands for.

pub(super) fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(super) fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
