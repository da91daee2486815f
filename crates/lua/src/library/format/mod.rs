//! `string.format`, which in Karmada is Go's formatter: a wrong or missing argument leaves a marker in the text.

mod directive;
mod go;

use mlua::{Lua, LuaString, Value};

use self::directive::Directive;
use super::{arguments::Arguments, base};
use crate::meter;

pub(super) fn format(arguments: &Arguments) -> mlua::Result<LuaString> {
    let lua = arguments.lua;
    let template = arguments.text(1)?;
    // Karmada drops the arguments beyond its own count of the conversions, which takes `%%` for one.
    let expected = memchr::memchr_iter(b'%', &template).count() - memchr::memmem::find_iter(&template, "%%").count();
    let values = arguments.values.iter().skip(1).take(expected).collect();
    let mut formatter = Formatter { lua, values, next_value: 0, is_reordered: false, text: Vec::new() };

    let mut rest = &template[..];
    while let Some(percent) = memchr::memchr(b'%', rest) {
        formatter.text.extend_from_slice(&rest[..percent]);
        rest = &rest[percent + 1..];
        match Directive::read(&mut rest) {
            None => formatter.text.extend(b"%!(NOVERB)"),
            Some(directive) if directive.verb == '%' => formatter.text.push(b'%'),
            Some(directive) => formatter.convert(directive)?,
        }
        meter::check_size(lua, formatter.text.len())?;
        meter::check_limits(lua)?;
    }
    formatter.text.extend_from_slice(rest);
    formatter.list_unused_values()?;
    lua.create_string(formatter.text)
}

struct Formatter<'a> {
    lua: &'a Lua,
    values: Vec<&'a Value>,
    /// The index of the value for the next directive that names none.
    next_value: usize,
    /// Whether a directive has named its value, as `%[2]s` does. Go then looks for no unused values.
    is_reordered: bool,
    text: Vec<u8>,
}

impl Formatter<'_> {
    fn convert(&mut self, directive: Directive) -> mlua::Result<()> {
        let position = directive.position.unwrap_or(self.next_value + 1);
        if directive.position.is_some() {
            self.is_reordered = true;
        }
        if let Some(value) = position.checked_sub(1).and_then(|index| self.values.get(index)) {
            self.text.extend(directive.apply(self.lua, value)?);
            self.next_value = position;
        } else {
            let problem = if directive.position.is_some() { "BADINDEX" } else { "MISSING" };
            self.text.extend(format!("%!{}({problem})", directive.verb).bytes());
        }
        Ok(())
    }

    fn list_unused_values(&mut self) -> mlua::Result<()> {
        let unused = self.values.get(self.next_value..).unwrap_or_default();
        if unused.is_empty() || self.is_reordered {
            return Ok(());
        }
        for (index, value) in unused.iter().enumerate() {
            let separator = if index == 0 { "%!(EXTRA " } else { ", " };
            self.text.extend(format!("{separator}{}=", go::type_name(value)).bytes());
            self.text.extend(base::display(self.lua, value)?);
            meter::check_size(self.lua, self.text.len())?;
        }
        self.text.push(b')');
        Ok(())
    }
}
