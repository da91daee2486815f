//! A bound on an expression's depth from its tokens alone. The parser counts only brackets, and recurses over chains
//! such as `a.f().f()` and `a ? b : c ? d : e` as well.

use cel::parser::pratt_parser::{Lexer, TokenKind};

/// Far more than any tree that is let through needs, and far less than would overflow the parser's stack.
const LONGEST_CHAIN: usize = 256;

/// What has been read between one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The operators outside the brackets that this may end up beneath.
    outer: usize,
    /// The `?` since the last comma.
    conditionals: usize,
    /// The other operators since the last comma, `&&` or `||`, whose operands do not nest, and the deepest brackets there.
    operators: usize,
    inner: usize,
    deepest: usize,
}

pub(super) fn is_safe_to_parse(text: &str) -> bool {
    let (mut lexer, mut open, mut level) = (Lexer::new(text), Vec::new(), Level::default());
    let mut previous = TokenKind::TokEnd;
    // Every token takes at least a byte.
    for _ in 0..text.len() {
        let token = lexer.lex().kind;
        match token {
            TokenKind::TokEnd => break,
            TokenKind::TokLeftParen | TokenKind::TokLeftBracket | TokenKind::TokLeftBrace => {
                level.operators += 1;
                open.push(level);
                level = Level { outer: level.outer + level.conditionals + level.operators, ..Level::default() };
            }
            TokenKind::TokRightParen | TokenKind::TokRightBracket | TokenKind::TokRightBrace => {
                level = open.pop().map_or(level, |around| Level { inner: around.inner.max(level.deepest), ..around });
            }
            TokenKind::TokComma => level = Level { conditionals: 0, operators: 0, inner: 0, ..level },
            TokenKind::TokLogicalAnd | TokenKind::TokLogicalOr => level = Level { operators: 0, inner: 0, ..level },
            TokenKind::TokQuestion if previous != TokenKind::TokDot => level.conditionals += 1,
            TokenKind::TokWhitespace | TokenKind::TokComment | TokenKind::TokIdent | TokenKind::TokString => {}
            _ => level.operators += 1,
        }
        previous = token;
        level.deepest = level.deepest.max(level.conditionals + level.operators + level.inner);
        if level.outer + level.deepest > LONGEST_CHAIN {
            return false;
        }
    }
    true
}
