//! `tostring`, `tonumber` and `print`.

use mlua::{Lua, Value};
use vitals_core::text::shortened;

use super::{Arguments, Library};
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
    library.add("tostring", |arguments| match arguments.get(1) {
        Some(Value::String(text)) => Ok(text.clone()),
        other => arguments.lua.create_string(display(arguments.lua, other.unwrap_or(&Value::Nil))?),
    })
}

/// What `tostring` makes of a value.
pub(super) fn display(lua: &Lua, value: &Value) -> mlua::Result<Vec<u8>> {
    Ok(match (value, number::of(value)) {
        (_, Some(double)) => number::text(double).into(),
        (Value::String(text), _) => text.as_bytes().to_vec(),
        (Value::Nil, _) => "nil".into(),
        (Value::Boolean(value), _) => value.to_string().into(),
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
        if line.len() <= room {
            line.extend((index > 0).then_some(b'\t'));
            line.extend(display(arguments.lua, value)?.into_iter().take(room + 1));
        }
    }
    let mut meter = Meter::of(arguments.lua)?;
    meter.printed_bytes += line.len() + 1;
    meter.surroundings.printed.push(shortened(&decoded(&line), room).into_owned());
    if meter.printed_bytes > PRINT_LIMIT {
        meter.surroundings.printed.push(format!("(nothing is printed after the first {} KiB)", PRINT_LIMIT >> 10));
    }
    Ok(())
}
