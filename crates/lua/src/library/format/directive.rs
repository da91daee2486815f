//! One `%` conversion of `string.format`.

use mlua::{Lua, Value};

use super::go::{self, Quoted};
use crate::{library::base, limits::byte_count, number, value::decoded};

/// Go refuses a width or a precision above this.
const MAX_WIDTH: usize = 1_000_000;
/// Escaping a string multiplies its size, in one step that the limits cannot interrupt.
const MAX_ESCAPED: usize = 2 << 20;
/// A double has no digit beyond this many decimals.
const MAX_DECIMALS: usize = 1100;
const DEFAULT_DECIMALS: usize = 6;

/// `%`, flags, a width, `.` and a precision, a position in brackets, and a verb. Only the verb must be there.
#[derive(Clone, Copy)]
pub(super) struct Directive<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    /// The 2 of `%[2]s`, which counts the values from 1.
    pub(super) position: Option<usize>,
    pub(super) verb: char,
}

impl<'a> Directive<'a> {
    /// Reads from just after the `%`, and leaves what follows in `rest`. It is `None` if there is no verb.
    pub(super) fn read(rest: &mut &'a [u8]) -> Option<Self> {
        let flags = take_any_of(rest, b"+-# 0");
        let width = take_count(rest)?;
        let mut precision = None;
        if !take_any_of(rest, b".").is_empty() {
            precision = Some(take_count(rest)?);
        }
        let mut position = None;
        if !take_any_of(rest, b"[").is_empty() {
            position = Some(take_count(rest)?);
            take_any_of(rest, b"]");
        }
        let verb = take_character(rest)?;
        Some(Self { flags, width, precision, position, verb })
    }

    /// The text for a value.
    pub(super) fn apply(self, lua: &Lua, value: &Value) -> mlua::Result<Vec<u8>> {
        let text = base::display(lua, value)?;
        if text.len() > MAX_ESCAPED && matches!(self.verb, 'q' | 'x' | 'X') {
            return Err(mlua::Error::runtime(format!("%{} takes at most {}", self.verb, byte_count(MAX_ESCAPED))));
        }
        Ok(match (self.verb, number::of(value)) {
            ('T', _) => self.with_verb('s').string(go::type_name(value).as_bytes()),
            ('s' | 'q', _) | ('v' | 'x' | 'X', None) => self.string(&text),
            (_, Some(double)) => self.apply_to_number(double, &text),
            (_, None) => self.apply_to_other(value, &text),
        })
    }

    /// `text` is what `tostring` makes of the number.
    fn apply_to_number(self, double: f64, text: &[u8]) -> Vec<u8> {
        match self.verb {
            'b' | 'c' | 'd' | 'o' | 'x' | 'X' | 'U' => self.integer(number::truncated(double)),
            'i' => self.with_verb('d').integer(number::truncated(double)),
            'e' | 'E' | 'f' | 'F' | 'g' | 'G' => self.float(double),
            'v' => {
                // In `%+v`, the plus asks for the names of fields and not for a sign.
                let plain = Self { flags: self.flags.strip_prefix(b"+").unwrap_or(self.flags), ..self };
                match number::as_integer(double) {
                    Some(whole) => plain.integer(whole),
                    None => plain.with_verb('g').float(double),
                }
            }
            _ => {
                let type_name = if number::as_integer(double).is_some() { "int64" } else { "float64" };
                self.wrong_verb(type_name, &self.padded(text))
            }
        }
    }

    /// For a value that is no number, under a verb that is not for strings. `text` is what `tostring` makes of it.
    fn apply_to_other(self, value: &Value, text: &[u8]) -> Vec<u8> {
        match (self.verb, value) {
            // Karmada has this test the wrong way round: a numeral is written as it is, and other text as 0.
            ('d' | 'i', Value::String(_)) if is_numeral(text) => self.with_verb('s').string(text),
            ('d' | 'i', Value::String(_)) => self.with_verb('d').integer(0),
            (_, Value::String(_)) => self.wrong_verb("string", &self.with_verb('s').string(text)),
            ('t', Value::Boolean(_)) => self.padded(text),
            (_, Value::Nil) => b"&{}".to_vec(),
            _ => self.wrong_verb(go::type_name(value), &self.padded(text)),
        }
    }

    /// Go's marker for a verb that does not suit its value, such as `%!f(string=abc)`.
    fn wrong_verb(self, type_name: &str, text: &[u8]) -> Vec<u8> {
        [format!("%!{}({type_name}=", self.verb).as_bytes(), text, b")"].concat()
    }

    fn string(self, text: &[u8]) -> Vec<u8> {
        // The precision counts bytes under `%x`, and characters otherwise.
        let is_hexadecimal = matches!(self.verb, 'x' | 'X');
        let length = match self.precision {
            None => text.len(),
            Some(bytes) if is_hexadecimal => bytes,
            Some(characters) => go::character_lengths(text).take(characters).sum(),
        };
        let kept = text.get(..length).unwrap_or(text);
        match self.verb {
            'x' | 'X' => self.padded(self.cased(hex::encode(kept)).as_bytes()),
            'q' => self.padded(Quoted(kept).to_string().as_bytes()),
            _ => self.padded(kept),
        }
    }

