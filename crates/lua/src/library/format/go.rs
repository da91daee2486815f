//! How Go names, measures and quotes the values that it formats.

use std::fmt::{self, Write};

use mlua::Value;

/// The type that Karmada has for a value.
pub(super) fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Nil => "*lua.LNilType",
        Value::Boolean(_) => "lua.LBool",
        Value::Integer(_) | Value::Number(_) => "lua.LNumber",
        Value::String(_) => "lua.LString",
        Value::Table(_) => "*lua.LTable",
        _ => "*lua.LFunction",
    }
}

/// How many bytes each character has. A byte that is not UTF-8 is a character by itself.
pub(super) fn character_lengths(text: &[u8]) -> impl Iterator<Item = usize> {
    text.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(char::len_utf8).chain(chunk.invalid().iter().map(|_| 1)))
}

/// Prints its bytes as a Go string literal.
pub(super) struct Quoted<'a>(pub(super) &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for chunk in self.0.utf8_chunks() {
            for character in chunk.valid().chars() {
                write_escaped(f, character)?;
            }
            for byte in chunk.invalid() {
                write!(f, "\\x{byte:02x}")?;
            }
        }
        f.write_char('"')
    }
}

fn write_escaped(f: &mut fmt::Formatter<'_>, character: char) -> fmt::Result {
    let code = u32::from(character);
    match character {
        '\x07' => f.write_str(r"\a"),
        '\x08' => f.write_str(r"\b"),
        '\x0c' => f.write_str(r"\f"),
        '\n' => f.write_str(r"\n"),
        '\r' => f.write_str(r"\r"),
        '\t' => f.write_str(r"\t"),
        '\x0b' => f.write_str(r"\v"),
        '"' | '\\' => write!(f, "\\{character}"),
        ' ' => f.write_char(' '),
        _ if character.is_ascii_control() => write!(f, "\\x{code:02x}"),
        _ if character.is_control() || character.is_whitespace() => write!(f, "\\u{code:04x}"),
        _ => f.write_char(character),
    }
}
