//! YAML, written by serde-saphyr.
//!
//! Its defaults suit kubectl: a string of several lines is a literal block, and one that YAML 1.1 would take for a
//! boolean, a number or a date is quoted.

use std::io::{self, Write};

use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::Value;
use serde_saphyr::{DoubleQuoted, SerializeError, Tagged};

use super::escape::{Escaping, needs_escape};

const STRING_TAG: &str = "tag:yaml.org,2002:str";

/// A value as one YAML document.
pub(crate) fn yaml(value: &Value) -> String {
    let mut bytes = Vec::new();
    match write(&mut bytes, value) {
        Ok(()) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(error) => format!("# cannot be shown as YAML: {error}\n"),
    }
}

/// Writes a value to `out` as one YAML document.
pub(super) fn write(out: &mut dyn Write, value: &Value) -> io::Result<()> {
    // A long line is not folded, so that grep finds a value on the line of its key.
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    match serde_saphyr::to_io_writer_with_options(&mut Escaping(out), &QuotedForEscapes(value), options) {
        Ok(()) => Ok(()),
        Err(SerializeError::IO { error }) => Err(error),
        Err(error) => Err(io::Error::other(error)),
    }
}

/// A value that asks for double quotes around each string that needs an escape, since YAML has escapes only there.
///
/// The serializer would leave a tab raw in a literal block, and a text-direction mark raw anywhere.
struct QuotedForEscapes<'a>(&'a Value);

impl Serialize for QuotedForEscapes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::String(text) if text.contains(needs_escape) => DoubleQuoted(text).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(QuotedForEscapes)),
            Value::Object(fields) => {
                let mut map = serializer.serialize_map(Some(fields.len()))?;
                for (key, value) in fields {
                    if key.contains(needs_escape) {
                        // The serializer heeds the style of a key only if the key has a tag.
                        map.serialize_key(&Tagged(DoubleQuoted(key), Some(STRING_TAG.to_owned())))?;
                    } else {
                        map.serialize_key(key)?;
                    }
                    map.serialize_value(&QuotedForEscapes(value))?;
                }
                map.end()
            }
            other => other.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_string_that_yaml_1_1_takes_for_something_else_is_quoted() {
        for text in ["yes", "no", "on", "y", "N", "1e3", "0755", "1_000", "~", "", "2001-01-01", "1:30", "<<"] {
            assert_eq!(yaml(&json!({text: text})), format!("\"{text}\": \"{text}\"\n"));
        }
    }

    #[test]
    fn a_script_is_a_literal_block_unless_it_needs_an_escape() {
        assert_eq!(yaml(&json!({"lua": "if x then\n  y()\nend\n"})), "lua: |\n  if x then\n    y()\n  end\n");
        assert_eq!(yaml(&json!({"lua": "a\n\tb\u{202e}"})), "lua: \"a\\n\\tb\\u202e\"\n");
    }
}
