//! `string.format`, which in Karmada is Go's formatter: a wrong or missing argument leaves a marker in the text.

use std::fmt::Write;

use mlua::{Lua, LuaString, Value};

use super::{Arguments, base};
use crate::{limits::byte_count, meter, number, value::decoded};

/// Go refuses a width or a precision above this.
const MAX_WIDTH: usize = 1_000_000;
/// Escaping a string multiplies its size, in one step that the limits cannot interrupt.
const MAX_ESCAPED: usize = 2 << 20;
/// A double has no digit beyond this many decimals.
const MAX_DECIMALS: usize = 1100;

pub(super) fn format(arguments: &Arguments) -> mlua::Result<LuaString> {
    let (lua, template) = (arguments.lua, arguments.text(1)?);
    // Karmada drops the arguments beyond its own count of the conversions, which takes `%%` for one.
    let expected = memchr::memchr_iter(b'%', &template).count() - memchr::memmem::find_iter(&template, "%%").count();
    let values: Vec<_> = arguments.values.iter().skip(1).take(expected).collect();
    let (mut next, mut reordered) = (0, false);
    let (mut rest, mut text) = (&template[..], Vec::new());
    while let Some((literal, after)) = memchr::memchr(b'%', rest).and_then(|at| rest.get(..at).zip(rest.get(at + 1..)))
    {
        text.extend_from_slice(literal);
        rest = after;
        match Directive::read(&mut rest) {
            None => text.extend(b"%!(NOVERB)"),
            Some(Directive { verb: '%', .. }) => text.push(b'%'),
            Some(directive) => {
                let index = directive.argument.map_or(Some(next), |position| position.checked_sub(1));
                reordered |= directive.argument.is_some();
                if let Some((index, value)) = index.and_then(|index| Some((index, values.get(index)?))) {
                    text.extend(directive.apply(lua, value)?);
                    next = index + 1;
                } else {
                    let fault = if directive.argument.is_some() { "BADINDEX" } else { "MISSING" };
                    text.extend(format!("%!{}({fault})", directive.verb).bytes());
                }
            }
        }
        meter::check_size(lua, text.len())?;
        meter::check_time(lua)?;
    }
    text.extend_from_slice(rest);
    let mut extra = false;
    for value in values.into_iter().skip(next).filter(|_| !reordered) {
        text.extend(if extra { &b", "[..] } else { b"%!(EXTRA " });
        text.extend([go_type(value).as_bytes(), b"=", &base::display(lua, value)?].concat());
        meter::check_size(lua, text.len())?;
        extra = true;
    }
    text.extend(extra.then_some(b')'));
    lua.create_string(text)
}

fn go_type(value: &Value) -> &'static str {
    match value {
        Value::Nil => "*lua.LNilType",
        Value::Boolean(_) => "lua.LBool",
        Value::Integer(_) | Value::Number(_) => "lua.LNumber",
        Value::String(_) => "lua.LString",
        Value::Table(_) => "*lua.LTable",
        _ => "*lua.LFunction",
    }
}

/// One `%` conversion.
#[derive(Clone, Copy)]
struct Directive<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    /// The position in `%[2]s`.
    argument: Option<usize>,
    verb: char,
}

impl<'a> Directive<'a> {
    /// Reads from just after the `%`.
    fn read(rest: &mut &'a [u8]) -> Option<Self> {
        let flags = take_while(rest, |byte| b"+-# 0".contains(byte));
        let width = read_count(rest)?;
        let precision = if take_while(rest, |byte| *byte == b'.').is_empty() { None } else { Some(read_count(rest)?) };
        let argument = if take_while(rest, |byte| *byte == b'[').is_empty() { None } else { Some(read_count(rest)?) };
        take_while(rest, |byte| *byte == b']' && argument.is_some());
        let verb = decoded(rest.get(..4).unwrap_or(rest)).chars().next()?;
        *rest = rest.get(if verb == char::REPLACEMENT_CHARACTER { 1 } else { verb.len_utf8() }..)?;
        Some(Self { flags, width, precision, argument, verb })
    }

