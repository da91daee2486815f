//! From a place in a string to the line of the file on which it was written.
//!
//! Folding, indentation and chomping change only white space. So the visible characters of a string and of its
//! spelling pair off one to one, once quotes and escapes are accounted for.

use std::{ops::Range, str::CharIndices};

use serde_saphyr::granit_parser::ScalarKind;

use super::file::File;

/// The file's line for each byte of one string.
pub(crate) struct Lines {
    first: usize,
    /// For each line of the file that has some of the string: the string's first visible byte on it, and the line.
    starts: Vec<(usize, usize)>,
    folded: bool,
}

impl Lines {
    pub(super) fn single(line: usize) -> Self {
        Self { first: line, starts: Vec::new(), folded: false }
    }

    pub(super) fn of(text: &str, style: ScalarKind, file: &File, span: Range<usize>) -> Self {
        let spelling = file.text.get(span.clone()).unwrap_or_default();
        let visible = text.char_indices().filter(|&(_, c)| !is_blank(c));
        // Paired from the end, since a block's span may begin with its header.
        let pairs = visible.rev().zip(visible_in(spelling, style).into_iter().rev());
        let mut starts: Vec<_> = pairs.map(|((byte, _), spelt)| (byte, file.line(span.start + spelt))).collect();
        starts.reverse();
        starts.dedup_by_key(|&mut (_, line)| line);
        // A program that writes line breaks as \n wraps wherever it likes, and means nothing by it.
        let wrapped = style == ScalarKind::DoubleQuoted && spelling.contains("\\n");
        let first = starts.first().map_or_else(|| file.line(span.start), |&(_, line)| line);
        Self { first, starts, folded: style != ScalarKind::Literal && !wrapped }
    }

    /// The file's line for a visible byte of the string.
    pub(crate) fn line(&self, byte: usize) -> usize {
        let before = self.starts.partition_point(|&(start, _)| start <= byte);
        before.checked_sub(1).and_then(|index| self.starts.get(index)).map_or(self.first, |&(_, line)| line)
    }

    /// The parts of `range`, one line of the string, that YAML joined to it from later lines of the file.
    pub(crate) fn joined(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let later = self.starts.iter().skip(self.starts.partition_point(|&(start, _)| start <= range.start));
        let starts = later.map(|&(start, _)| start).take_while(|&start| self.folded && start < range.end);
        starts.clone().zip(starts.skip(1).chain([range.end])).map(|(start, end)| start..end).collect()
    }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// The offset in `spelling` of each visible character that it stands for.
fn visible_in(spelling: &str, style: ScalarKind) -> Vec<usize> {
    let quoted = matches!(style, ScalarKind::SingleQuoted | ScalarKind::DoubleQuoted);
    let mut chars = spelling.char_indices();
    if quoted {
        chars.next();
        chars.next_back();
    }
    let mut offsets = Vec::new();
    while let Some((offset, c)) = chars.next() {
        let meant = match (style, c) {
            (ScalarKind::SingleQuoted, '\'') => chars.next().map(|(_, quote)| quote),
            (ScalarKind::DoubleQuoted, '\\') => escaped(&mut chars),
            _ => Some(c),
        };
        if meant.is_some_and(|c| !is_blank(c)) {
            offsets.push(offset);
        }
    }
    offsets
}

/// Consumes an escape, and gives a character that is blank if and only if the escape's is.
fn escaped(chars: &mut CharIndices<'_>) -> Option<char> {
    let digits = match chars.next()?.1 {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        'n' | 'r' | 't' => return Some(' '),
        other => return Some(other),
    };
    match chars.take(digits).try_fold(0, |code, (_, digit)| Some(code << 4 | digit.to_digit(16)?))? {
        // A surrogate pair is one character, which its first half stands for.
        0xd800..0xdc00 => Some(char::REPLACEMENT_CHARACTER),
        code => char::from_u32(code),
    }
}
