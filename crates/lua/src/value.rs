//! Lua's values in the terms that a script's author knows.

use mlua::Value;

/// A value's type, as a script's `type` gives it. mlua has a type for whole numbers, which Lua 5.2 does not.
pub(crate) fn type_of(value: &Value) -> &'static str {
    if value.is_integer() { "number" } else { value.type_name() }
}

/// A Lua string as text. As in Go, each byte that is not UTF-8 becomes U+FFFD.
pub(crate) fn decoded(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for _ in chunk.invalid() {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    text
}