    fn integer(self, value: i64) -> Vec<u8> {
        match self.verb {
            'c' => {
                let character = u32::try_from(value).ok().and_then(char::from_u32);
                self.padded(character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string().as_bytes())
            }
            'U' => self.padded(format!("U+{value:04X}").as_bytes()),
            _ => self.padded_with(b' ', self.cased(self.numeral(value)).as_bytes()),
        }
    }

    /// An integer in the verb's base, with its sign and its leading zeros.
    fn numeral(self, value: i64) -> String {
        if value == 0 && self.precision == Some(0) {
            return String::new();
        }
        let magnitude = value.unsigned_abs();
        let digits = match self.verb {
            'b' => format!("{magnitude:b}"),
            'o' => format!("{magnitude:o}"),
            'x' | 'X' => format!("{magnitude:x}"),
            _ => magnitude.to_string(),
        };
        let base_prefix = match self.verb {
            _ if !self.has_flag(b'#') => "",
            'b' => "0b",
            'o' if value != 0 => "0",
            'x' | 'X' => "0x",
            _ => "",
        };
        let sign = if value < 0 { "-" } else { self.positive_sign() };
        let places = self.precision.unwrap_or_else(|| self.zero_filled_width().saturating_sub(sign.len()));
        let zeros = "0".repeat(places.saturating_sub(digits.len()));
        [sign, base_prefix, &zeros, &digits].concat()
    }

    fn float(self, value: f64) -> Vec<u8> {
        if let Some(name) = number::special(value) {
            return self.padded_with(b' ', name.as_bytes());
        }
        let precision = self.precision.map(|precision| precision.min(MAX_DECIMALS));
        let decimals = precision.unwrap_or(DEFAULT_DECIMALS);
        let magnitude = value.abs();
        let digits = match self.verb {
            'e' | 'E' => number::scientific(magnitude, decimals),
            'g' | 'G' => number::general(magnitude, precision),
            _ => format!("{magnitude:.decimals$}"),
        };
        let sign = if value.is_sign_negative() { "-" } else { self.positive_sign() };
        let zeros = "0".repeat(self.zero_filled_width().saturating_sub(sign.len() + digits.len()));
        self.padded_with(b' ', [sign, &zeros, &self.cased(digits)].concat().as_bytes())
    }

    fn has_flag(self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn with_verb(self, verb: char) -> Self {
        Self { verb, ..self }
    }

    fn positive_sign(self) -> &'static str {
        if self.has_flag(b'+') {
            "+"
        } else if self.has_flag(b' ') {
            " "
        } else {
            ""
        }
    }

    /// The text in upper case, if the verb is.
    fn cased(self, text: String) -> String {
        if self.verb.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    /// The width that leading zeros fill, or 0 if the flags ask for none.
    fn zero_filled_width(self) -> usize {
        if self.has_flag(b'0') && !self.has_flag(b'-') { self.width } else { 0 }
    }

    fn padded(self, text: &[u8]) -> Vec<u8> {
        let filler = if self.zero_filled_width() > 0 { b'0' } else { b' ' };
        self.padded_with(filler, text)
    }

    /// Go measures width in characters.
    fn padded_with(self, filler: u8, text: &[u8]) -> Vec<u8> {
        let padding = vec![filler; self.width - go::character_lengths(text).take(self.width).count()];
        if self.has_flag(b'-') { [text, &padding].concat() } else { [&padding, text].concat() }
    }
}

/// Takes the leading bytes that are among `wanted`.
fn take_any_of<'a>(rest: &mut &'a [u8], wanted: &[u8]) -> &'a [u8] {
    let length = rest.iter().take_while(|byte| wanted.contains(byte)).count();
    rest.split_off(..length).unwrap_or_default()
}

/// Takes a width, a precision or a position. One that is too large ends the template, as in Go.
fn take_count(rest: &mut &[u8]) -> Option<usize> {
    let mut count = 0;
    for digit in take_any_of(rest, b"0123456789") {
        if count > MAX_WIDTH {
            *rest = &[];
            return None;
        }
        count = count * 10 + usize::from(digit - b'0');
    }
    Some(count)
}

fn take_character(rest: &mut &[u8]) -> Option<char> {
    let longest_character = rest.get(..4).unwrap_or(rest);
    let character = decoded(longest_character).chars().next()?;
    let length = if character == char::REPLACEMENT_CHARACTER { 1 } else { character.len_utf8() };
    *rest = rest.get(length..)?;
    Some(character)
}

fn is_numeral(text: &[u8]) -> bool {
    let text = decoded(text);
    text.trim_matches([' ', '\t', '\n']).parse::<f64>().is_ok() || number::parse(&text, None).is_some()
}
