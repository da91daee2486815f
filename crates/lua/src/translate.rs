//! Rewrites the few constructs that mean something else in Karmada than in Lua 5.2. Every token stays on its line.
//!
//! | Written | Compiled | For |
//! |---|---|---|
//! | `a .. "x"` | `__text(a, "a") .. "x"` | numbers joined with all their digits |
//! | `a % b` | `__mod(a, b)` | an exact remainder |
//! | `{1, 2}` | `__table({1, 2})` | the length and key order that `tables.lua` keeps |
//! | `{x = 1, [k] = 2}` | `__table({x = 1, [{2, (k)}] = 2}, {"x", false}, true)` | keys in the order written |
//! | `function(...) arg` | `function(...) local arg = __arg(...); arg` | Lua 5.1's `arg` |

use std::borrow::Cow;

use super::lexer::{Token, quoted};

/// The chunk takes a call's globals and the functions above, and returns the script's top level.
const OPENING: &str = "local _ENV, __text, __mod, __table, __arg = ... return function(...) ";
const CONCAT: (u8, u8) = (5, 4);
const UNARY: u8 = 8;
/// The most tokens of an operand that an error message quotes.
const QUOTED_TOKENS: usize = 24;

/// The tokens as they are, for Lua to check their syntax.
pub(crate) fn verbatim(tokens: &[Token]) -> String {
    Translator::new(tokens).render()
}

/// The chunk to run. Lua must have accepted [`verbatim`], which also bounds the recursion here.
pub(crate) fn translated(tokens: &[Token]) -> String {
    let mut translator = Translator::new(tokens);
    translator.block();
    format!("{OPENING}{} end", translator.render())
}

#[derive(Clone, Default)]
struct Edit {
    /// Innermost first.
    before: Vec<&'static str>,
    instead: Option<Cow<'static, str>>,
    after: String,
}

/// What the function being read has mentioned so far.
#[derive(Clone, Copy, Default)]
struct Mentions {
    arg: bool,
    dots: bool,
}

struct Translator<'a> {
    tokens: &'a [Token<'a>],
    edits: Vec<Edit>,
    at: usize,
    mentions: Mentions,
}

