//! The `os` library, on the call's clock and in UTC.

use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::Offset};
use mlua::{Lua, Table, Value};
use serde_json::json;

use super::{arguments::Arguments, builder::Library};
use crate::{
    input,
    meter::{self, Meter},
    number,
};

pub(super) fn define(library: &Library) -> mlua::Result<()> {
    library.add("date", date)?;
    library.add("time", time)
}

/// What Argo CD's scripts have under `useOpenLibs`, but for files, processes and the environment.
pub(super) fn define_open(library: &Library) -> mlua::Result<()> {
    define(library)?;
    // `os.clock` serves only to time a script, and the call's clock stands still meanwhile.
    library.add("clock", |_| Ok(0))?;
    library.add("difftime", |arguments| Ok(arguments.integer(1)?.saturating_sub(arguments.integer(2)?)))
}

fn now(lua: &Lua) -> mlua::Result<Timestamp> {
    Ok(Meter::of(lua)?.surroundings.clock.read())
}

fn time(arguments: &Arguments) -> mlua::Result<i64> {
    let moment = match arguments.get(1) {
        None => now(arguments.lua)?,
        Some(_) => moment_in(arguments.table(1)?)?.ok_or_else(|| arguments.bad(1, "the date is out of range"))?,
    };
    Ok(moment.as_second())
}

/// The moment that a table's fields name. A field past its range carries into the next, so day 32 of January is in
/// February. The defaults are Karmada's.
fn moment_in(table: &Table) -> mlua::Result<Option<Timestamp>> {
    let field = |name: &str, default: i64| {
        table.get(name).map(|value| i128::from(number::of(&value).map_or(default, number::truncated)))
    };
    let months_since_year_zero = field("year", -1)? * 12 + field("month", -1)? - 1;
    let days = field("day", -1)? - 1;
    let hours = days * 24 + field("hour", 12)?;
    let minutes = hours * 60 + field("min", 0)?;
    let seconds = minutes * 60 + field("sec", 0)?;
    Ok(after_start_of_month(months_since_year_zero, seconds))
}

fn after_start_of_month(months_since_year_zero: i128, seconds: i128) -> Option<Timestamp> {
    let year = months_since_year_zero.div_euclid(12).try_into().ok()?;
    let month = (months_since_year_zero.rem_euclid(12) + 1).try_into().ok()?;
    let start = Offset::UTC.to_timestamp(DateTime::new(year, month, 1, 0, 0, 0, 0).ok()?).ok()?;
    start.checked_add(SignedDuration::from_secs(seconds.try_into().ok()?)).ok()
}

fn date(arguments: &Arguments) -> mlua::Result<Value> {
    let lua = arguments.lua;
    let format = if arguments.get(1).is_some() { arguments.text(1)?.to_vec() } else { b"%c".to_vec() };
    let moment = match arguments.optional_integer(2)? {
        Some(second) => Timestamp::from_second(second).map_err(|_| arguments.bad(2, "the time is out of range"))?,
        None => now(lua)?,
    };
    let at = Offset::UTC.to_datetime(moment);

    // A leading `!` asks for UTC, which is the only zone here.
    let mut format = format.as_slice();
    while let [b'!', rest @ ..] = format {
        format = rest;
    }
    if format.starts_with(b"*t") {
        return date_table(lua, at);
    }
    Ok(Value::String(lua.create_string(date_text(lua, at, format)?)?))
}

/// In Karmada, `yday` is always 0.
fn date_table(lua: &Lua, at: DateTime) -> mlua::Result<Value> {
    let fields = json!({
        "year": at.year(), "month": at.month(), "day": at.day(),
        "hour": at.hour(), "min": at.minute(), "sec": at.second(),
        "wday": at.weekday().to_sunday_one_offset(), "yday": 0, "isdst": false,
    });
    input::convert(lua, &fields)
}

fn date_text(lua: &Lua, at: DateTime, mut format: &[u8]) -> mlua::Result<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        match format {
            [] => return Ok(text),
            [b'%', letter, rest @ ..] => {
                match layout(*letter) {
                    Some(layout) => text.extend(at.strftime(&layout).to_string().bytes()),
                    None => text.extend([b'%', *letter]),
                }
                meter::check_size(lua, text.len())?;
                meter::check_limits(lua)?;
                format = rest;
            }
            [byte, rest @ ..] => {
                text.push(*byte);
                format = rest;
            }
        }
    }
}

/// What Karmada writes for a conversion, in `strftime`'s terms. `%a` and `%x` are as odd there as they look.
fn layout(letter: u8) -> Option<String> {
    Some(match letter {
        b'a' => "mon".to_owned(),
        b'c' => "%d %b %y %H:%M UTC".to_owned(),
        b'x' => "%H/%M/%S".to_owned(),
        b'X' => "%H:%M:%S".to_owned(),
        b'z' => "+0000".to_owned(),
        b'Z' => "UTC".to_owned(),
        _ if b"%AbBdFHImMpPSwyY".contains(&letter) => format!("%{}", char::from(letter)),
        _ => return None,
    })
}
