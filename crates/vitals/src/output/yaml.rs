//! YAML laid out as kubectl and karmadactl lay it out: key order, quoting and wrapping.
//!
//! No crate does that, and it lets a user compare their output with ours line by line.

use std::fmt;

use jiff::{Timestamp, civil::DateTime};
use serde_json::{Number, Value};

use super::acts;
use crate::input::scalar::{self, Plain};

const WRAP_AFTER: usize = 80;
const LONGEST_SIMPLE_KEY: usize = 128;

/// One YAML document.
pub(crate) fn yaml(value: &Value) -> String {
    Yaml(value).to_string()
}

/// The same, written as it is laid out. Indentation can make the text many times larger than the value.
pub(crate) struct Yaml<'a>(pub(crate) &'a Value);

impl fmt::Display for Yaml<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut page = Page { out, written: Ok(()), column: 0 };
        page.value(self.0, if is_block(self.0) { 0 } else { 2 });
        page.new_line(0);
        page.written
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    Single,
    Double,
    Literal,
}

struct Page<'a> {
    out: &'a mut dyn fmt::Write,
    written: fmt::Result,
    column: usize,
}

impl Page<'_> {
    fn put(&mut self, text: &str) {
        self.written = self.written.and_then(|()| self.out.write_str(text));
        self.column += text.chars().count();
    }

    fn end_line(&mut self) {
        self.put("\n");
        self.column = 0;
    }

    fn new_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.end_line();
        }
        self.put(&" ".repeat(indent));
    }

    /// Writes a value from the present column. Its further lines start at `indent`.
    fn value(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.put("- ");
                    self.value(item, indent + 2);
                }
            }
            Value::Object(fields) if !fields.is_empty() => {
                let mut fields: Vec<_> = fields.iter().collect();
                fields.sort_by_cached_key(|(key, _)| natural_order(key));
                for (index, (key, value)) in fields.into_iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.field(key, value, indent);
                }
            }
            Value::String(text) => self.string(text, Some(indent)),
            Value::Number(value) => self.put(&number(value)),
            _ => self.put(&value.to_string()),
        }
    }

    fn field(&mut self, key: &str, value: &Value, indent: usize) {
        if key.len() > LONGEST_SIMPLE_KEY || key.contains('\n') {
            self.put("? ");
            self.string(key, Some(indent + 2));
            self.new_line(indent);
            self.put(": ");
            return self.value(value, indent + 2);
        }
        self.string(key, None);
        self.put(":");
        let indent = if value.is_array() { indent } else { indent + 2 };
        if is_block(value) {
            self.new_line(indent);
        } else {
            self.put(" ");
        }
        self.value(value, indent);
    }

    /// With no `indent`, the string stays on one line.
    fn string(&mut self, text: &str, indent: Option<usize>) {
        let style = style(text);
        let quote = match style {
            Style::Plain => "",
            Style::Single => "'",
            Style::Double => "\"",
            Style::Literal => return self.literal(text, indent.unwrap_or_default()),
        };
        self.put(quote);
        let mut chars = text.chars().peekable();
        // Neither the first character nor the second of two spaces can give way to a line break.
        let mut previous = ' ';
        while let Some(c) = chars.next() {
            let may_wrap = c == ' ' && previous != ' ' && self.column > WRAP_AFTER;
            match (indent.filter(|_| may_wrap), chars.peek(), style) {
                (Some(indent), Some(' '), Style::Double) => {
                    self.new_line(indent);
                    self.put("\\");
                }
                (Some(indent), Some(&next), _) if next != ' ' => self.new_line(indent),
                (.., Style::Single) if c == '\'' => self.put("''"),
                (.., Style::Double) if needs_escape(c) || matches!(c, '"' | '\\' | '\n') => self.put(&escape(c)),
                _ => self.put(c.encode_utf8(&mut [0; 4])),
            }
            previous = c;
        }
        self.put(quote);
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.put(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        let body = text.strip_suffix('\n');
        self.put(body.map_or("-", |body| if body.is_empty() || body.ends_with('\n') { "+" } else { "" }));
        self.end_line();
        for line in body.unwrap_or(text).split('\n') {
            if !line.is_empty() {
                self.new_line(indent);
                self.put(line);
            }
            self.end_line();
        }
    }
}

fn is_block(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty()) || value.as_object().is_some_and(|map| !map.is_empty())
}

fn style(text: &str) -> Style {
    if text.contains(needs_escape) {
        return Style::Double;
    }
    if text.contains('\n') {
        return if text.ends_with(' ') || text.contains(" \n") { Style::Double } else { Style::Literal };
    }
    if scalar::resolve(text) != Plain::Text || looks_like_a_time(text) || text == "<<" {
        return Style::Double;
    }
    let is_syntax = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #");
    if is_syntax { Style::Single } else { Style::Plain }
}

/// Other YAML 1.1 readers take `2001-01-01` for a date and `1:30` for 90.
fn looks_like_a_time(text: &str) -> bool {
    let is_date =
        text.get(4..5) == Some("-") && (text.parse::<DateTime>().is_ok() || text.parse::<Timestamp>().is_ok());
    let is_base_60 = text.split_once(':').is_some_and(|(first, rest)| {
        first.parse::<i64>().is_ok() && rest.split(':').all(|part| part.parse().is_ok_and(|part: f64| part < 60.0))
    });
    is_date || is_base_60
}

fn needs_escape(c: char) -> bool {
    c != '\n' && (acts(c) || c == '\u{feff}' || c > '\u{fffd}')
}

fn escape(c: char) -> String {
    match (c, u32::from(c)) {
        ('"' | '\\' | '\n' | '\r' | '\t', _) => c.escape_default().to_string(),
        ('\u{1b}', _) => "\\e".to_owned(),
        (_, code @ ..=0xff) => format!("\\x{code:02X}"),
        (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}

/// Go's shortest form, whose exponents have a sign and two digits.
fn number(number: &Number) -> String {
    let Some(double) = number.as_f64().filter(|_| number.is_f64()) else { return number.to_string() };
    let (decimal, scientific) = (double.to_string(), format!("{double:e}"));
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) && decimal.parse::<i64>().is_err() => {
            format!("{digits}e{exponent:+03}")
        }
        _ => decimal,
    }
}

/// Sorts punctuation before numbers, numbers by value, and letters last.
fn natural_order(key: &str) -> Vec<(bool, u64, usize, char)> {
    let mut parts: Vec<(bool, u64, usize, char)> = Vec::new();
    for c in key.chars() {
        match (c.to_digit(10).map(u64::from), parts.last_mut()) {
            (Some(digit), Some((_, value, digits @ 1.., _))) => {
                *value = value.saturating_mul(10).saturating_add(digit);
                *digits += 1;
            }
            (Some(digit), _) => parts.push((false, digit, 1, '0')),
            (None, _) => parts.push((c.is_alphabetic(), 0, 0, c)),
        }
    }
    parts
}
