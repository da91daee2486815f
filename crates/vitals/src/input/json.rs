//! The two ways in which JSON is not YAML. With these mended, one parser serves both.

use serde::de::IgnoredAny;

/// The values of a JSON text, each with its offset. They may follow each other with no `---` between them.
pub(super) fn split(text: &str) -> Option<Vec<(usize, &str)>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let (mut values, mut start) = (Vec::new(), 0);
    while let Some(parsed) = stream.next() {
        parsed.ok()?;
        let end = stream.byte_offset();
        let value = text.get(start..end)?.trim_start();
        values.push((end - value.len(), value));
        start = end;
    }
    Some(values)
}

/// Escapes the characters that a JSON string may hold and a YAML one may not. Other text is left as it is.
pub(super) fn escape_unprintable(text: String) -> String {
    if !text.contains(is_unprintable) || split(&text).is_none() {
        return text;
    }
    text.chars().map(|c| escape(c).unwrap_or_else(|| c.to_string())).collect()
}

/// The escape for a character that a JSON string may hold and a YAML one may not.
pub(super) fn escape(c: char) -> Option<String> {
    is_unprintable(c).then(|| format!("\\u{:04x}", u32::from(c)))
}

fn is_unprintable(c: char) -> bool {
    matches!(c, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a text starts with a JSON object or array, or with as much of one as it has room for.
pub(super) fn starts(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    text.trim_start().starts_with(['{', '['])
        && values.next().is_some_and(|value| value.err().is_none_or(|error| error.is_eof()))
}

/// Finds the end of a JSON object or array that comes a character at a time.
#[derive(Default)]
pub(super) struct Nesting {
    depth: usize,
    is_in_string: bool,
    is_in_escape: bool,
}

impl Nesting {
    /// Takes the next character, and tells whether it is the value's last.
    pub(super) fn ends_with(&mut self, c: char) -> bool {
        match c {
            _ if self.is_in_escape => self.is_in_escape = false,
            '"' => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => self.is_in_escape = c == '\\',
            '{' | '[' => self.depth += 1,
            '}' | ']' => {
                self.depth = self.depth.saturating_sub(1);
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }
}
