//! The `string` library.

use mlua::{IntoLua, IntoLuaMulti, Lua, LuaString, MultiValue, Value};

use super::{
    arguments::Arguments,
    base,
    builder::Library,
    format,
    pattern::{Capture, Match, Pattern, search},
};
use crate::{meter, number, value::decoded};

/// Lua's stack holds no more values than this.
const MAX_RESULTS: usize = 1_000_000;

/// Characters between looks at the clock, when a string changes its case.
const CHECK_INTERVAL: usize = 1 << 16;

pub(super) fn define(library: &Library) -> mlua::Result<()> {
    library.add("byte", byte)?;
    library.add("char", from_bytes)?;
    library.add("find", find)?;
    library.add("format", format::format)?;
    library.add("gsub", substitute)?;
    library.add("len", |arguments| Ok(arguments.text(1)?.len()))?;
    library.add("lower", |arguments| change_case(arguments, lower_case))?;
    library.add("match", first_match)?;
    library.add("rep", repeat)?;
    library.add("reverse", reverse)?;
    library.add("sub", sub)?;
    library.add("upper", |arguments| change_case(arguments, upper_case))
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

/// Karmada takes the lowest byte of each number.
fn from_bytes(arguments: &Arguments) -> mlua::Result<LuaString> {
    let bytes = (1..=arguments.count()).map(|position| Ok(arguments.integer(position)?.to_le_bytes()[0]));
    arguments.lua.create_string(bytes.collect::<mlua::Result<Vec<_>>>()?)
}

fn reverse(arguments: &Arguments) -> mlua::Result<LuaString> {
    let mut bytes = arguments.text(1)?.to_vec();
    bytes.reverse();
    arguments.lua.create_string(bytes)
}

fn lower_case(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

/// Go maps one character to one, so `ß` has no upper case.
fn upper_case(character: char) -> char {
    let mut upper = character.to_uppercase();
    if upper.len() == 1 { upper.next().unwrap_or(character) } else { character }
}

fn change_case(arguments: &Arguments, change: fn(char) -> char) -> mlua::Result<String> {
    let mut changed = String::new();
    for (index, character) in decoded(&arguments.text(1)?).chars().enumerate() {
        if (index + 1).is_multiple_of(CHECK_INTERVAL) {
            meter::check_limits(arguments.lua)?;
        }
        changed.push(change(character));
    }
    Ok(changed)
}

fn repeat(arguments: &Arguments) -> mlua::Result<LuaString> {
    let text = arguments.text(1)?;
    let times = usize::try_from(arguments.integer(2)?).unwrap_or(0);
    meter::check_size(arguments.lua, text.len().saturating_mul(times))?;
    meter::check_limits(arguments.lua)?;
    arguments.lua.create_string(text.repeat(times))
}

fn pattern(arguments: &Arguments) -> mlua::Result<Pattern> {
    Pattern::parse(&arguments.text(2)?).map_err(|problem| arguments.bad(2, problem))
}

/// Captures of `text`, as the values that a script gets.
fn captured(lua: &Lua, text: &[u8], captures: Vec<Capture>) -> mlua::Result<MultiValue> {
    let value = |capture| match capture {
        Capture::Text(span) => lua.create_string(text.get(span).unwrap_or_default()).map(Value::String),
        Capture::Position(position) => position.into_lua(lua),
    };
    captures.into_iter().map(value).collect()
}

fn find(arguments: &Arguments) -> mlua::Result<MultiValue> {
    let lua = arguments.lua;
    let text = arguments.text(1)?;
    let wanted = arguments.text(2)?;
    let from = start_offset(&text, arguments.optional_integer(3)?.unwrap_or(1));
    let is_plain = arguments.get(4).is_some_and(|flag| flag.as_boolean() != Some(false));
    let found = if wanted.is_empty() {
        // Karmada finds an empty pattern at the very start, wherever the search begins.
        Some(Match { whole: 0..0, captures: Vec::new() })
    } else if is_plain {
        find_plain(&text, &wanted, from)
    } else {
        search(lua, &pattern(arguments)?, &text, from)?
    };
    let Some(Match { whole, captures }) = found else { return Value::Nil.into_lua_multi(lua) };
    (whole.start + 1, whole.end, captured(lua, &text, captures)?).into_lua_multi(lua)
}

fn find_plain(text: &[u8], wanted: &[u8], from: usize) -> Option<Match> {
    let start = from + memchr::memmem::find(text.get(from..)?, wanted)?;
    Some(Match { whole: start..start + wanted.len(), captures: Vec::new() })
}

/// When nothing matches, Karmada returns no value at all, not even `nil`.
fn first_match(arguments: &Arguments) -> mlua::Result<MultiValue> {
    let text = arguments.text(1)?;
    let from = start_offset(&text, arguments.optional_integer(3)?.unwrap_or(1));
    match search(arguments.lua, &pattern(arguments)?, &text, from)? {
        Some(found) => captured(arguments.lua, &text, found.values()),
        None => Ok(MultiValue::new()),
    }
}

/// One step of `gmatch`, from the offset in the third argument. It returns the offset for the next step, then the
/// captures. With no offset, it only checks its arguments.
pub(super) fn gmatch_step(arguments: &Arguments) -> mlua::Result<MultiValue> {
    let lua = arguments.lua;
    let text = arguments.text(1)?;
    let pattern = pattern(arguments)?;
    let Some(from) = arguments.get(3).and_then(Value::as_usize) else { return Ok(MultiValue::new()) };
    let Some(found) = search(lua, &pattern, &text, from)? else { return Ok(MultiValue::new()) };
    let next_from = if pattern.is_anchored { None } else { Some(found.next_start()) };
    (next_from, captured(lua, &text, found.values())?).into_lua_multi(lua)
}

/// `gsub`, which returns the new string and the number of matches.
fn substitute(arguments: &Arguments) -> mlua::Result<MultiValue> {
    let lua = arguments.lua;
    let text = arguments.text(1)?;
    let pattern = pattern(arguments)?;
    let limit = arguments.optional_integer(4)?.filter(|limit| *limit >= 0).unwrap_or(i64::MAX);
    let limit = if pattern.is_anchored { limit.min(1) } else { limit };

    let buffer = meter::GsubBuffer::new(lua)?;
    let mut result = Vec::new();
    let mut copied_up_to = 0;
    let mut from = 0;
    let mut count = 0;
    while count < limit
        && let Some(found) = search(lua, &pattern, &text, from)?
    {
        if let Some(replacement) = replacement(arguments, &text, &found)? {
            result.extend_from_slice(text.get(copied_up_to..found.whole.start).unwrap_or_default());
            result.extend(replacement);
            copied_up_to = found.whole.end;
        }
        from = found.next_start();
        count += 1;
        buffer.grow_to(result.len())?;
        meter::check_limits(lua)?;
    }
    result.extend_from_slice(text.get(copied_up_to..).unwrap_or_default());
    (lua.create_string(result)?, count).into_lua_multi(lua)
}

/// What `gsub` puts in place of a match. `None` leaves the match as it is.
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
    let whole = Capture::Text(found.whole.clone());
    let captures = found.values();
    let mut rest = &template[..];
    let mut expanded = Vec::new();
    loop {
        match rest {
            [] => return Ok(expanded),
            [b'%', digit @ b'0'..=b'9', after @ ..] => {
                let capture = if *digit == b'0' { Some(&whole) } else { captures.get(usize::from(digit - b'1')) };
                match capture {
                    Some(Capture::Text(span)) => expanded.extend_from_slice(text.get(span.clone()).unwrap_or_default()),
                    Some(Capture::Position(position)) => expanded.extend(position.to_string().bytes()),
                    None => return Err(arguments.bad(3, "invalid capture index")),
                }
                meter::check_size(arguments.lua, expanded.len())?;
                rest = after;
            }
            [b'%', byte @ b'%', after @ ..] | [byte, after @ ..] => {
                expanded.push(*byte);
                rest = after;
            }
        }
    }
}
