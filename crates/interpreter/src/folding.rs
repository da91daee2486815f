//! Leaving the large parts of an object as text until a script reads them. Most never do, and a tree costs far more.

use std::{cell::OnceCell, fmt};

use serde::de::{DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::{Map, Value, value::RawValue};
use vitals_core::Operation;

use crate::{Coverage, Rule};

/// A folded part is a map with its text under this key.
const TEXT: &str = "\0folded";

/// Which parts of an object are folded. Scripts unfold what they read, and no other rule may be given a folded part
/// that it reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Folding {
    spec: bool,
    managed_fields: bool,
}

impl Folding {
    /// What suits objects that are given to these rules, and are judged under this policy.
    pub fn under(rules: &[Rule], policy: Option<&Coverage>) -> Self {
        // A script that names a part is likely to unfold it on every call, which costs more than one tree for all.
        let spare = |part: &str, built_in_reads: bool| {
            rules.iter().all(|rule| match rule {
                Rule::Script(script) => !script.source.contains(part) && script.operation != Operation::Retain,
                Rule::Webhook(_) => false,
                Rule::Builtin(_) => !built_in_reads,
                Rule::Default => true,
            }) && policy.is_none_or(|policy| !built_in_reads && policy.check.is_none())
        };
        Self { spec: spare("spec", true), managed_fields: spare("managedFields", false) }
    }

    /// The object with this JSON `text`.
    pub fn parse(self, text: &[u8]) -> serde_json::Result<Map<String, Value>> {
        let (metadata, spec) = (self.managed_fields.then_some("managedFields"), self.spec.then_some("spec"));
        let mut reader = serde_json::Deserializer::from_slice(text);
        let object = Fields { folded: spec, in_metadata: metadata }.deserialize(&mut reader)?;
        reader.end().map(|()| object)
    }
}

/// Reads a map, and folds one of its fields and one in its `metadata`.
struct Fields {
    folded: Option<&'static str>,
    in_metadata: Option<&'static str>,
}

impl<'de> DeserializeSeed<'de> for Fields {
    type Value = Map<String, Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Map<String, Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut reader: A) -> Result<Self::Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = reader.next_key::<String>()? {
            let value = if Some(&*key) == self.folded {
                fold(reader.next_value()?).map_err(serde::de::Error::custom)?
            } else if key == "metadata" && self.in_metadata.is_some() {
                reader.next_value_seed(Self { folded: self.in_metadata, in_metadata: None })?.into()
            } else {
                reader.next_value()?
            };
            fields.insert(key, value);
        }
        Ok(fields)
    }
}

/// Only what a script sees as a table can be filled later.
fn fold(part: &RawValue) -> serde_json::Result<Value> {
    let text = part.get();
    if text.starts_with(['{', '[']) { Ok([(TEXT, text)].into_iter().collect()) } else { serde_json::from_str(text) }
}

/// The parts that one call has unfolded, each with the address of its text.
#[derive(Default)]
pub(crate) struct Unfolded([OnceCell<(usize, Option<Value>)>; 2]);

impl Unfolded {
    /// What `value` stands for. `None` if it is a folded part that does not parse.
    pub(crate) fn of<'a>(&'a self, value: &'a Value) -> Option<&'a Value> {
        let Some(text) = value.get(TEXT).and_then(Value::as_str) else { return Some(value) };
        let address = text.as_ptr().addr();
        let mut parts = self.0.iter().map(|part| part.get_or_init(|| (address, serde_json::from_str(text).ok())));
        parts.find(|(known, _)| *known == address)?.1.as_ref()
    }
}
