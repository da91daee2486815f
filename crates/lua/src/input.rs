//! JSON on its way into a script. A table is filled when the script first reads it, so the parts of an object that it
//! never looks at cost nothing.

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
    pub(crate) ordered: Table,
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
    sources: RefCell<Vec<&'a Json>>,
    /// The maps that the script has looked into, or has returned.
    opened: RefCell<Vec<&'a Json>>,
    /// The integers that the script was given but a double may not hold, by the bits of the double that it saw.
    rounded: RefCell<BTreeMap<u64, BTreeSet<i128>>>,
}

impl<'a> Inputs<'a> {
    /// Notes that the script, or its result, is about to look into this input.
    pub(crate) fn mark_opened(&self, input: &'a Json) {
        if input.is_object() {
            self.opened.borrow_mut().push(input);
        }
    }

    pub(crate) fn has_opened(&self, map: &Json) -> bool {
        self.opened.borrow().iter().any(|opened| ptr::eq(*opened, map))
    }

    pub(crate) fn argument(&self, lua: &Lua, argument: Argument<'a>) -> mlua::Result<Value> {
        match argument {
            Argument::Json(value) => self.convert(lua, value),
            Argument::Items([]) => Ok(Value::Nil),
            Argument::Items(items) => {
                let list = lua.create_table_with_capacity(items.len(), 1)?;
                for item in items {
                    list.raw_push(self.item(lua, item)?)?;
                }
                ordered(lua, list)
            }
        }
    }

    /// Fills an unread table from the input with this number.
    pub(crate) fn fill(&self, lua: &Lua, table: &Table, source: usize) -> mlua::Result<()> {
        let Some(source) = self.sources.borrow().get(source).copied() else { return Ok(()) };
        self.mark_opened(source);
        fill(table, source, |value| self.convert(lua, value))
    }

    /// The input that a table stands for, if the script has not read it.
    pub(crate) fn unread(&self, table: &Table) -> Option<&'a Json> {
        let source = table.raw_get::<Value>(SOURCE).ok()?.as_usize()?;
        self.sources.borrow().get(source).copied()
    }

    /// The integers of the input that became this double.
    pub(crate) fn rounded_to(&self, double: f64) -> Vec<i128> {
        self.rounded.borrow().get(&double.to_bits()).into_iter().flatten().copied().collect()
    }

    fn item(&self, lua: &Lua, item: &'a StatusItem) -> mlua::Result<Value> {
        let table = lua.create_table_with_capacity(0, 4)?;
        table.raw_set("clusterName", item.cluster_name.as_str())?;
        if let Some(status) = &item.status {
            table.raw_set("status", self.convert(lua, status)?)?;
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
            table.raw_set(key.as_str(), self.convert(lua, value)?)?;
        }
        ordered(lua, table)
    }

    fn convert(&self, lua: &Lua, value: &'a Json) -> mlua::Result<Value> {
        let table = match value {
            Json::Array(values) => lua.create_table_with_capacity(values.len(), 2)?,
            Json::Object(fields) => lua.create_table_with_capacity(0, fields.len() + 1)?,
            Json::Number(number) => return Ok(Value::Number(self.double(number))),
            _ => return whole(lua, value),
        };
        let mut sources = self.sources.borrow_mut();
        table.raw_set(SOURCE, sources.len())?;
        sources.push(value);
        table.set_metatable(Some(Metatables::of(lua)?.unread.clone()))?;
        Ok(Value::Table(table))
    }

    fn double(&self, number: &Number) -> f64 {
        let double = number.as_f64().unwrap_or(f64::NAN);
        if double.abs() >= number::EXACT_LIMIT
            && let Some(integer) = number.as_i128()
        {
            self.rounded.borrow_mut().entry(double.to_bits()).or_default().insert(integer);
        }
        double
    }
}

/// Converts all of a value at once, for a library function's result.
pub(crate) fn whole(lua: &Lua, value: &Json) -> mlua::Result<Value> {
    match value {
        Json::Null => Ok(Value::Nil),
        Json::Bool(value) => Ok(Value::Boolean(*value)),
        Json::Number(number) => number.as_f64().into_lua(lua),
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(_) | Json::Object(_) => {
            let table = lua.create_table()?;
            fill(&table, value, |value| whole(lua, value))?;
            ordered(lua, table)
        }
    }
}

/// Nulls vanish, from lists too.
fn fill<'a>(table: &Table, source: &'a Json, convert: impl Fn(&'a Json) -> mlua::Result<Value>) -> mlua::Result<()> {
    match source {
        Json::Array(values) => {
            for (value, index) in values.iter().filter(|value| !value.is_null()).zip(1_usize..) {
                table.raw_set(index, convert(value)?)?;
            }
            table.raw_set(TOP, values.len())
        }
        Json::Object(fields) => fields.iter().try_for_each(|(key, value)| match value {
            Json::String(text) => table.raw_set(key.as_str(), text.as_str()),
            _ => table.raw_set(key.as_str(), convert(value)?),
        }),
        _ => Ok(()),
    }
}

fn ordered(lua: &Lua, table: Table) -> mlua::Result<Value> {
    table.set_metatable(Some(Metatables::of(lua)?.ordered.clone()))?;
    Ok(Value::Table(table))
}
