//! What a script's function returned, read as the type that its operation needs.

use mlua::{Lua, Table, Value};
use serde_json::Value as Json;

use super::{
    input::Inputs,
    number,
    output::{Empties, Encoder},
    type_of,
};
use crate::Limits;

const ROOT: &str = "result";

pub(crate) struct Returned<'a> {
    encoder: Encoder<'a>,
    inputs: &'a Inputs<'a>,
    value: Value,
    second: Value,
}

impl<'a> Returned<'a> {
    pub(super) fn new(lua: &'a Lua, inputs: &'a Inputs<'a>, limits: Limits, value: Value, second: Value) -> Self {
        Self { encoder: Encoder::new(lua, Some(inputs), limits), inputs, value, second }
    }

    /// Moves on to the second value.
    pub(crate) fn second(&mut self) -> &mut Self {
        self.value = std::mem::take(&mut self.second);
        self
    }

    /// Whether this is a map of the arguments that neither the script nor the result so far has looked into.
    pub(crate) fn ignores(&self, part: &Json) -> bool {
        part.is_object() && !self.inputs.has_opened(part)
    }

    pub(crate) fn boolean(&self) -> Result<bool, String> {
        self.value.as_boolean().ok_or_else(|| self.mismatch("true or false"))
    }

    /// A number, without its fraction.
    pub(crate) fn count(&self) -> Result<i32, String> {
        let count = number::of(&self.value).ok_or_else(|| self.mismatch("a number"))?;
        i32::try_from(number::truncated(count)).map_err(|_| format!("{} is not a replica count", number::text(count)))
    }

    pub(crate) fn table(&mut self) -> Result<Json, String> {
        let table = self.expect_table("a table")?;
        self.encoder.root(&table, None).map_err(|fault| fault.about(ROOT))
    }

    pub(crate) fn table_or_nil(&mut self) -> Result<Option<Json>, String> {
        if self.value.is_nil() { Ok(None) } else { self.table().map(Some) }
    }

    /// A table or nothing, which keeps an empty table where `shape` has one.
    pub(crate) fn shaped_or_nil(&mut self, shape: &Json) -> Result<Option<Json>, String> {
        if self.value.is_nil() {
            return Ok(None);
        }
        let table = self.expect_table("a table")?;
        self.encoder.root(&table, Some(&Empties::of(&[shape]))).map(Some).map_err(|fault| fault.about(ROOT))
    }

    /// A whole object, which keeps an empty table where one of `originals` has one.
    pub(crate) fn object(&mut self, originals: &[&Json]) -> Result<Json, String> {
        let table = self.expect_table("the object")?;
        let object = self.encoder.root(&table, Some(&Empties::of(originals))).map_err(|fault| fault.about(ROOT))?;
        check_kind(&object["kind"]).map(|()| object)
    }

    /// The status of a whole object.
    pub(crate) fn status(&mut self) -> Result<Json, String> {
        let table = self.expect_table("the object")?;
        let mut field = |key| self.encoder.field(&table, key).map_err(|fault| fault.about(ROOT));
        check_kind(&field("kind")?)?;
        field("status")
    }

    fn expect_table(&self, wanted: &str) -> Result<Table, String> {
        self.value.as_table().cloned().ok_or_else(|| self.mismatch(wanted))
    }

    fn mismatch(&self, wanted: &str) -> String {
        let article = if self.value.is_nil() { "" } else { "a " };
        format!("must return {wanted}, but returned {article}{}", type_of(&self.value))
    }
}

fn check_kind(kind: &Json) -> Result<(), String> {
    match kind.as_str() {
        None | Some("") => Err("must return the whole object, but the result has no kind".to_owned()),
        Some(_) => Ok(()),
    }
}
