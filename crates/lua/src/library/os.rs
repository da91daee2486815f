//! The `os` library, on the call's clock and in UTC.

use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::Offset};
use mlua::{IntoLua, Value};
use serde_json::json;

use super::{Arguments, Library};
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
    // It counts from no fixed moment, so it serves only to time a script, during which the clock stands still.
    library.add("clock", |_| Ok(0))?;
    library.add("difftime", |arguments| Ok(arguments.integer(1)?.saturating_sub(arguments.integer(2)?)))
}

/// A field past its range carries into the next, so day 32 of January is in February.
fn time(arguments: &Arguments) -> mlua::Result<i64> {
    if arguments.get(1).is_none() {
        return Ok(Meter::of(arguments.lua)?.surroundings.clock.read().as_second());
    }
    let table = arguments.table(1)?;
    let field = |name: &str, default: i64| {
        table.get(name).map(|value| i128::from(number::of(&value).map_or(default, number::truncated)))
    };
    let months = field("year", -1)? * 12 + field("month", -1)? - 1;
    let seconds = (((field("day", -1)? - 1) * 24 + field("hour", 12)?) * 60 + field("min", 0)?) * 60 + field("sec", 0)?;
    let moment = || {
        let (year, month) = (months.div_euclid(12).try_into().ok()?, (months.rem_euclid(12) + 1).try_into().ok()?);
        let first = Offset::UTC.to_timestamp(DateTime::new(year, month, 1, 0, 0, 0, 0).ok()?).ok()?;
        first.checked_add(SignedDuration::from_secs(seconds.try_into().ok()?)).ok()
    };
    moment().map(Timestamp::as_second).ok_or_else(|| arguments.bad(1, "the date is out of range"))
}

fn date(arguments: &Arguments) -> mlua::Result<Value> {
    let format = if arguments.get(1).is_some() { arguments.text(1)?.to_vec() } else { b"%c".to_vec() };
    let moment = match arguments.optional_integer(2)? {
        Some(second) => Timestamp::from_second(second).map_err(|_| arguments.bad(2, "the time is out of range"))?,
        None => Meter::of(arguments.lua)?.surroundings.clock.read(),
    };
    let at = Offset::UTC.to_datetime(moment);
    let mut rest = format.as_slice();
    while let [b'!', after @ ..] = rest {
        rest = after;
    }
    if rest.starts_with(b"*t") {
        let fields = json!({
            "year": at.year(), "month": at.month(), "day": at.day(),
            "hour": at.hour(), "min": at.minute(), "sec": at.second(),
            "wday": at.weekday().to_sunday_one_offset(), "yday": 0, "isdst": false,
        });
        return input::whole(arguments.lua, &fields);
    }
    let mut text = Vec::new();
    loop {
        rest = match rest {
            [] => return arguments.lua.create_string(text)?.into_lua(arguments.lua),
            [b'%', letter, after @ ..] => {
                match layout(*letter) {
                    Some(layout) => text.extend(at.strftime(&layout).to_string().bytes()),
                    None => text.extend([b'%', *letter]),
                }
                meter::check_size(arguments.lua, text.len())?;
                meter::check_time(arguments.lua)?;
                after
            }
            [byte, after @ ..] => {
                text.push(*byte);
                after
            }
        };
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
