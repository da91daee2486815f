//! Builds a Lua table of functions that are written in Rust.

use mlua::{IntoLuaMulti, Lua, MultiValue, Table};

use super::arguments::Arguments;

/// A library that is being built.
pub(super) struct Library<'a> {
    lua: &'a Lua,
    pub(super) table: Table,
}

impl<'a> Library<'a> {
    pub(super) fn new(lua: &'a Lua) -> mlua::Result<Self> {
        Ok(Self { lua, table: lua.create_table()? })
    }

    /// Adds a function under `name`, which its errors also give.
    pub(super) fn add<R: IntoLuaMulti + 'static>(
        &self,
        name: &'static str,
        body: fn(&Arguments) -> mlua::Result<R>,
    ) -> mlua::Result<()> {
        let function =
            self.lua.create_function(move |lua, values: MultiValue| body(&Arguments { lua, name, values }))?;
        self.table.set(name, function)
    }
}
