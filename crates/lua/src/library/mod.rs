//! The library functions that are written in Rust. They follow Karmada's where that differs from standard Lua.

mod arguments;
mod base;
mod builder;
mod format;
mod kube;
mod os;
mod pattern;
mod string;

use mlua::{Lua, Table};

use self::builder::Library;
use crate::{meter, number};

/// The libraries by name, with the global functions under `_G`. `environment.lua` adds those that are written in Lua.
pub(crate) fn all(lua: &Lua) -> mlua::Result<Table> {
    let libraries = lua.create_table()?;
    let add = |name: &str, define: fn(&Library) -> mlua::Result<()>| {
        let library = Library::new(lua)?;
        define(&library)?;
        libraries.set(name, library.table)
    };
    add("_G", base::define)?;
    add("kube", kube::define)?;
    add("os", os::define)?;
    add("open_os", os::define_open)?;
    add("string", string::define)?;
    Ok(libraries)
}

/// The functions that only the sandbox's own Lua calls.
pub(crate) fn host(lua: &Lua) -> mlua::Result<Table> {
    let host = Library::new(lua)?;
    host.add("gmatch", string::gmatch_step)?;
    host.table.set("caught", lua.create_function(meter::caught)?)?;
    host.table.set("forget_line", lua.create_function(meter::forget_line)?)?;
    host.table.set("locate", lua.create_function(meter::locate)?)?;
    host.table.set("number_text", lua.create_function(|_, double| Ok(number::text(double)))?)?;
    Ok(host.table)
}
