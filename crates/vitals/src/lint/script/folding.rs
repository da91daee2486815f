//! What YAML does to a script that is not in a literal block: it joins the script's lines with spaces.

use std::ops::Range;

use full_moon::tokenizer::{Token, TokenKind};
use vitals_core::json::digest_of;
use vitals_interpreter::Script;

use super::tokens;
use crate::input::Lines;

/// A line of code that YAML has joined to the comment above it.
pub(super) struct SwallowedCode<'a> {
    pub(super) code: &'a str,
    /// The byte of the script at which the code starts.
    pub(super) offset: usize,
    /// The line of the file on which the comment starts.
    pub(super) comment_line: usize,
}

/// The first line of code that each comment has swallowed, for the comments that have.
pub(super) fn swallowed_code<'a>(text: &'a str, tokens: &[Token], lines: &Lines) -> Vec<SwallowedCode<'a>> {
    let mut swallowed = Vec::new();
    for comment in tokens.iter().filter(|token| token.token_kind() == TokenKind::SingleLineComment) {
        let comment = tokens::bytes(comment);
        let comment_line = lines.line(comment.start);
        for part in lines.joined_parts(comment) {
            let offset = part.start;
            let code = text.get(part).unwrap_or_default().trim_end();
            if is_code(code) {
                swallowed.push(SwallowedCode { code, offset, comment_line });
                break;
            }
        }
    }
    swallowed
}

/// Whether a line reads as Lua, and not as another comment or the wrapped end of a sentence.
fn is_code(line: &str) -> bool {
    let tokens = tokens::of(line);
    let significant = tokens.iter().filter(|token| !token.token_type().is_trivia());
    let kinds: Vec<_> = significant.map(Token::token_kind).filter(|kind| *kind != TokenKind::Eof).collect();
    let is_word = |kind: &TokenKind| matches!(kind, TokenKind::Identifier | TokenKind::Number);
    let has_two_words_in_a_row = kinds.windows(2).any(|pair| pair.iter().all(is_word));
    let ends_a_sentence = line.ends_with('.') && !line.ends_with("..") && !line.contains("--");
    let is_prose = ends_a_sentence || (has_two_words_in_a_row && !line.contains('='));
    kinds.contains(&TokenKind::Symbol) && !is_prose
}

/// The script with a line break in place of each space that YAML made of one. No byte moves.
pub(super) fn unfolded(script: &Script, tokens: &[Token], lines: &Lines) -> Script {
    let mut source = script.source.clone();
    for space in tokens.iter().filter(|token| token.token_kind() == TokenKind::Whitespace) {
        let space = tokens::bytes(space);
        if is_folded_line_break(&source, &space, lines) {
            source.replace_range(space.end - 1..space.end, "\n");
        }
    }
    // The interpreter keeps compiled scripts by their digest, so another text needs another digest.
    let digest = format!("{}, unfolded at {:x}", script.digest, digest_of(&source)).into();
    Script { origin: script.origin.clone(), operation: script.operation, source, digest }
}

/// Whether some white space stands for a line break of the file, and its last byte can safely become one again.
fn is_folded_line_break(source: &str, space: &Range<usize>, lines: &Lines) -> bool {
    if space.start == 0 || lines.line(space.start - 1) == lines.line(space.end) {
        return false;
    }
    let before = source.get(..space.start).unwrap_or_default();
    let from_last_byte = source.get(space.end - 1..).unwrap_or_default();
    // In Lua 5.1, a call's parenthesis must be on the line of its function.
    let precedes_parenthesis = from_last_byte.starts_with(" (");
    from_last_byte.starts_with(' ') && !precedes_parenthesis && !before.ends_with('\n')
}
