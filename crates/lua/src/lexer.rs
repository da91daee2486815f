//! Splits a script into tokens by Karmada's rules, which are not Lua 5.2's: `"\."` is a dot, and `"\x41"` is `x41`.
//!
//! The crates that parse Lua refuse such strings, and build trees whose depth a script controls.

use std::borrow::Cow;

use crate::ScriptError;

const LINE_ENDINGS: [&str; 4] = ["\r\n", "\n\r", "\n", "\r"];
/// Longest first, since the first that fits is taken.
const LONG_SYMBOLS: [&str; 7] = ["...", "..", "::", "==", "~=", "<=", ">="];
const SHORT_SYMBOLS: &str = "+-*/%^#=<>(){}[];:,.";

/// A token, spelt so that Lua 5.2 reads it as Karmada would.
pub(crate) struct Token<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) line: usize,
}

impl Token<'_> {
    /// Whether it is a string. However it was written, it now has double quotes.
    pub(crate) fn is_string(&self) -> bool {
        self.text.starts_with('"')
    }

    /// Whether it is a name or a keyword.
    pub(crate) fn is_word(&self) -> bool {
        self.text.starts_with(starts_word)
    }
}

/// A script's tokens, without its comments.
pub(crate) fn tokens(source: &str) -> Result<Vec<Token<'_>>, ScriptError> {
    let mut lexer = Lexer { rest: source, line: 1 };
    let mut tokens = Vec::new();
    while let Some(first) = lexer.rest.chars().next() {
        if matches!(first, ' ' | '\t' | '\r' | '\n') {
            lexer.take_character();
        } else if lexer.skip("--") {
            lexer.skip_comment()?;
        } else {
            let line = lexer.line;
            tokens.push(Token { text: lexer.token(first)?, line });
        }
    }
    Ok(tokens)
}

/// A Lua string literal for these bytes, on one line.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let spelt = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03}"),
    };
    format!("\"{}\"", bytes.iter().map(spelt).collect::<String>())
}

fn starts_word(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

struct Lexer<'a> {
    /// The source that has not been read yet.
    rest: &'a str,
    line: usize,
}

impl<'a> Lexer<'a> {
    /// Reads the token whose first character is `first`.
    fn token(&mut self, first: char) -> Result<Cow<'a, str>, ScriptError> {
        if matches!(first, '"' | '\'') {
            return Ok(quoted(&self.short_string(first)?).into());
        }
        if let Some(text) = self.long_string()? {
            return Ok(quoted(text.as_bytes()).into());
        }
        let start = self.rest;
        if starts_word(first) {
            self.skip_while(|c| starts_word(c) || is_digit(c));
        } else if start.strip_prefix('.').unwrap_or(start).starts_with(is_digit) {
            self.skip_number();
        } else {
            self.skip_symbol(first)?;
        }
        Ok(start.strip_suffix(self.rest).unwrap_or_default().into())
    }

    /// Reads from just after `--`.
    fn skip_comment(&mut self) -> Result<(), ScriptError> {
        if self.long_string()?.is_none() {
            self.skip_while(|c| !matches!(c, '\r' | '\n'));
        }
        Ok(())
    }

    /// Finds only where a number ends. Lua says whether it is well formed.
    fn skip_number(&mut self) {
        if self.skip_any(&["0x", "0X"]) {
            self.skip_while(|c| c.is_ascii_hexdigit());
            return;
        }
        self.skip_while(|c| is_digit(c) || c == '.');
        if self.skip_any(&["e", "E"]) {
            self.skip_any(&["-", "+"]);
            self.skip_while(is_digit);
        }
    }

    fn skip_symbol(&mut self, first: char) -> Result<(), ScriptError> {
        if self.skip_any(&LONG_SYMBOLS) {
            return Ok(());
        }
        if !SHORT_SYMBOLS.contains(first) {
            return Err(ScriptError::at(self.line, format!("unexpected character {first:?}")));
        }
        self.take_character();
        Ok(())
    }

    /// The bytes of the string that `quote` opens here.
    fn short_string(&mut self, quote: char) -> Result<Vec<u8>, ScriptError> {
        let first_line = self.line;
        let unfinished = || ScriptError::at(first_line, "unfinished string");
        let mut bytes = Vec::new();
        self.take_character();
        loop {
            let character = match self.take_character() {
                None | Some('\n') => return Err(unfinished()),
                Some(c) if c == quote => return Ok(bytes),
                Some('\\') if self.rest.starts_with(is_digit) => {
                    bytes.push(self.decimal_escape());
                    continue;
                }
                Some('\\') => unescaped(self.take_character().ok_or_else(unfinished)?),
                Some(c) => c,
            };
            bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }

    /// The byte that up to three digits stand for. In Karmada, a number above 255 wraps around.
    fn decimal_escape(&mut self) -> u8 {
        let mut byte = 0_u8;
        for digit in self.rest.bytes().take(3).take_while(u8::is_ascii_digit) {
            byte = byte.wrapping_mul(10).wrapping_add(digit - b'0');
            self.take_character();
        }
        byte
    }

    /// The text between `[[` and `]]`, or `[==[` and `]==]`, if such a bracket opens here.
    fn long_string(&mut self) -> Result<Option<String>, ScriptError> {
        let Some(after_bracket) = self.rest.strip_prefix('[') else { return Ok(None) };
        let after_signs = after_bracket.trim_start_matches('=');
        let Some(inside) = after_signs.strip_prefix('[') else { return Ok(None) };
        let closing = format!("]{}]", "=".repeat(after_bracket.len() - after_signs.len()));
        let Some((body, after_closing)) = inside.split_once(&closing) else {
            return Err(ScriptError::at(self.line, "unfinished long string or comment"));
        };
        // Taking the body a character at a time counts its lines, and unifies their endings.
        self.rest = body;
        let text: String = std::iter::from_fn(|| self.take_character()).collect();
        self.rest = after_closing;
        Ok(Some(text.strip_prefix('\n').unwrap_or(&text).to_owned()))
    }

    /// The next character, with any line ending as `\n`.
    fn take_character(&mut self) -> Option<char> {
        if self.skip_any(&LINE_ENDINGS) {
            self.line += 1;
            return Some('\n');
        }
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// Skips `prefix` if it comes next, and says whether it did.
    fn skip(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    /// Skips the first of these that comes next, and says whether one did.
    fn skip_any(&mut self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.skip(prefix))
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        self.rest = self.rest.trim_start_matches(wanted);
    }
}

/// What a character stands for after a backslash. One with no special meaning stands for itself.
fn unescaped(letter: char) -> char {
    match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other => other,
    }
}
