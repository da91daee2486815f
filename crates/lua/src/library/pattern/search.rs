//! Matches a pattern by backtracking, without recursion and under the call's time limit.

use std::ops::Range;

use mlua::Lua;

use super::parse::{CaptureKind, Item, Pattern};
use crate::meter;

/// Bytes examined between looks at the clock.
const CHECK_INTERVAL: usize = 50_000;

/// Where a pattern matched, in offsets of the subject.
pub(crate) struct Match {
    pub(crate) whole: Range<usize>,
    pub(crate) captures: Vec<Capture>,
}

#[derive(Clone)]
pub(crate) enum Capture {
    Text(Range<usize>),
    /// Counted from 1.
    Position(usize),
}

impl Match {
    /// Where the search for the next match starts. After an empty match, that is one byte on.
    pub(crate) fn next_start(&self) -> usize {
        self.whole.end.max(self.whole.start + 1)
    }

    /// The captures, or the whole match if the pattern has none.
    pub(crate) fn values(&self) -> Vec<Capture> {
        if self.captures.is_empty() { vec![Capture::Text(self.whole.clone())] } else { self.captures.clone() }
    }
}

/// The first match that starts at `from` or later.
pub(crate) fn search(lua: &Lua, pattern: &Pattern, subject: &[u8], from: usize) -> mlua::Result<Option<Match>> {
    let spans = vec![0..0; pattern.captures.len()];
    let mut matcher = Matcher { lua, pattern, subject, spans, choices: Vec::new(), work: 0 };
    for start in from..=subject.len() {
        if let Some(end) = matcher.match_at(start)? {
            return Ok(Some(Match { whole: start..end, captures: matcher.captures() }));
        }
        if pattern.is_anchored {
            break;
        }
    }
    Ok(None)
}

/// How far an attempt has come.
#[derive(Clone, Copy)]
struct Progress {
    /// The index of the next item to match.
    item: usize,
    /// Where in the subject that item must match.
    offset: usize,
}

/// A repetition that has matched, and that may still end elsewhere. There is at most one for each item.
struct Choice {
    item: usize,
    /// The earliest end that it may have.
    earliest_end: usize,
    /// The end that is being tried.
    end: usize,
}

struct Matcher<'a> {
    lua: &'a Lua,
    pattern: &'a Pattern,
    subject: &'a [u8],
    /// What each capture holds so far.
    spans: Vec<Range<usize>>,
    /// The places to backtrack to, latest last.
    choices: Vec<Choice>,
    /// Bytes examined since the last look at the clock.
    work: usize,
}

impl Matcher<'_> {
    /// The end of the match that starts here, if there is one.
    fn match_at(&mut self, start: usize) -> mlua::Result<Option<usize>> {
        let mut progress = Progress { item: 0, offset: start };
        while let Some(item) = self.pattern.items.get(progress.item) {
            self.check_limits()?;
            if let Some(length) = self.match_item(item, progress) {
                progress = Progress { item: progress.item + 1, offset: progress.offset + length };
            } else if let Some(alternative) = self.backtrack() {
                progress = alternative;
            } else {
                return Ok(None);
            }
        }
        Ok(Some(progress.offset))
    }

    fn check_limits(&mut self) -> mlua::Result<()> {
        self.work += 1;
        if self.work > CHECK_INTERVAL {
            self.work = 0;
            meter::check_limits(self.lua)?;
        }
        Ok(())
    }

    /// How many bytes the next item takes at its first try, if it matches.
    fn match_item(&mut self, item: &Item, progress: Progress) -> Option<usize> {
        let offset = progress.offset;
        let rest = self.subject.get(offset..)?;
        match *item {
            Item::Greedy { ref set, min, max } => {
                let length = rest.iter().take(max).take_while(|byte| set.contains(**byte)).count();
                self.work += length;
                if length > min {
                    self.choices.push(Choice { item: progress.item, earliest_end: offset + min, end: offset + length });
                }
                (length >= min).then_some(length)
            }
            Item::Lazy(_) => {
                self.choices.push(Choice { item: progress.item, earliest_end: offset, end: offset });
                Some(0)
            }
            Item::Open(capture) => {
                self.spans.get_mut(capture)?.start = offset;
                Some(0)
            }
            Item::Close(capture) => {
                self.spans.get_mut(capture)?.end = offset;
                Some(0)
            }
            Item::Balanced { opening, closing } => self.balanced_length(rest, opening, closing),
            Item::Backreference(capture) => {
                let text = self.subject.get(self.spans.get(capture)?.clone())?;
                self.work += text.len();
                rest.starts_with(text).then_some(text.len())
            }
            Item::End => rest.is_empty().then_some(0),
        }
    }

    fn balanced_length(&mut self, text: &[u8], opening: u8, closing: u8) -> Option<usize> {
        if text.first() != Some(&opening) {
            return None;
        }
        let mut depth = 1_usize;
        for (offset, &byte) in text.iter().enumerate().skip(1) {
            self.work += 1;
            if byte == closing {
                depth -= 1;
            } else if byte == opening {
                depth += 1;
            }
            if depth == 0 {
                return Some(offset + 1);
            }
        }
        None
    }

    /// Moves the end of the latest repetition that can still move by one byte, and goes on from there.
    fn backtrack(&mut self) -> Option<Progress> {
        loop {
            let choice = self.choices.last_mut()?;
            match self.pattern.items.get(choice.item)? {
                Item::Lazy(set) if self.subject.get(choice.end).is_some_and(|byte| set.contains(*byte)) => {
                    choice.end += 1;
                }
                Item::Greedy { .. } if choice.end > choice.earliest_end => choice.end -= 1,
                _ => {
                    self.choices.pop();
                    continue;
                }
            }
            return Some(Progress { item: choice.item + 1, offset: choice.end });
        }
    }

    fn captures(&self) -> Vec<Capture> {
        let capture = |(span, kind): (&Range<usize>, &CaptureKind)| match kind {
            CaptureKind::Text => Capture::Text(span.clone()),
            CaptureKind::Position => Capture::Position(span.start + 1),
        };
        self.spans.iter().zip(&self.pattern.captures).map(capture).collect()
    }
}
