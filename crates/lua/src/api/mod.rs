//! The Kubernetes and Karmada types that scripts build, read as Go's JSON decoder reads them: a field's name matches
//! in any letter case, unknown fields are dropped, and a value of the wrong type is an error.

pub(crate) mod dependency;
pub(crate) mod pod;

use serde_json::{Map, Value};

use crate::Quantity;

/// The type of a value.
pub(crate) enum Type {
    Text,
    Integer,
    Int32,
    Quantity,
    List(&'static Type),
    Map(&'static Type),
    Struct(&'static [(&'static str, Type)]),
    /// A field that is written even when it is unset.
    Always(&'static Type),
}

use Type::{Always, Int32, Integer, List, Struct, Text};

const LABELS: Type = Type::Map(&Text);
const RESOURCES: Type = Type::Map(&Type::Quantity);
const EXPRESSIONS: Type =
    List(&Struct(&[("key", Always(&Text)), ("operator", Always(&Text)), ("values", List(&Text))]));
const NODE_SELECTOR: Type =
    Struct(&[("nodeSelectorTerms", List(&Struct(&[("matchExpressions", EXPRESSIONS), ("matchFields", EXPRESSIONS)])))]);
const TOLERATIONS: Type = List(&Struct(&[
    ("key", Text),
    ("operator", Text),
    ("value", Text),
    ("effect", Text),
    ("tolerationSeconds", Integer),
]));
const NODE_CLAIM: Type =
    Struct(&[("hardNodeAffinity", NODE_SELECTOR), ("nodeSelector", LABELS), ("tolerations", TOLERATIONS)]);

/// What one replica needs.
pub(crate) const REQUIREMENTS: Type = Struct(&[
    ("nodeClaim", NODE_CLAIM),
    ("resourceRequest", RESOURCES),
    ("namespace", Text),
    ("priorityClassName", Text),
]);

/// One pod template of a workload that has several.
pub(crate) const COMPONENT: Type = Struct(&[
    ("name", Always(&Text)),
    ("replicas", Always(&Int32)),
    (
        "replicaRequirements",
        Struct(&[("nodeClaim", NODE_CLAIM), ("resourceRequest", RESOURCES), ("priorityClassName", Text)]),
    ),
]);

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

    fn read_all(&self, values: &[Value], at: &str) -> Result<Vec<Value>, String> {
        values.iter().zip(1..).map(|(value, index)| self.read_at(value, &format!("{at}[{index}]"))).collect()
    }

    fn read_at(&self, value: &Value, at: &str) -> Result<Value, String> {
        let quantity = |text: &str| match text.trim().parse::<Quantity>() {
            Ok(quantity) => Ok(quantity.to_string().into()),
            Err(error) => Err(format!("{at}: {error}")),
        };
        match (self, value) {
            (Always(inner), _) => inner.read_at(value, at),
            (Text, Value::String(_)) => Ok(value.clone()),
            (Integer, Value::Number(number)) if number.is_i64() => Ok(value.clone()),
            (Int32, _) if value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()) => Ok(value.clone()),
            (Self::Quantity, Value::String(text)) => quantity(text),
            (Self::Quantity, Value::Number(number)) => quantity(&number.to_string()),
            (List(element), Value::Array(values)) => element.read_all(values, at).map(Value::Array),
            (Self::Map(element), Value::Object(fields)) => {
                let read =
                    |(key, value): (&String, _)| Ok((key.clone(), element.read_at(value, &format!("{at}.{key}"))?));
                fields.iter().map(read).collect()
            }
            (Struct(known), Value::Object(fields)) => read_struct(known, fields, at),
            _ => Err(format!("{} must be {}", if at.is_empty() { "the value" } else { at }, self.name())),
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

fn read_struct(known: &[(&str, Type)], fields: &Map<String, Value>, at: &str) -> Result<Value, String> {
    let mut read = Map::new();
    for (name, kind) in known {
        let given = fields.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name));
        let value = match (given, kind) {
            (Some((_, value)), _) => kind.read_at(value, &format!("{at}.{name}"))?,
            (None, Always(Text)) => "".into(),
            (None, Always(_)) => 0.into(),
            (None, _) => continue,
        };
        let omitted = match (kind, &value) {
            (Text, Value::String(text)) => text.is_empty(),
            (List(_), Value::Array(values)) => values.is_empty(),
            (Type::Map(_), Value::Object(fields)) => fields.is_empty(),
            _ => false,
        };
        if !omitted {
            read.insert((*name).to_owned(), value);
        }
    }
    Ok(Value::Object(read))
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
