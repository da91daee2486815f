//! Takes kubectl's own messages out of a dump.
//!
//! `2>&1` puts them among the objects, and YAML would take most of them for fields.

use std::{collections::HashSet, mem};

use anyhow::ensure;
use vitals_core::text::shortened;

use crate::{input::decoder::Decoder, output};

/// Each different error that kubectl logged is shown. A dump with more than this is refused.
const MOST_LOGGED_ERRORS: usize = 100;
const LONGEST_EXCERPT: usize = 300;

/// A dump's text, with an empty line in place of each of kubectl's messages.
pub(super) struct MessageFilter {
    decoder: Decoder,
    file_name: String,
    /// The start of a line whose end is in the decoder's next block.
    unfinished_line: String,
    /// False in the middle of a line that is longer than a block.
    is_at_line_start: bool,
    has_warned: bool,
    shown_errors: HashSet<String>,
}

impl MessageFilter {
    pub(super) fn new(decoder: Decoder, file_name: String) -> Self {
        Self {
            decoder,
            file_name,
            unfinished_line: String::new(),
            is_at_line_start: true,
            has_warned: false,
            shown_errors: HashSet::new(),
        }
    }

    /// The next block of the text, or none after the last.
    pub(super) fn next_block(&mut self) -> anyhow::Result<Option<String>> {
        let Some(lines) = self.next_lines()? else { return Ok(None) };
        let mut kept = String::with_capacity(lines.len());
        for line in lines.split_inclusive('\n') {
            if self.is_at_line_start {
                kept.push_str(self.filter(line)?);
            } else {
                kept.push_str(line);
            }
            self.is_at_line_start = line.ends_with('\n');
        }
        Ok(Some(kept))
    }

    /// The decoder's next block, cut at its last line break if it has one, so that a message is seen whole.
    fn next_lines(&mut self) -> anyhow::Result<Option<String>> {
        let mut lines = mem::take(&mut self.unfinished_line);
        match self.decoder.next_block()? {
            Some(block) => lines.push_str(&block),
            None if lines.is_empty() => return Ok(None),
            None => {}
        }
        if let Some(last_break) = lines.rfind('\n') {
            self.unfinished_line = lines.split_off(last_break + 1);
        }
        Ok(Some(lines))
    }

    /// What is to be parsed of a line.
    fn filter<'a>(&mut self, line: &'a str) -> anyhow::Result<&'a str> {
        // Files joined with `cat` keep their byte-order marks.
        let line = line.strip_prefix('\u{feff}').unwrap_or(line);
        ensure!(!line.starts_with("Error from server"), "kubectl could not get every object: {}", excerpt(line));
        let is_message = line.starts_with("Warning: ") || line.starts_with("No resources found") || is_klog(line);
        if !is_message || !line.ends_with('\n') {
            return Ok(line);
        }
        let is_logged_error = line.starts_with('E');
        if is_logged_error {
            self.show_logged_error(line)?;
        } else {
            self.warn_once(line);
        }
        Ok("\n")
    }

    fn warn_once(&mut self, line: &str) {
        if !self.has_warned {
            let name = &self.file_name;
            output::warn(&format!("{name} has lines from kubectl that are passed over, such as: {}", excerpt(line)));
            self.has_warned = true;
        }
    }

    /// Such an error may mean that objects are missing, or only that an aggregated API is down. The user must decide.
    fn show_logged_error(&mut self, line: &str) -> anyhow::Result<()> {
        let message = line.split_once("] ").map_or(line, |(_time_and_source, message)| message);
        let message = excerpt(message);
        if self.shown_errors.contains(&message) {
            return Ok(());
        }
        ensure!(
            self.shown_errors.len() < MOST_LOGGED_ERRORS,
            "kubectl logged more than the limit of {MOST_LOGGED_ERRORS} different errors, such as: {message}"
        );
        output::warn(&format!("{} may lack objects, since kubectl logged an error: {message}", self.file_name));
        self.shown_errors.insert(message);
        Ok(())
    }
}

/// Whether a line is from klog, as `W0102 15:04:05.000000    1234 warnings.go:70] ...` is.
fn is_klog(line: &str) -> bool {
    let is_date = |date: &str| date.bytes().all(|byte| byte.is_ascii_digit());
    line.starts_with(['I', 'W', 'E']) && line.get(1..5).is_some_and(is_date) && line.contains(".go:")
}

/// A line of the dump, cut to fit in a message.
pub(super) fn excerpt(line: &str) -> String {
    shortened(line.trim_end(), LONGEST_EXCERPT).into_owned()
}