impl<'a> Translator<'a> {
    fn new(tokens: &'a [Token<'a>]) -> Self {
        Self { tokens, edits: vec![Edit::default(); tokens.len()], at: 0, mentions: Mentions::default() }
    }

    fn render(&self) -> String {
        let mut chunk = String::new();
        let mut line = 1;
        for (token, edit) in self.tokens.iter().zip(&self.edits) {
            chunk.extend((line..token.line).map(|_| '\n'));
            line = token.line;
            chunk.extend(edit.before.iter().rev().copied());
            chunk.extend([edit.instead.as_deref().unwrap_or(&token.text), &edit.after, " "]);
        }
        chunk
    }

    /// The text of a token; empty past the end.
    fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    fn peek(&self) -> &'a str {
        self.text(self.at)
    }

    fn take(&mut self) -> &'a str {
        self.at += 1;
        self.text(self.at - 1)
    }

    fn skip(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    fn edit(&mut self, at: usize, change: impl FnOnce(&mut Edit)) {
        self.edits.get_mut(at).map(change);
    }

    /// Surrounds the tokens from `start` to the last one taken.
    fn wrap(&mut self, start: usize, before: &'static str, after: &str) {
        self.edit(start, |edit| edit.before.push(before));
        self.edit(self.at - 1, |edit| edit.after.push_str(after));
    }

    /// Reads statements up to the `end` that closes this block. Only expressions matter, and valid statements are
    /// nothing but expressions between keywords and punctuation.
    fn block(&mut self) {
        let mut open = 0_usize;
        loop {
            match self.peek() {
                "" => return,
                "end" if open == 0 => return,
                "end" => open -= 1,
                "do" | "if" => open += 1,
                "::" => self.at += 2,
                "goto" => self.at += 1,
                "break" | "else" | "elseif" | "for" | "in" | "local" | "repeat" | "return" | "then" | "until"
                | "while" | "=" | "," | ";" => {}
                _ => {
                    self.expression(0);
                    // What now ends in `)` must not call a following statement that starts with `(`.
                    if self.peek() == "(" {
                        self.edit(self.at - 1, |edit| edit.after.push(';'));
                    }
                    continue;
                }
            }
            self.at += 1;
        }
    }

    /// Reads an expression whose operators bind tighter than `limit`. Returns whether it is known to be a string.
    fn expression(&mut self, limit: u8) -> bool {
        let start = self.at;
        let mut is_text = self.operand();
        while let Some((_, right)) = precedence(self.peek()).filter(|(left, _)| *left > limit) {
            let operator = self.peek();
            if operator == ".." && !is_text {
                self.convert_to_text(start);
            }
            if operator == "%" {
                self.edit(self.at, |edit| edit.instead = Some(",".into()));
            }
            self.at += 1;
            let second = self.at;
            let second_is_text = self.expression(right);
            match operator {
                ".." if !second_is_text => self.convert_to_text(second),
                "%" => self.wrap(start, "(__mod(", "))"),
                _ => {}
            }
            is_text = operator == "..";
        }
        is_text
    }

    fn convert_to_text(&mut self, start: usize) {
        let tokens = self.tokens.get(start..self.at).filter(|tokens| tokens.len() <= QUOTED_TOKENS);
        let mut written = String::new();
        for token in tokens.unwrap_or_default() {
            let spaced = matches!(&*token.text, "and" | "or" | "not");
            written.extend(if spaced { [" ", &token.text, " "] } else { ["", &token.text, ""] });
        }
        self.wrap(start, "__text(", &format!(",{})", quoted(written.as_bytes())));
    }

    fn operand(&mut self) -> bool {
        let Some(token) = self.tokens.get(self.at) else { return false };
        match self.take() {
            "not" | "-" | "#" => _ = self.expression(UNARY),
            "{" => self.constructor(),
            "function" => self.function(),
            "..." => self.mentions.dots = true,
            "nil" | "true" | "false" => {}
            "(" => {
                self.expressions_until(")");
                self.suffixes();
            }
            name if token.is_word() => {
                self.mentions.arg |= name == "arg";
                self.suffixes();
            }
            _ => return token.is_string(),
        }
        false
    }

    fn suffixes(&mut self) {
        loop {
            if self.skip(".") || self.skip(":") || self.peek().starts_with('"') {
                self.at += 1;
            } else if self.skip("[") {
                self.expressions_until("]");
            } else if self.skip("(") {
                self.expressions_until(")");
            } else if self.skip("{") {
                self.constructor();
            } else {
                return;
            }
        }
    }

    fn expressions_until(&mut self, closing: &str) {
        while !self.skip(closing) && !self.peek().is_empty() {
            self.expression(0);
            self.skip(",");
        }
    }

    /// Reads from just after `{`. The outer parentheses make `f{}` a call still, and `return {}` no tail call.
    fn constructor(&mut self) {
        let start = self.at - 1;
        let mut keys = Vec::new();
        let mut computed = false;
        while !self.skip("}") && !self.peek().is_empty() {
            if self.skip("[") {
                keys.push("false".to_owned());
                computed = true;
                self.edit(self.at - 1, |edit| edit.instead = Some(format!("[{{{},(", keys.len()).into()));
                self.expressions_until("]");
                self.edit(self.at - 1, |edit| edit.instead = Some(")}]".into()));
                self.skip("=");
            } else if self.text(self.at + 1) == "=" {
                keys.push(quoted(self.take().as_bytes()));
                self.skip("=");
            }
            self.expression(0);
            _ = self.skip(",") || self.skip(";");
        }
        let order = if keys.is_empty() { String::new() } else { format!(",{{{}}},{computed}", keys.join(",")) };
        self.wrap(start, "(__table(", &format!("{order}))"));
    }

    /// Reads from just after `function`, with or without a name.
    fn function(&mut self) {
        while !matches!(self.take(), ")" | "") {}
        let parameters_end = self.at - 1;
        let outer = std::mem::take(&mut self.mentions);
        self.block();
        self.skip("end");
        let is_variadic = self.text(parameters_end - 1) == "...";
        if is_variadic && self.mentions.arg && !self.mentions.dots {
            self.edit(parameters_end, |edit| edit.after.push_str(" local arg = __arg(...);"));
        }
        self.mentions = Mentions { arg: outer.arg || self.mentions.arg, ..outer };
    }
}

/// How tightly an operator binds to its left and to its right.
fn precedence(operator: &str) -> Option<(u8, u8)> {
    Some(match operator {
        "or" => (1, 1),
        "and" => (2, 2),
        "<" | ">" | "<=" | ">=" | "~=" | "==" => (3, 3),
        ".." => CONCAT,
        "+" | "-" => (6, 6),
        "*" | "/" | "%" => (7, 7),
        "^" => (10, 9),
        _ => return None,
    })
}
