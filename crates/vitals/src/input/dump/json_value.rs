//! Cuts one JSON value out of a dump, since the YAML parser would refuse a second value after it.
//!
//! `serde_json` could find the value's end only by reading all of it first, and one list may be the whole dump. So
//! this counts brackets as the characters pass by, and leaves every question of syntax to the parser.

use std::collections::VecDeque;

use super::text::Text;
use crate::input::json;

/// An iterator over the characters of the object or array that comes next, which ends with its closing bracket.
pub(super) struct JsonValue<'a> {
    text: &'a mut Text,
    lexeme: Lexeme,
    open_brackets: usize,
    is_closed: bool,
    /// What is left to hand out of the escape for a character that YAML forbids.
    escape: VecDeque<char>,
}

/// What the next character is a part of. A bracket counts only outside a string.
#[derive(Clone, Copy)]
enum Lexeme {
    Structure,
    String,
    /// The character after a backslash, which does not end the string even if it is a quote.
    Escape,
}

impl<'a> JsonValue<'a> {
    pub(super) fn next_in(text: &'a mut Text) -> Self {
        Self { text, lexeme: Lexeme::Structure, open_brackets: 0, is_closed: false, escape: VecDeque::new() }
    }

    fn follow(&mut self, c: char) {
        match (self.lexeme, c) {
            (Lexeme::Structure, '{' | '[') => self.open_brackets += 1,
            (Lexeme::Structure, '}' | ']') => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
                self.is_closed = self.open_brackets == 0;
            }
            (Lexeme::Structure, '"') | (Lexeme::Escape, _) => self.lexeme = Lexeme::String,
            (Lexeme::String, '"') => self.lexeme = Lexeme::Structure,
            (Lexeme::String, '\\') => self.lexeme = Lexeme::Escape,
            _ => {}
        }
    }
}

impl Iterator for JsonValue<'_> {
    type Item = anyhow::Result<char>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(c) = self.escape.pop_front() {
            return Some(Ok(c));
        }
        if self.is_closed {
            return None;
        }
        let c = match self.text.next()? {
            Ok(c) => c,
            Err(error) => return Some(Err(error)),
        };
        self.follow(c);
        if json::is_forbidden_in_yaml(c) {
            self.escape.extend(json::escape(c).chars());
            return self.escape.pop_front().map(Ok);
        }
        Some(Ok(c))
    }
}
