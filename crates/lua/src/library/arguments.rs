//! The arguments of a library function, by their position from 1.

use mlua::{BorrowedBytes, Lua, MultiValue, Table, Value};

use crate::{meter, number, value::type_of};

/// Work on a string of this size is worth a look at the clock.
const LONG_TEXT: usize = 16 << 10;

pub(super) struct Arguments<'a> {
    pub(super) lua: &'a Lua,
    /// The function's name.
    pub(super) name: &'static str,
    pub(super) values: MultiValue,
}

impl Arguments<'_> {
    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    /// An argument, unless it is absent or `nil`.
    pub(super) fn get(&self, position: usize) -> Option<&Value> {
        self.values.get(position - 1).filter(|value| !value.is_nil())
    }

    /// A string, or a number as text.
    pub(super) fn text(&self, position: usize) -> mlua::Result<BorrowedBytes> {
        let bytes = match self.get(position) {
            Some(Value::String(text)) => text.as_bytes(),
            other => {
                let double = other.and_then(number::of).ok_or_else(|| self.mismatch(position, "string"))?;
                self.lua.create_string(number::text(double))?.as_bytes()
            }
        };
        if bytes.len() > LONG_TEXT {
            meter::check_limits(self.lua)?;
        }
        Ok(bytes)
    }

    /// A number, less any fraction.
    pub(super) fn integer(&self, position: usize) -> mlua::Result<i64> {
        self.get(position).and_then(number::of).map(number::truncated).ok_or_else(|| self.mismatch(position, "number"))
    }

    pub(super) fn optional_integer(&self, position: usize) -> mlua::Result<Option<i64>> {
        self.get(position).map(|_| self.integer(position)).transpose()
    }

    pub(super) fn table(&self, position: usize) -> mlua::Result<&Table> {
        self.get(position).and_then(Value::as_table).ok_or_else(|| self.mismatch(position, "table"))
    }

    /// The error for an argument that is not of the `wanted` type.
    pub(super) fn mismatch(&self, position: usize, wanted: &str) -> mlua::Error {
        self.bad(position, format!("{wanted} expected, got {}", self.get(position).map_or("nil", type_of)))
    }

    /// An error about one argument, in Lua's usual words.
    pub(super) fn bad(&self, position: usize, problem: impl std::fmt::Display) -> mlua::Error {
        mlua::Error::runtime(format!("bad argument #{position} to '{}' ({problem})", self.name))
    }
}
