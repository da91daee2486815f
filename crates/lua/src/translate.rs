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

use crate::lexer::{Token, quoted};

/// The chunk takes a call's globals and the functions above, and returns the script's top level.
const OPENING: &str = "local _ENV, __text, __mod, __table, __arg = ... return function(...) ";
/// A precedence below that of every operator.
const LOOSEST: u8 = 0;
/// The precedence of `not`, `#` and a leading `-`.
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

/// The changes to one token.
#[derive(Clone, Default)]
struct Edit {
    /// The text to put before it, innermost first.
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

/// What is known of an expression's type without running it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inferred {
    String,
    Unknown,
}

/// Walks the tokens by Lua's grammar, and notes edits to them. It builds no tree.
struct Translator<'a> {
    tokens: &'a [Token<'a>],
    /// One for each token.
    edits: Vec<Edit>,
    /// The position of the next token.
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
            chunk.push_str(&"\n".repeat(token.line - line));
            line = token.line;
            chunk.extend(edit.before.iter().rev().copied());
            chunk.extend([edit.instead.as_deref().unwrap_or(&token.text), &edit.after, " "]);
        }
        chunk
    }

    /// The text of a token. It is empty past the end.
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

    /// Skips the next token if it is `text`, and says whether it did.
    fn skip(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        if found {
            self.at += 1;
        }
        found
    }

    /// Replaces the last token that was taken.
    fn replace_last(&mut self, text: impl Into<Cow<'static, str>>) {
        if let Some(edit) = self.edits.get_mut(self.at - 1) {
            edit.instead = Some(text.into());
        }
    }

    fn insert_after(&mut self, position: usize, text: &str) {
        if let Some(edit) = self.edits.get_mut(position) {
            edit.after.push_str(text);
        }
    }

    /// Surrounds the tokens from `start` to the last one that was taken.
    fn wrap(&mut self, start: usize, before: &'static str, after: &str) {
        if let Some(edit) = self.edits.get_mut(start) {
            edit.before.push(before);
        }
        self.insert_after(self.at - 1, after);
    }

    /// Reads statements up to the `end` that closes this block. Only expressions matter, and valid statements are
    /// nothing but expressions between keywords and punctuation.
    fn block(&mut self) {
        let mut inner_blocks = 0_usize;
        loop {
            match self.peek() {
                "" => return,
                "end" if inner_blocks == 0 => return,
                "end" => {
                    inner_blocks -= 1;
                    self.at += 1;
                }
                "do" | "if" => {
                    inner_blocks += 1;
                    self.at += 1;
                }
                // The name in `::label::` and in `goto label` is no expression.
                "::" => self.at += 3,
                "goto" => self.at += 2,
                "break" | "else" | "elseif" | "for" | "in" | "local" | "repeat" | "return" | "then" | "until"
                | "while" | "=" | "," | ";" => self.at += 1,
                _ => {
                    self.expression(LOOSEST);
                    // What now ends in `)` must not call a following statement that starts with `(`.
                    if self.peek() == "(" {
                        self.insert_after(self.at - 1, ";");
                    }
                }
            }
        }
    }

    /// Reads an expression whose operators bind tighter than `limit`.
    fn expression(&mut self, limit: u8) -> Inferred {
        let start = self.at;
        let mut inferred = self.operand();
        while let Some(precedence) = Precedence::of(self.peek())
            && precedence.left > limit
        {
            inferred = match self.peek() {
                ".." => self.concatenation(start, inferred, precedence),
                "%" => self.remainder(start, precedence),
                _ => {
                    self.at += 1;
                    self.expression(precedence.right);
                    Inferred::Unknown
                }
            };
        }
        inferred
    }

    /// Reads `..` and its right operand. The left operand begins at `start`.
    fn concatenation(&mut self, start: usize, left: Inferred, precedence: Precedence) -> Inferred {
        if left != Inferred::String {
            self.convert_to_text(start);
        }
        self.at += 1;
        let right_start = self.at;
        if self.expression(precedence.right) != Inferred::String {
            self.convert_to_text(right_start);
        }
        Inferred::String
    }

    /// Reads `%` and its right operand. The left operand begins at `start`.
    fn remainder(&mut self, start: usize, precedence: Precedence) -> Inferred {
        self.at += 1;
        self.replace_last(",");
        self.expression(precedence.right);
        self.wrap(start, "(__mod(", "))");
        Inferred::Unknown
    }

    /// Wraps the operand that begins at `start` in `__text`, together with its source for an error to quote.
    fn convert_to_text(&mut self, start: usize) {
        let tokens = self.tokens.get(start..self.at).filter(|tokens| tokens.len() <= QUOTED_TOKENS);
        let mut written = String::new();
        for token in tokens.unwrap_or_default() {
            let space = if matches!(&*token.text, "and" | "or" | "not") { " " } else { "" };
            written.extend([space, &token.text, space]);
        }
        self.wrap(start, "__text(", &format!(",{})", quoted(written.as_bytes())));
    }

    fn operand(&mut self) -> Inferred {
        let Some(token) = self.tokens.get(self.at) else { return Inferred::Unknown };
        match self.take() {
            "not" | "-" | "#" => {
                self.expression(UNARY);
            }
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
            _ if token.is_string() => return Inferred::String,
            _ => {}
        }
        Inferred::Unknown
    }

    /// Reads the fields, indexes and calls that follow a name or a parenthesis.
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
            self.expression(LOOSEST);
            self.skip(",");
        }
    }

    /// Reads from just after `{`. `construct` in `tables.lua` says what `__table` takes.
    fn constructor(&mut self) {
        let start = self.at - 1;
        let mut keys = Vec::new();
        let mut has_computed_key = false;
        while !self.skip("}") && !self.peek().is_empty() {
            if self.skip("[") {
                keys.push("false".to_owned());
                has_computed_key = true;
                self.computed_key(keys.len());
            } else if self.text(self.at + 1) == "=" {
                keys.push(quoted(self.take().as_bytes()));
                self.skip("=");
            }
            self.expression(LOOSEST);
            if matches!(self.peek(), "," | ";") {
                self.at += 1;
            }
        }
        let order = if keys.is_empty() { String::new() } else { format!(",{{{}}},{has_computed_key}", keys.join(",")) };
        // The outer parentheses make `f{}` a call still, and `return {}` no tail call.
        self.wrap(start, "(__table(", &format!("{order}))"));
    }

    /// Reads from just after the `[` of `[key] =`, and makes that `[{position, (key)}] =`.
    fn computed_key(&mut self, position: usize) {
        self.replace_last(format!("[{{{position},("));
        self.expressions_until("]");
        self.replace_last(")}]");
        self.skip("=");
    }

    /// Reads from just after `function`, with or without a name.
    fn function(&mut self) {
        while !matches!(self.peek(), ")" | "") {
            self.at += 1;
        }
        let parameters_end = self.at;
        let is_variadic = self.text(parameters_end - 1) == "...";
        self.at += 1;

        let outer = std::mem::take(&mut self.mentions);
        self.block();
        self.skip("end");
        let inner = self.mentions;
        if is_variadic && inner.arg && !inner.dots {
            self.insert_after(parameters_end, " local arg = __arg(...);");
        }
        // The `arg` of an inner function may be the outer function's, but its `...` is always its own.
        self.mentions = Mentions { arg: outer.arg || inner.arg, dots: outer.dots };
    }
}

/// How tightly a binary operator binds to each side. These are the numbers of Lua's own parser.
#[derive(Clone, Copy)]
struct Precedence {
    left: u8,
    right: u8,
}

impl Precedence {
    fn of(operator: &str) -> Option<Self> {
        let left = match operator {
            "or" => 1,
            "and" => 2,
            "<" | ">" | "<=" | ">=" | "~=" | "==" => 3,
            ".." => 5,
            "+" | "-" => 6,
            "*" | "/" | "%" => 7,
            "^" => 10,
            _ => return None,
        };
        let is_right_associative = matches!(operator, ".." | "^");
        Some(Self { left, right: if is_right_associative { left - 1 } else { left } })
    }
}
