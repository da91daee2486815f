//! `tostring`, `tonumber` and `print`.

use mlua::{Lua, LuaString, Value};
use vitals_core::text::shortened;

use super::{arguments::Arguments, builder::Library};
use crate::{
    meter::Meter,
    number,
    value::{decoded, type_of},
};

/// The bytes of printed lines that one call keeps.
const PRINT_LIMIT: usize = 64 << 10;

pub(super) fn define(library: &Library) -> mlua::Result<()> {
    library.add("print", print)?;
    library.add("tonumber", tonumber)?;
    library.add("tostring", tostring)
}

fn tostring(arguments: &Arguments) -> mlua::Result<LuaString> {
    match arguments.get(1).unwrap_or(&Value::Nil) {
        Value::String(text) => Ok(text.clone()),
        other => arguments.lua.create_string(display(arguments.lua, other)?),
    }
}

/// What `tostring` makes of a value.
pub(super) fn display(lua: &Lua, value: &Value) -> mlua::Result<Vec<u8>> {
    if let Some(double) = number::of(value) {
        return Ok(number::text(double).into());
    }
    Ok(match value {
        Value::String(text) => text.as_bytes().to_vec(),
        Value::Nil => "nil".into(),
        Value::Boolean(truth) => truth.to_string().into(),
        _ => format!("{}: {:#010x}", type_of(value), Meter::of(lua)?.serial_number(value)).into(),
    })
}

fn tonumber(arguments: &Arguments) -> mlua::Result<Option<f64>> {
    let base = arguments.optional_integer(2)?;
    Ok(match arguments.get(1) {
        Some(Value::String(_)) => str::from_utf8(&arguments.text(1)?).ok().and_then(|text| number::parse(text, base)),
        other => other.and_then(number::of),
    })
}

fn print(arguments: &Arguments) -> mlua::Result<()> {
    let Some(room) = PRINT_LIMIT.checked_sub(Meter::of(arguments.lua)?.printed_bytes) else { return Ok(()) };
    let mut line = Vec::new();
    for (index, value) in arguments.values.iter().enumerate() {
        if line.len() > room {
            break;
        }
        if index > 0 {
            line.push(b'\t');
        }
        // One byte more than there is room for shows that the line must be cut.
        line.extend(display(arguments.lua, value)?.into_iter().take(room + 1));
    }
    let mut meter = Meter::of(arguments.lua)?;
    meter.printed_bytes += line.len() + 1;
    meter.surroundings.printed.push(shortened(&decoded(&line), room).into_owned());
    if meter.printed_bytes > PRINT_LIMIT {
        meter.surroundings.printed.push(format!("(nothing is printed after the first {} KiB)", PRINT_LIMIT >> 10));
    }
    Ok(())
}
