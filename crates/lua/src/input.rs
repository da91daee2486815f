//! JSON on its way into a script.
//!
//! A map or a list starts as an empty table that is marked as unread, and is filled when the script first reads it. So
//! the parts of an object that a script never looks at cost nothing, and a caller can tell which parts those are.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    ptr,
};

use mlua::{AppDataRef, IntoLua, LightUserData, Lua, Table, Value};
use serde_json::{Number, Value as Json};
use vitals_core::StatusItem;

use crate::{Argument, number};

// The private keys that `tables.lua` describes. Scripts have no way to make a light userdata.
pub(crate) const TOP: LightUserData = LightUserData(ptr::without_provenance_mut(1));
pub(crate) const KEYS: LightUserData = LightUserData(ptr::without_provenance_mut(2));
pub(crate) const SOURCE: LightUserData = LightUserData(ptr::without_provenance_mut(3));

/// The two metatables of `tables.lua`.
pub(crate) struct Metatables {
    /// For a table that holds its contents.
    pub(crate) ordered: Table,
    /// For a table that is filled when it is first read.
    pub(crate) unread: Table,
}

impl Metatables {
    fn of(lua: &Lua) -> mlua::Result<AppDataRef<'_, Self>> {
        lua.app_data_ref().ok_or_else(|| mlua::Error::runtime("the state is not set up"))
    }
}

/// The JSON behind one call's tables.
#[derive(Default)]
pub(crate) struct Inputs<'a> {
    /// What each unread table stands for. The table keeps its position in this list under [`SOURCE`].
    sources: RefCell<Vec<&'a Json>>,
    /// The maps that the script has looked into, or has returned.
    opened: RefCell<Vec<&'a Json>>,
    /// The integers that the script was given but a double may not hold, by the bits of the double that it saw.
    rounded: RefCell<BTreeMap<u64, BTreeSet<i128>>>,
}

impl<'a> Inputs<'a> {
    /// What the script gets for an argument.
    pub(crate) fn argument(&self, lua: &Lua, argument: Argument<'a>) -> mlua::Result<Value> {
        match argument {
            Argument::Json(value) => self.convert_lazily(lua, value),
            Argument::Items([]) => Ok(Value::Nil),
            Argument::Items(items) => {
                let list = lua.create_table_with_capacity(items.len(), 1)?;
                for item in items {
                    list.raw_push(self.convert_item(lua, item)?)?;
                }
                ordered(lua, list)
            }
        }
    }

    /// Fills an unread table, whose [`SOURCE`] is `position`.
    pub(crate) fn fill(&self, lua: &Lua, table: &Table, position: usize) -> mlua::Result<()> {
        let Some(source) = self.source(position) else { return Ok(()) };
        self.mark_opened(source);
        fill(table, source, |value| self.convert_lazily(lua, value))
    }

    /// The input that a table stands for, if the script has not read that table.
    pub(crate) fn unread(&self, table: &Table) -> Option<&'a Json> {
        self.source(table.raw_get::<Value>(SOURCE).ok()?.as_usize()?)
    }

    /// Notes that the script, or its result, is about to look into this input.
    pub(crate) fn mark_opened(&self, input: &'a Json) {
        if input.is_object() {
            self.opened.borrow_mut().push(input);
        }
    }

    /// Whether this very map was opened. An equal one elsewhere does not count.
    pub(crate) fn has_opened(&self, map: &Json) -> bool {
        self.opened.borrow().iter().any(|opened| ptr::eq(*opened, map))
    }

    /// The integers of the input that became this double, in order.
    pub(crate) fn rounded_to(&self, double: f64) -> Vec<i128> {
        self.rounded.borrow().get(&double.to_bits()).into_iter().flatten().copied().collect()
    }

    fn source(&self, position: usize) -> Option<&'a Json> {
        self.sources.borrow().get(position).copied()
    }

    /// Leaves out the fields that Karmada's JSON leaves out.
    fn convert_item(&self, lua: &Lua, item: &'a StatusItem) -> mlua::Result<Value> {
        let table = lua.create_table_with_capacity(0, 4)?;
        table.raw_set("clusterName", item.cluster_name.as_str())?;
        if let Some(status) = &item.status {
            table.raw_set("status", self.convert_lazily(lua, status)?)?;
        }
        if item.applied {
            table.raw_set("applied", true)?;
        }
        if !item.applied_message.is_empty() {
            table.raw_set("appliedMessage", item.applied_message.as_str())?;
        }
        if let Some(health) = item.health {
            table.raw_set("health", health.name())?;
        }
        for (key, value) in &item.other {
            table.raw_set(key.as_str(), self.convert_lazily(lua, value)?)?;
        }
        ordered(lua, table)
    }

    fn convert_lazily(&self, lua: &Lua, value: &'a Json) -> mlua::Result<Value> {
        // The spare room is for the private keys.
        let table = match value {
            Json::Array(values) => lua.create_table_with_capacity(values.len(), 2)?,
            Json::Object(fields) => lua.create_table_with_capacity(0, fields.len() + 1)?,
            Json::Number(number) => return Ok(Value::Number(self.convert_number(number))),
            Json::Null | Json::Bool(_) | Json::String(_) => return convert(lua, value),
        };
        let mut sources = self.sources.borrow_mut();
        table.raw_set(SOURCE, sources.len())?;
        sources.push(value);
        table.set_metatable(Some(Metatables::of(lua)?.unread.clone()))?;
        Ok(Value::Table(table))
    }

    /// Notes an integer that may lose digits, so that the result can have them back.
    fn convert_number(&self, number: &Number) -> f64 {
        let double = number.as_f64().unwrap_or(f64::NAN);
        if double.abs() >= number::EXACT_LIMIT
            && let Some(integer) = number.as_i128()
        {
            self.rounded.borrow_mut().entry(double.to_bits()).or_default().insert(integer);
        }
        double
    }
}

/// Converts all of a value at once, as for a library function's result.
pub(crate) fn convert(lua: &Lua, value: &Json) -> mlua::Result<Value> {
    match value {
        Json::Null => Ok(Value::Nil),
        Json::Bool(value) => Ok(Value::Boolean(*value)),
        Json::Number(number) => number.as_f64().into_lua(lua),
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(_) | Json::Object(_) => {
            let table = lua.create_table()?;
            fill(&table, value, |value| convert(lua, value))?;
            ordered(lua, table)
        }
    }
}

/// Copies one level of `source` into a table. As in Karmada, nulls vanish, from lists too.
fn fill<'a>(table: &Table, source: &'a Json, convert: impl Fn(&'a Json) -> mlua::Result<Value>) -> mlua::Result<()> {
    match source {
        Json::Array(values) => {
            for (offset, value) in values.iter().filter(|value| !value.is_null()).enumerate() {
                table.raw_set(offset + 1, convert(value)?)?;
            }
            table.raw_set(TOP, values.len())?;
        }
        Json::Object(fields) => {
            for (key, value) in fields {
                match value {
                    // Most fields are strings, and this spares mlua a handle for each.
                    Json::String(text) => table.raw_set(key.as_str(), text.as_str())?,
                    _ => table.raw_set(key.as_str(), convert(value)?)?,
                }
            }
        }
        _ => {}
    }
    Ok(())
}

fn ordered(lua: &Lua, table: Table) -> mlua::Result<Value> {
    table.set_metatable(Some(Metatables::of(lua)?.ordered.clone()))?;
    Ok(Value::Table(table))
}
