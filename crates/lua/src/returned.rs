//! What a script returned, read as the type that its operation needs.

use mlua::{Lua, Table, Value};
use serde_json::Value as Json;

use crate::{
    Limits, api,
    input::Inputs,
    number,
    output::{Empties, Encoder},
    value::type_of,
};

/// What an error calls the outermost value.
const ROOT: &str = "result";

/// The values that a script returned. Each method reads them one way, or says what is wrong with them.
pub struct Returned<'a> {
    encoder: Encoder<'a>,
    inputs: &'a Inputs<'a>,
    first: Value,
    second: Value,
}

/// The result of `GetReplicas`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replicas {
    /// How many replicas the template asks for.
    pub count: i32,
    /// What each replica needs, as Karmada's `ReplicaRequirements`.
    pub requirements: Option<Json>,
}

impl<'a> Returned<'a> {
    pub(crate) fn new(lua: &'a Lua, inputs: &'a Inputs<'a>, limits: Limits, first: Value, second: Value) -> Self {
        Self { encoder: Encoder::new(lua, Some(inputs), limits), inputs, first, second }
    }

    /// Whether `part`, which must be borrowed from an argument, is a map that the script has not looked into, and that is
    /// not in what has been read of the result.
    pub fn is_untouched(&self, part: &Json) -> bool {
        part.is_object() && !self.inputs.has_opened(part)
    }

    /// True or false. No other value counts as either.
    pub fn boolean(&self) -> Result<bool, String> {
        self.first.as_boolean().ok_or_else(|| mismatch("true or false", &self.first))
    }

    /// Any table.
    pub fn table(&mut self) -> Result<Json, String> {
        let table = expect_table("a table", &self.first)?;
        self.encode(&table, &[])
    }

    /// A table or `nil`. An empty table within it is kept only where one of `originals` has one.
    pub fn table_or_nil(&mut self, originals: &[&Json]) -> Result<Option<Json>, String> {
        table_or_nil(&self.first)?.map(|table| self.encode(&table, originals)).transpose()
    }

    /// A whole Kubernetes object. An empty table within it is kept only where one of `originals` has one.
    pub fn object(&mut self, originals: &[&Json]) -> Result<Json, String> {
        let table = expect_table("the object", &self.first)?;
        let object = self.encode(&table, originals)?;
        check_kind(&object["kind"])?;
        Ok(object)
    }

    /// The status of a whole Kubernetes object, or null if it has none. The rest of the object is not converted.
    pub fn status(&mut self) -> Result<Json, String> {
        let table = expect_table("the object", &self.first)?;
        let mut field = |key| self.encoder.field(&table, key).map_err(|error| error.about(ROOT));
        check_kind(&field("kind")?)?;
        field("status")
    }

    /// A replica count, less any fraction, and then what each replica needs.
    pub fn replicas(&mut self) -> Result<Replicas, String> {
        let double = number::of(&self.first).ok_or_else(|| mismatch("a number", &self.first))?;
        let Ok(count) = i32::try_from(number::truncated(double)) else {
            return Err(format!("{} is not a replica count", number::text(double)));
        };
        let requirements = match table_or_nil(&self.second)? {
            Some(table) => Some(api::REQUIREMENTS.read(&self.encode(&table, &[])?)?),
            None => None,
        };
        Ok(Replicas { count, requirements })
    }

    /// A list of Karmada's `Component`s. `nil` stands for none.
    pub fn components(&mut self) -> Result<Vec<Json>, String> {
        match self.table_or_nil(&[])? {
            Some(list) => api::COMPONENT.read_each(&list),
            None => Ok(Vec::new()),
        }
    }

    /// A list of Karmada's `DependentObjectReference`s.
    pub fn dependencies(&mut self) -> Result<Vec<Json>, String> {
        api::dependency::read(&self.table()?)
    }

    fn encode(&mut self, table: &Table, originals: &[&Json]) -> Result<Json, String> {
        self.encoder.root(table, &Empties::of(originals)).map_err(|error| error.about(ROOT))
    }
}

fn table_or_nil(value: &Value) -> Result<Option<Table>, String> {
    if value.is_nil() { Ok(None) } else { expect_table("a table", value).map(Some) }
}

fn expect_table(wanted: &str, value: &Value) -> Result<Table, String> {
    value.as_table().cloned().ok_or_else(|| mismatch(wanted, value))
}

fn mismatch(wanted: &str, value: &Value) -> String {
    let article = if value.is_nil() { "" } else { "a " };
    format!("must return {wanted}, but returned {article}{}", type_of(value))
}

fn check_kind(kind: &Json) -> Result<(), String> {
    match kind.as_str() {
        None | Some("") => Err("must return the whole object, but the result has no kind".to_owned()),
        Some(_) => Ok(()),
    }
}
