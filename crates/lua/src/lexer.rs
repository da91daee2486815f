//! Splits a script into tokens by Karmada's rules, which are not Lua 5.2's: `"\."` is a dot, and `"\x41"` is `x41`.
//!
//! The parser crates refuse such strings, and build trees whose depth a script controls.

use std::{borrow::Cow, fmt::Write};

use crate::ScriptError;

/// A token, spelt so that Lua 5.2 reads it as Karmada would.
pub(crate) struct Token<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) line: usize,
}

impl Token<'_> {
    pub(crate) fn is_string(&self) -> bool {
        self.text.starts_with('"')
    }

    pub(crate) fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }
}

pub(crate) fn tokens(source: &str) -> Result<Vec<Token<'_>>, ScriptError> {
    let mut lexer = Lexer { rest: source, line: 1 };
    let mut tokens = Vec::new();
    while let Some(first) = lexer.rest.chars().next() {
        let line = lexer.line;
        let text = match first {
            ' ' | '\t' | '\r' | '\n' => {
                lexer.character();
                continue;
            }
            '-' if lexer.skip("--") => {
                if lexer.long_string()?.is_none() {
                    lexer.take_while(|c| !matches!(c, '\r' | '\n'));
                }
                continue;
            }
            '"' | '\'' => lexer.short_string(first)?.into(),
            '_' | 'a'..='z' | 'A'..='Z' => lexer.take_while(|c| c.is_ascii_alphanumeric() || c == '_').into(),
            _ => match lexer.long_string()? {
                Some(text) => quoted(text.as_bytes()).into(),
                None => lexer.number().map_or_else(|| lexer.symbol(first), Ok)?.into(),
            },
        };
        tokens.push(Token { text, line });
    }
    Ok(tokens)
}

/// A string literal on one line.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut literal = String::from('"');
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
            literal.push(byte.into());
        } else {
            _ = write!(literal, "\\{byte:03}");
        }
    }
    literal + "\""
}

struct Lexer<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Lexer<'a> {
    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        taken
    }

    /// The next character, with any line ending as `\n`.
    fn character(&mut self) -> Option<char> {
        if ["\r\n", "\n\r", "\n", "\r"].iter().any(|ending| self.skip(ending)) {
            self.line += 1;
            return Some('\n');
        }
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn number(&mut self) -> Option<&'a str> {
        let start = self.rest;
        let digit = |c: char| c.is_ascii_digit();
        if !start.strip_prefix('.').unwrap_or(start).starts_with(digit) {
            return None;
        }
        if self.skip("0x") || self.skip("0X") {
            self.take_while(|c| c.is_ascii_hexdigit());
        } else {
            self.take_while(|c| digit(c) || c == '.');
            if self.skip("e") || self.skip("E") {
                _ = self.skip("-") || self.skip("+");
                self.take_while(digit);
            }
        }
        start.strip_suffix(self.rest)
    }

    fn symbol(&mut self, first: char) -> Result<&'a str, ScriptError> {
        let start = self.rest;
        if !["...", "..", "::", "==", "~=", "<=", ">="].iter().any(|symbol| self.skip(symbol)) {
            if !"+-*/%^#=<>(){}[];:,.".contains(first) {
                return Err(ScriptError::at(self.line, format!("unexpected character {first:?}")));
            }
            self.character();
        }
        Ok(start.strip_suffix(self.rest).unwrap_or_default())
    }

    fn short_string(&mut self, quote: char) -> Result<String, ScriptError> {
        let unfinished = ScriptError::at(self.line, "unfinished string");
        let mut bytes = Vec::new();
        self.character();
        loop {
            let character = match self.character() {
                None | Some('\n') => return Err(unfinished),
                Some(c) if c == quote => return Ok(quoted(&bytes)),
                Some('\\') if self.rest.starts_with(|c: char| c.is_ascii_digit()) => {
                    let mut places = 0..3;
                    let digits = self.take_while(|c| c.is_ascii_digit() && places.next().is_some());
                    bytes.push(
                        digits.bytes().fold(0_u8, |byte, digit| byte.wrapping_mul(10).wrapping_add(digit - b'0')),
                    );
                    continue;
                }
                Some('\\') => match self.character() {
                    None => return Err(unfinished),
                    Some('a') => '\x07',
                    Some('b') => '\x08',
                    Some('f') => '\x0c',
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('t') => '\t',
                    Some('v') => '\x0b',
                    Some(c) => c,
                },
                Some(c) => c,
            };
            bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }

    /// The text between `[[` and `]]`, if such a bracket opens here.
    fn long_string(&mut self) -> Result<Option<String>, ScriptError> {
        let Some(after) = self.rest.strip_prefix('[') else { return Ok(None) };
        let Some(body) = after.trim_start_matches('=').strip_prefix('[') else { return Ok(None) };
        let closing = format!("]{}]", "=".repeat(after.len() - body.len() - 1));
        let (body, rest) =
            body.split_once(&closing).ok_or(ScriptError::at(self.line, "unfinished long string or comment"))?;
        self.rest = body;
        let text: String = std::iter::from_fn(|| self.character()).collect();
        self.rest = rest;
        Ok(Some(text.strip_prefix('\n').unwrap_or(&text).to_owned()))
    }
}
