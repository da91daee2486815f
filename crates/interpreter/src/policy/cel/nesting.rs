//! A bound on an expression's depth from its tokens alone. The parser counts only brackets, yet it also recurses over
//! chains such as `a.f().f()` and `a ? b : c ? d : e`.

use std::mem;

use cel::parser::pratt_parser::{Lexer, TokenKind};

/// Far more than any tree that is let through needs, and far less than would overflow the parser's stack.
const LONGEST_CHAIN: usize = 256;

/// What has been read so far between one pair of brackets, or outside all of them.
#[derive(Default)]
struct Level {
    /// How many operators outside these brackets may end up above them in the tree.
    above: usize,
    /// The `?` since the last comma.
    conditionals: usize,
    /// The other operators since the last comma, `&&` or `||`. The operands of those three do not nest.
    operators: usize,
    /// The depth of the deepest brackets among those operators' operands.
    deepest_brackets: usize,
    /// The greatest depth that this level has reached.
    depth: usize,
}

impl Level {
    /// The level inside a bracket that opens here.
    fn inside(&self) -> Self {
        Self { above: self.above + self.conditionals + self.operators, ..Self::default() }
    }

    fn start_operand(&mut self) {
        self.operators = 0;
        self.deepest_brackets = 0;
    }
}

pub(super) fn is_safe_to_parse(text: &str) -> bool {
    let mut lexer = Lexer::new(text);
    let mut level = Level::default();
    let mut outer_levels = Vec::new();
    let mut previous = TokenKind::TokEnd;
    // Every token takes at least a byte.
    for _ in 0..text.len() {
        let token = lexer.lex().kind;
        match token {
            TokenKind::TokEnd => break,
            TokenKind::TokLeftParen | TokenKind::TokLeftBracket | TokenKind::TokLeftBrace => {
                level.operators += 1;
                let inside = level.inside();
                outer_levels.push(mem::replace(&mut level, inside));
            }
            TokenKind::TokRightParen | TokenKind::TokRightBracket | TokenKind::TokRightBrace => {
                if let Some(outer) = outer_levels.pop() {
                    let closed = mem::replace(&mut level, outer);
                    level.deepest_brackets = level.deepest_brackets.max(closed.depth);
                }
            }
            TokenKind::TokComma => {
                level.conditionals = 0;
                level.start_operand();
            }
            TokenKind::TokLogicalAnd | TokenKind::TokLogicalOr => level.start_operand(),
            // The `?` of `a.?b` starts no conditional.
            TokenKind::TokQuestion if previous != TokenKind::TokDot => level.conditionals += 1,
            TokenKind::TokWhitespace | TokenKind::TokComment | TokenKind::TokIdent | TokenKind::TokString => {}
            _ => level.operators += 1,
        }
        previous = token;
        level.depth = level.depth.max(level.conditionals + level.operators + level.deepest_brackets);
        if level.above + level.depth > LONGEST_CHAIN {
            return false;
        }
    }
    true
}
