//! The library functions that are written in Rust. They follow Karmada's where that differs from standard Lua.

mod arguments;
mod base;
mod format;
mod kube;
mod os;
mod pattern;
mod string;

use mlua::{IntoLuaMulti, Lua, MultiValue, Table};

use self::arguments::Arguments;
use crate::{meter, number};

/// The libraries by name, with the global functions under `_G`.
pub(crate) fn all(lua: &Lua) -> mlua::Result<Table> {
    let libraries = lua.create_table()?;
    let named = |name: &str| {
        let table = lua.create_table()?;
        libraries.set(name, &table).map(|()| Library { lua, table })
    };
    base::define(&named("_G")?)?;
    kube::define(&named("kube")?)?;
    os::define(&named("os")?)?;
    os::define_open(&named("open_os")?)?;
    string::define(&named("string")?)?;
    Ok(libraries)
}

/// The functions that only the sandbox's own Lua calls.
pub(crate) fn host(lua: &Lua) -> mlua::Result<Table> {
    let host = Library { lua, table: lua.create_table()? };
    host.table.set("caught", lua.create_function(meter::caught)?)?;
    host.table.set("forget_line", lua.create_function(meter::forget_line)?)?;
    host.table.set("locate", lua.create_function(meter::locate)?)?;
    host.table.set("number_text", lua.create_function(|_, double| Ok(number::text(double)))?)?;
    host.table.set("match_from", host.function("gmatch", string::match_from)?)?;
    Ok(host.table)
}

struct Library<'a> {
    lua: &'a Lua,
    table: Table,
}

impl Library<'_> {
    fn add<R: IntoLuaMulti + 'static>(
        &self,
        name: &'static str,
        body: fn(&Arguments) -> mlua::Result<R>,
    ) -> mlua::Result<()> {
        self.table.set(name, self.function(name, body)?)
    }

    fn function<R: IntoLuaMulti + 'static>(
        &self,
        name: &'static str,
        body: fn(&Arguments) -> mlua::Result<R>,
    ) -> mlua::Result<mlua::Function> {
        self.lua.create_function(move |lua, values: MultiValue| body(&Arguments { lua, name, values }))
    }
}
