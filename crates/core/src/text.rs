//! Users' text on its way to an Event, a log or a terminal.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// The longest name that an object can have, in bytes.
pub(crate) const LONGEST_NAME: usize = 253;

/// A short digest that may be stored. Works keep these, so the function must never change.
pub(crate) fn fingerprint(text: &str) -> String {
    let digest = Sha256::digest(text);
    hex::encode(digest.get(..6).unwrap_or_default())
}

/// The text with control and text-direction characters escaped, so that it cannot forge a line or drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

fn is_unprintable(c: char) -> bool {
    let sets_direction_or_breaks_line =
        matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || sets_direction_or_breaks_line
}

/// The text cut to `limit` bytes, with an ellipsis where it was cut.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let end = text.floor_char_boundary(limit.saturating_sub('…'.len_utf8()));
    format!("{}…", &text[..end]).into()
}

/// The text with each run of white space as one space, made printable, and cut to `limit` bytes.
pub(crate) fn one_line(text: &str, limit: usize) -> String {
    // The number of words and their length are bounded first, so that a huge text is never copied.
    let words: Vec<_> = text.split_whitespace().take(limit).map(|word| shortened(word, limit + 1)).collect();
    shortened(&printable(&words.join(" ")), limit).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_escaped_and_letters_are_not() {
        assert_eq!(printable("é\u{1b}[2J\n\u{202e}世"), "é\\u{1b}[2J\\n\\u{202e}世");
    }

    #[test]
    fn a_cut_never_splits_a_character() {
        assert_eq!(shortened("世界世界", 10), "世界…");
        assert_eq!(shortened("世界", 6), "世界");
    }
}
