//! The `string` library.

use mlua::{IntoLua, IntoLuaMulti, Lua, LuaString, MultiValue, Value};

use super::{
    Arguments, Library, base, format,
    pattern::{Capture, Match, Pattern},
};
use crate::{meter, number, value::decoded};

/// Lua's stack holds no more values than this.
const MAX_RESULTS: usize = 1_000_000;

pub(super) fn define(library: &Library) -> mlua::Result<()> {
    library.add("byte", byte)?;
    library.add("char", from_bytes)?;
    library.add("find", find)?;
    library.add("format", format::format)?;
    library.add("gsub", substitute)?;
    library.add("len", |arguments| Ok(arguments.text(1)?.len()))?;
    library.add("lower", |arguments| change_case(arguments, |c| c.to_lowercase().next()))?;
    library.add("match", first_match)?;
    library.add("rep", repeat)?;
    library.add("reverse", |arguments| {
        arguments.lua.create_string(arguments.text(1)?.iter().rev().copied().collect::<Vec<_>>())
    })?;
    library.add("sub", sub)?;
    library.add("upper", |arguments| {
        change_case(arguments, |c| c.to_uppercase().next().filter(|_| c.to_uppercase().len() == 1))
    })
}

/// The offset after the byte at a position, which counts from the end if it is negative.
fn end_offset(text: &[u8], position: i64) -> usize {
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    if position < 0 { (text.len() + 1).saturating_sub(distance) } else { distance }
}

/// The offset of the byte at a position.
fn start_offset(text: &[u8], position: i64) -> usize {
    end_offset(text, position).saturating_sub(1)
}

fn slice(text: &[u8], first: i64, last: i64) -> &[u8] {
    text.get(start_offset(text, first)..end_offset(text, last).min(text.len())).unwrap_or_default()
}

fn sub(arguments: &Arguments) -> mlua::Result<LuaString> {
    let text = arguments.text(1)?;
    arguments.lua.create_string(slice(&text, arguments.integer(2)?, arguments.optional_integer(3)?.unwrap_or(-1)))
}

/// With no position at all, Karmada gives every byte.
fn byte(arguments: &Arguments) -> mlua::Result<MultiValue> {
    let text = arguments.text(1)?;
    let first = arguments.optional_integer(2)?.unwrap_or(1);
    let last = if arguments.count() == 2 { first } else { arguments.optional_integer(3)?.unwrap_or(-1) };
    let bytes = if first == 0 { &[] } else { slice(&text, first, last) };
    if bytes.len() > MAX_RESULTS {
        return Err(arguments.bad(1, "too many bytes to return"));
    }
    Ok(bytes.iter().map(|byte| Value::Integer((*byte).into())).collect())
}

fn from_bytes(arguments: &Arguments) -> mlua::Result<LuaString> {
    let bytes = (1..=arguments.count()).map(|position| Ok(arguments.integer(position)?.to_le_bytes()[0]));
    arguments.lua.create_string(bytes.collect::<mlua::Result<Vec<_>>>()?)
}

/// Go maps one character to one, so `ß` has no upper case.
fn change_case(arguments: &Arguments, change: fn(char) -> Option<char>) -> mlua::Result<String> {
    let mut changed = String::new();
    for (index, character) in decoded(&arguments.text(1)?).chars().enumerate() {
        if index % 0x1_0000 == 0xffff {
            meter::check_time(arguments.lua)?;
        }
        changed.push(change(character).unwrap_or(character));
    }
    Ok(changed)
}

fn repeat(arguments: &Arguments) -> mlua::Result<LuaString> {
    let text = arguments.text(1)?;
    let times = usize::try_from(arguments.integer(2)?).unwrap_or(0);
    meter::check_size(arguments.lua, text.len().saturating_mul(times))?;
    meter::check_time(arguments.lua)?;
    arguments.lua.create_string(text.repeat(times))
}

fn pattern(arguments: &Arguments) -> mlua::Result<Pattern> {
    Pattern::parse(&arguments.text(2)?).map_err(|problem| arguments.bad(2, problem))
}

fn captured(lua: &Lua, text: &[u8], captures: Vec<Capture>) -> mlua::Result<MultiValue> {
    let value = |capture| match capture {
        Capture::Text(span) => lua.create_string(text.get(span).unwrap_or_default()).map(Value::String),
        Capture::Position(position) => position.into_lua(lua),
    };
    captures.into_iter().map(value).collect()
}