    fn has(self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn with(self, verb: char) -> Self {
        Self { verb, ..self }
    }

    fn apply(self, lua: &Lua, value: &Value) -> mlua::Result<Vec<u8>> {
        let text = base::display(lua, value)?;
        if text.len() > MAX_ESCAPED && matches!(self.verb, 'q' | 'x' | 'X') {
            return Err(mlua::Error::runtime(format!("%{} takes at most {}", self.verb, byte_count(MAX_ESCAPED))));
        }
        Ok(match (self.verb, value, number::of(value)) {
            ('T', ..) => self.with('s').string(go_type(value).as_bytes()),
            ('s' | 'q', ..) | ('v' | 'x' | 'X', _, None) => self.string(&text),
            ('b' | 'c' | 'd' | 'o' | 'x' | 'X' | 'U', _, Some(double)) => self.integer(number::truncated(double)),
            ('i', _, Some(double)) => self.with('d').integer(number::truncated(double)),
            ('e' | 'E' | 'f' | 'F' | 'g' | 'G', _, Some(double)) => self.float(double),
            ('v', _, Some(double)) => {
                let plain = Self { flags: self.flags.strip_prefix(b"+").unwrap_or(self.flags), ..self };
                number::as_integer(double).map_or_else(|| plain.with('g').float(double), |whole| plain.integer(whole))
            }
            (_, _, Some(double)) => self.marker(number::as_integer(double).map_or("float64", |_| "int64"), &text),
            // Karmada has this test the wrong way round: a numeral is written as it is, and other text as 0.
            ('d' | 'i', Value::String(_), _) if is_numeral(&text) => self.with('s').string(&text),
            ('d' | 'i', Value::String(_), _) => self.with('d').integer(0),
            (_, Value::String(_), _) => self.marker("string", &text),
            ('t', Value::Boolean(_), _) => self.padded(&text),
            (_, Value::Nil, _) => b"&{}".to_vec(),
            _ => self.marker(go_type(value), &text),
        })
    }

    fn marker(self, go_type: &str, text: &[u8]) -> Vec<u8> {
        let text = if go_type == "string" { self.with('s').string(text) } else { self.padded(text) };
        [format!("%!{}({go_type}=", self.verb).as_bytes(), &text, b")"].concat()
    }

    fn string(self, text: &[u8]) -> Vec<u8> {
        let limit = self.precision.unwrap_or(usize::MAX);
        if matches!(self.verb, 'x' | 'X') {
            let digits = hex::encode(text.get(..limit).unwrap_or(text));
            return self.padded(self.cased(digits).as_bytes());
        }
        let kept =
            self.precision.map_or(text, |_| text.get(..character_widths(text).take(limit).sum()).unwrap_or(text));
        if self.verb == 'q' { self.padded(quoted(kept).as_bytes()) } else { self.padded(kept) }
    }

    fn integer(self, value: i64) -> Vec<u8> {
        let magnitude = value.unsigned_abs();
        let (digits, prefix) = match self.verb {
            'c' => {
                let character = u32::try_from(value).ok().and_then(char::from_u32);
                return self.padded(character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string().as_bytes());
            }
            'U' => return self.padded(format!("U+{value:04X}").as_bytes()),
            'b' => (format!("{magnitude:b}"), "0b"),
            'o' => (format!("{magnitude:o}"), if value == 0 { "" } else { "0" }),
            'x' | 'X' => (format!("{magnitude:x}"), "0x"),
            _ => (magnitude.to_string(), ""),
        };
        let sign = self.sign(value < 0);
        let places = self.precision.unwrap_or_else(|| self.zero_filled().saturating_sub(sign.len()));
        let zeros = "0".repeat(places.saturating_sub(digits.len()));
        let text = match (self.precision, value) {
            (Some(0), 0) => String::new(),
            _ => [sign, if self.has(b'#') { prefix } else { "" }, &zeros, &digits].concat(),
        };
        self.padded_with(b' ', self.cased(text).as_bytes())
    }

    fn float(self, value: f64) -> Vec<u8> {
        if let Some(name) = number::special(value) {
            return self.padded_with(b' ', name.as_bytes());
        }
        let precision = self.precision.map(|precision| precision.min(MAX_DECIMALS));
        let (magnitude, decimals) = (value.abs(), precision.unwrap_or(6));
        let digits = match self.verb {
            'e' | 'E' => number::scientific(magnitude, decimals),
            'g' | 'G' => number::general(magnitude, precision),
            _ => format!("{magnitude:.decimals$}"),
        };
        let sign = self.sign(value.is_sign_negative());
        let zeros = "0".repeat(self.zero_filled().saturating_sub(sign.len() + digits.len()));
        self.padded_with(b' ', [sign, &zeros, &self.cased(digits)].concat().as_bytes())
    }

    fn sign(self, negative: bool) -> &'static str {
        match (negative, self.has(b'+'), self.has(b' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn cased(self, text: String) -> String {
        if self.verb.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    /// The width that leading zeros fill.
    fn zero_filled(self) -> usize {
        if self.has(b'0') && !self.has(b'-') { self.width } else { 0 }
    }

    fn padded(self, text: &[u8]) -> Vec<u8> {
        self.padded_with(if self.zero_filled() > 0 { b'0' } else { b' ' }, text)
    }

    /// Go measures width in characters.
    fn padded_with(self, filler: u8, text: &[u8]) -> Vec<u8> {
        let padding = vec![filler; self.width - character_widths(text).take(self.width).count()];
        if self.has(b'-') { [text, &padding].concat() } else { [&padding, text].concat() }
    }
}

fn take_while<'a>(rest: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| wanted(byte)).count());
    taken
}

/// A width or a precision. One that is too large ends the template, as in Go.
fn read_count(rest: &mut &[u8]) -> Option<usize> {
    let digits = take_while(rest, u8::is_ascii_digit);
    let push = |count: usize, digit: &u8| (count <= MAX_WIDTH).then(|| count * 10 + usize::from(digit - b'0'));
    let count = digits.iter().try_fold(0, push);
    if count.is_none() {
        *rest = &[];
    }
    count
}

fn is_numeral(text: &[u8]) -> bool {
    let text = decoded(text);
    text.trim_matches([' ', '\t', '\n']).parse::<f64>().is_ok() || number::parse(&text, None).is_some()
}

/// The bytes in each character. A byte that is not UTF-8 is a character by itself.
fn character_widths(text: &[u8]) -> impl Iterator<Item = usize> {
    text.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(char::len_utf8).chain(chunk.invalid().iter().map(|_| 1)))
}

/// A Go string literal.
fn quoted(text: &[u8]) -> String {
    let mut literal = String::from('"');
    for chunk in text.utf8_chunks() {
        for c in chunk.valid().chars() {
            let code = u32::from(c);
            _ = match "\x07\x08\x0c\n\r\t\x0b\"\\".chars().zip("abfnrtv\"\\".chars()).find(|(raw, _)| *raw == c) {
                Some((_, letter)) => write!(literal, "\\{letter}"),
                None if c.is_ascii_control() => write!(literal, "\\x{code:02x}"),
                None if c.is_control() || (c.is_whitespace() && c != ' ') => write!(literal, "\\u{code:04x}"),
                None => literal.write_char(c),
            };
        }
        for byte in chunk.invalid() {
            _ = write!(literal, "\\x{byte:02x}");
        }
    }
    literal + "\""
}
