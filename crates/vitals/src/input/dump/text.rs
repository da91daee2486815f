//! A dump's text, a character at a time, less what kubectl wrote to standard error.

use std::collections::HashSet;

use anyhow::ensure;

use crate::{
    input::{encoding::Blocks, json},
    output,
};

/// Each different error that kubectl logged is shown. A dump with more than this is refused.
const MOST_LOGGED_ERRORS: usize = 100;

/// The text comes in parts, each for a parser of its own: a JSON value, or else all the rest as YAML.
pub(super) struct Text {
    blocks: Blocks,
    name: String,
    /// Whole lines, unless one is longer than a block.
    buffer: String,
    /// How much of the buffer has been handed out.
    position: usize,
    /// The start of the line that follows the buffer.
    partial_line: String,
    starts_a_line: bool,
    has_warned: bool,
    /// The messages of the logged errors that have been shown.
    logged_errors: HashSet<String>,
    part: Part,
    /// What is left to hand out of an escape, backwards.
    escape: String,
    /// The line of the next character, from 1.
    pub(super) line: usize,
    /// Whether a character has been asked for after the last.
    pub(super) has_ended: bool,
    /// Why the text ended early, if it did.
    pub(super) failure: Option<anyhow::Error>,
}

enum Part {
    Json(json::Nesting),
    Yaml,
    Ended,
}

impl Text {
    pub(super) fn new(blocks: Blocks, name: String) -> Self {
        Self {
            blocks,
            name,
            buffer: String::new(),
            position: 0,
            partial_line: String::new(),
            starts_a_line: true,
            has_warned: false,
            logged_errors: HashSet::new(),
            part: Part::Ended,
            escape: String::new(),
            line: 1,
            has_ended: false,
            failure: None,
        }
    }

    /// Goes on to the next part. Returns false if there is none.
    pub(super) fn begin_part(&mut self) -> anyhow::Result<bool> {
        while self.unread().trim_ascii_start().is_empty() {
            self.line += self.unread().matches('\n').count();
            if !self.refill()? {
                return Ok(false);
            }
        }
        self.part = if json::starts(self.unread()) { Part::Json(json::Nesting::default()) } else { Part::Yaml };
        Ok(true)
    }

    /// The next character of the part.
    pub(super) fn next_char(&mut self) -> Option<char> {
        if let Some(c) = self.escape.pop() {
            return Some(c);
        }
        if matches!(self.part, Part::Ended) {
            return None;
        }
        while self.position == self.buffer.len() {
            let refilled = self.refill();
            if !matches!(refilled, Ok(true)) {
                self.failure = refilled.err();
                self.has_ended = true;
                self.part = Part::Ended;
                return None;
            }
        }
        let c = self.unread().chars().next()?;
        self.position += c.len_utf8();
        self.line += usize::from(c == '\n');
        if let Part::Json(nesting) = &mut self.part {
            if nesting.ends_with(c) {
                self.part = Part::Ended;
            } else if let Some(escape) = json::escape(c) {
                self.escape = escape.chars().rev().collect();
                return self.escape.pop();
            }
        }
        Some(c)
    }

    fn unread(&self) -> &str {
        self.buffer.get(self.position..).unwrap_or_default()
    }

    /// Replaces the buffer with the next lines. Returns false if there are none.
    fn refill(&mut self) -> anyhow::Result<bool> {
        let mut lines = std::mem::take(&mut self.partial_line);
        let has_more = self.blocks.append_to(&mut lines)?;
        if let Some(last_break) = lines.rfind('\n') {
            self.partial_line = lines.split_off(last_break + 1);
        }
        self.buffer.clear();
        self.position = 0;
        for line in lines.split_inclusive('\n') {
            let kept = if self.starts_a_line { self.sift(line)? } else { line };
            self.buffer.push_str(kept);
            self.starts_a_line = line.ends_with('\n');
        }
        Ok(has_more || !lines.is_empty())
    }

    /// What is to be parsed of a line. `2>&1` puts kubectl's own lines among the objects, and YAML would take most of
    /// them for fields.
    fn sift<'a>(&mut self, line: &'a str) -> anyhow::Result<&'a str> {
        // Files joined with `cat` keep their byte-order marks.
        let line = line.strip_prefix('\u{feff}').unwrap_or(line);
        ensure!(!line.starts_with("Error from server"), "kubectl could not get every object: {}", quoted(line));
        let is_note = line.starts_with("Warning: ") || line.starts_with("No resources found") || is_logged(line);
        if !is_note || !line.ends_with('\n') {
            return Ok(line);
        }
        if line.starts_with('E') {
            self.show_logged_error(line)?;
        } else if !self.has_warned {
            output::warn(&format!(
                "{} has lines from kubectl that are passed over, such as: {}",
                self.name,
                quoted(line)
            ));
            self.has_warned = true;
        }
        Ok("\n")
    }

    /// Such an error may mean that objects are missing, or only that an aggregated API is down, so the user must see it.
    fn show_logged_error(&mut self, line: &str) -> anyhow::Result<()> {
        let message = line.split_once("] ").map_or(line, |(_time_and_source, message)| message);
        let message = quoted(message);
        if self.logged_errors.contains(&message) {
            return Ok(());
        }
        ensure!(
            self.logged_errors.len() < MOST_LOGGED_ERRORS,
            "kubectl logged more than the limit of {MOST_LOGGED_ERRORS} different errors, such as: {message}"
        );
        output::warn(&format!("{} may lack objects, since kubectl logged an error: {message}", self.name));
        self.logged_errors.insert(message);
        Ok(())
    }
}

/// Whether a line is from klog, as `W0102 15:04:05.000000    1234 warnings.go:70] ...` is.
fn is_logged(line: &str) -> bool {
    let is_date = |date: &str| date.bytes().all(|byte| byte.is_ascii_digit());
    line.starts_with(['I', 'W', 'E']) && line.get(1..5).is_some_and(is_date) && line.contains(".go:")
}

/// A line, cut to fit in a message.
pub(super) fn quoted(line: &str) -> String {
    vitals_core::text::shortened(line.trim_end(), 300).into_owned()
}
