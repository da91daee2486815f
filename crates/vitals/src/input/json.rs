//! Lets the YAML parser read JSON too, by mending the two ways in which JSON is not YAML.
//!
//! 1. JSON values may follow each other with no `---` between them, so each value gets a parser of its own.
//! 2. A JSON string may hold a few characters that YAML forbids, so those are escaped.

use std::ops::Range;

use serde::de::IgnoredAny;

/// The bytes of each value in a text, if the whole text is JSON.
pub(super) fn value_ranges(text: &str) -> Option<Vec<Range<usize>>> {
    if !starts_with_bracket(text) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut ranges = Vec::new();
    let mut previous_end = 0;
    while let Some(value) = values.next() {
        if value.is_err() {
            return None;
        }
        let end = values.byte_offset();
        let length = text.get(previous_end..end)?.trim_start().len();
        ranges.push(end - length..end);
        previous_end = end;
    }
    Some(ranges)
}

/// Whether the start of a longer text is a JSON object or array. YAML such as `{a: 1}` starts with a bracket too.
pub(super) fn starts_with_value(start: &str) -> bool {
    if !starts_with_bracket(start) {
        return false;
    }
    match serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>().next() {
        Some(Ok(_)) => true,
        // The value is sound as far as it goes, and its end is further on.
        Some(Err(error)) => error.is_eof(),
        None => false,
    }
}

fn starts_with_bracket(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// Escapes the characters that YAML forbids, if the whole text is JSON. Any other text is left as it is.
pub(super) fn escape_for_yaml(text: String) -> String {
    if !text.contains(is_forbidden_in_yaml) || value_ranges(&text).is_none() {
        return text;
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_forbidden_in_yaml(c) {
            escaped.push_str(&escape(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Whether a JSON string may hold this character raw, and a YAML string may not.
pub(super) fn is_forbidden_in_yaml(c: char) -> bool {
    matches!(c, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
}

pub(super) fn escape(c: char) -> String {
    format!("\\u{:04x}", u32::from(c))
}
