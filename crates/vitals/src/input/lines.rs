//! From a byte of a string to the line of the file on which it was written.
//!
//! Folding, indentation and chomping change only white space. So the visible characters of a string and of its
//! spelling in the file pair off one to one, once quotes and escapes are accounted for.

use std::{ops::Range, str::CharIndices};

use serde_saphyr::granit_parser::ScalarKind;

use super::{file::File, node::Scalar};

/// The file's line for each byte of one string.
pub(crate) struct Lines {
    first_line: usize,
    /// One for each line of the file that has some of the string, in order.
    starts: Vec<LineStart>,
    /// Whether YAML has joined lines that the author meant to be apart.
    is_folded: bool,
}

/// The first visible byte of the string that stands on a line of the file.
struct LineStart {
    byte: usize,
    line: usize,
}

impl Lines {
    /// The lines of a value that is taken to stand on one line.
    pub(super) fn single(line: usize) -> Self {
        Self { first_line: line, starts: Vec::new(), is_folded: false }
    }

    /// The lines of a scalar, if it is a string.
    pub(super) fn of(scalar: &Scalar, file: &File) -> Option<Self> {
        let text = scalar.value.as_str()?;
        let bytes = scalar.bytes.as_ref()?;
        let spelling = file.text.get(bytes.clone()).unwrap_or_default();

        // The characters are paired from the end, since the spelling of a block may begin with its header.
        let in_text = text.char_indices().filter(|&(_, c)| !is_blank(c)).map(|(byte, _)| byte).rev();
        let in_spelling = visible_offsets(spelling, scalar.style).into_iter().rev();
        let mut starts = Vec::new();
        for (byte, offset) in in_text.zip(in_spelling) {
            starts.push(LineStart { byte, line: file.line(bytes.start + offset) });
        }
        starts.reverse();
        starts.dedup_by_key(|start| start.line);

        // A program that writes line breaks as \n wraps wherever it likes, and means nothing by it.
        let is_wrapped = scalar.style == ScalarKind::DoubleQuoted && spelling.contains("\\n");
        let is_folded = scalar.style != ScalarKind::Literal && !is_wrapped;
        let first_line = starts.first().map_or_else(|| file.line(bytes.start), |start| start.line);
        Some(Self { first_line, starts, is_folded })
    }

    /// The file's line for a visible byte of the string.
    pub(crate) fn line(&self, byte: usize) -> usize {
        self.starts[..self.starts_up_to(byte)].last().map_or(self.first_line, |start| start.line)
    }

    /// The parts of one line of the string that YAML has joined to it from later lines of the file.
    pub(crate) fn joined_parts(&self, line_of_string: Range<usize>) -> Vec<Range<usize>> {
        if !self.is_folded {
            return Vec::new();
        }
        let later = self.starts.iter().skip(self.starts_up_to(line_of_string.start));
        let mut bounds: Vec<_> = later.map(|start| start.byte).take_while(|&byte| byte < line_of_string.end).collect();
        bounds.push(line_of_string.end);
        bounds.array_windows().map(|&[start, end]| start..end).collect()
    }

    /// How many lines start at or before a byte of the string.
    fn starts_up_to(&self, byte: usize) -> usize {
        self.starts.partition_point(|start| start.byte <= byte)
    }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// The offset in `spelling` of each visible character that it stands for.
fn visible_offsets(spelling: &str, style: ScalarKind) -> Vec<usize> {
    let mut chars = spelling.char_indices();
    if matches!(style, ScalarKind::SingleQuoted | ScalarKind::DoubleQuoted) {
        // The quotes around the string stand for nothing.
        chars.next();
        chars.next_back();
    }
    let mut offsets = Vec::new();
    while let Some((offset, c)) = chars.next() {
        let is_visible = match (style, c) {
            // Two quotes stand for one.
            (ScalarKind::SingleQuoted, '\'') => chars.next().is_some(),
            (ScalarKind::DoubleQuoted, '\\') => take_escape(&mut chars),
            _ => !is_blank(c),
        };
        if is_visible {
            offsets.push(offset);
        }
    }
    offsets
}

/// Takes what follows a backslash, and tells whether that stands for a visible character.
fn take_escape(chars: &mut CharIndices<'_>) -> bool {
    let digit_count = match chars.next() {
        Some((_, 'x')) => 2,
        Some((_, 'u')) => 4,
        Some((_, 'U')) => 8,
        Some((_, 'n' | 'r' | 't')) | None => return false,
        Some((_, other)) => return !is_blank(other),
    };
    let digits: String = chars.take(digit_count).map(|(_, digit)| digit).collect();
    match u32::from_str_radix(&digits, 16) {
        // A surrogate pair is one character, so only its first half counts.
        Ok(0xd800..0xdc00) => true,
        Ok(code) => char::from_u32(code).is_some_and(|c| !is_blank(c)),
        Err(_) => false,
    }
}