fn find(arguments: &Arguments) -> mlua::Result<MultiValue> {
    let (lua, text, wanted) = (arguments.lua, arguments.text(1)?, arguments.text(2)?);
    let from = start_offset(&text, arguments.optional_integer(3)?.unwrap_or(1));
    let found = if wanted.is_empty() {
        Some(Match { whole: 0..0, captures: Vec::new() })
    } else if arguments.get(4).is_some_and(|plain| plain.as_boolean() != Some(false)) {
        let offset = text.get(from..).and_then(|rest| memchr::memmem::find(rest, &wanted));
        offset.map(|offset| Match { whole: from + offset..from + offset + wanted.len(), captures: Vec::new() })
    } else {
        pattern(arguments)?.find(lua, &text, from)?
    };
    match found {
        Some(Match { whole, captures }) => {
            (whole.start + 1, whole.end, captured(lua, &text, captures)?).into_lua_multi(lua)
        }
        None => Value::Nil.into_lua_multi(lua),
    }
}

/// Karmada returns no value at all, not `nil`, when nothing matches.
fn first_match(arguments: &Arguments) -> mlua::Result<MultiValue> {
    let text = arguments.text(1)?;
    let from = start_offset(&text, arguments.optional_integer(3)?.unwrap_or(1));
    let found = pattern(arguments)?.find(arguments.lua, &text, from)?;
    captured(arguments.lua, &text, found.map(|found| found.values()).unwrap_or_default())
}

/// One step of `gmatch`: the offset for the next step, then the captures. With no offset it only checks its arguments.
pub(super) fn match_from(arguments: &Arguments) -> mlua::Result<MultiValue> {
    let (lua, text, pattern) = (arguments.lua, arguments.text(1)?, pattern(arguments)?);
    let from = arguments.get(3).and_then(Value::as_usize);
    let Some(found) = from.map(|from| pattern.find(lua, &text, from)).transpose()?.flatten() else {
        return Ok(MultiValue::new());
    };
    let following = (!pattern.is_anchored()).then(|| found.following());
    (following, captured(lua, &text, found.values())?).into_lua_multi(lua)
}

fn substitute(arguments: &Arguments) -> mlua::Result<(LuaString, i64)> {
    let (lua, text, pattern) = (arguments.lua, arguments.text(1)?, pattern(arguments)?);
    let limit = arguments.optional_integer(4)?.filter(|limit| *limit >= 0).unwrap_or(i64::MAX);
    let limit = if pattern.is_anchored() { limit.min(1) } else { limit };
    let (mut result, mut copied, mut from, mut count) = (Vec::new(), 0, 0, 0);
    let held = meter::GsubBuffer::new(lua)?;
    while count < limit
        && let Some(found) = pattern.find(lua, &text, from)?
    {
        if let Some(replacement) = replacement(arguments, &text, &found)? {
            result.extend_from_slice(text.get(copied..found.whole.start).unwrap_or_default());
            result.extend(replacement);
            copied = found.whole.end;
        }
        (from, count) = (found.following(), count + 1);
        held.grow_to(result.len())?;
        meter::check_time(lua)?;
    }
    result.extend_from_slice(text.get(copied..).unwrap_or_default());
    Ok((lua.create_string(result)?, count))
}

/// What replaces a match; `None` leaves it.
fn replacement(arguments: &Arguments, text: &[u8], found: &Match) -> mlua::Result<Option<Vec<u8>>> {
    let values = || captured(arguments.lua, text, found.values());
    let value = match arguments.get(3) {
        Some(Value::Table(table)) => table.get(values()?.pop_front())?,
        Some(Value::Function(function)) => function.call(values()?)?,
        _ => return expand(arguments, text, found).map(Some),
    };
    match value {
        Value::Nil | Value::Boolean(false) => Ok(None),
        _ if value.is_string() || number::of(&value).is_some() => base::display(arguments.lua, &value).map(Some),
        _ => Ok(Some(Vec::new())),
    }
}

/// The replacement string, with `%0` to `%9` filled in.
fn expand(arguments: &Arguments, text: &[u8], found: &Match) -> mlua::Result<Vec<u8>> {
    let template = arguments.text(3)?;
    let (mut rest, mut expanded, values) = (&template[..], Vec::new(), found.values());
    loop {
        rest = match rest {
            [] => return Ok(expanded),
            [b'%', digit @ b'0'..=b'9', after @ ..] => {
                let whole = Capture::Text(found.whole.clone());
                match usize::from(digit - b'0').checked_sub(1).map_or(Some(&whole), |index| values.get(index)) {
                    Some(Capture::Text(span)) => expanded.extend_from_slice(text.get(span.clone()).unwrap_or_default()),
                    Some(Capture::Position(position)) => expanded.extend(position.to_string().bytes()),
                    None => return Err(arguments.bad(3, "invalid capture index")),
                }
                meter::check_size(arguments.lua, expanded.len())?;
                after
            }
            [b'%', byte @ b'%', after @ ..] | [byte, after @ ..] => {
                expanded.push(*byte);
                after
            }
        };
    }
}
