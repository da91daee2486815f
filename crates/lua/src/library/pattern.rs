//! Lua patterns, as Karmada reads them. Lua's own matcher cannot be stopped, and some patterns backtrack for hours.

use std::{ops::Range, sync::LazyLock};

use mlua::Lua;

use crate::meter;

/// Karmada's limit, which also bounds the memory of a compiled pattern.
const LENGTH_LIMIT: usize = 1_000_000;
/// Bytes examined between looks at the clock.
const CHECK_INTERVAL: usize = 50_000;

pub(super) struct Pattern {
    items: Vec<Item>,
    /// For each capture, whether it is a position: `()`.
    captures: Vec<bool>,
    anchored: bool,
}

enum Item {
    /// From `min` to `max` bytes of a set, as many as possible.
    Greedy {
        set: Set,
        min: usize,
        max: usize,
    },
    /// As few as possible.
    Lazy(Set),
    Open(usize),
    Close(usize),
    Balanced(u8, u8),
    Backreference(usize),
    End,
}

#[derive(Clone, Copy, Default)]
struct Set([u64; 4]);

impl Set {
    fn of(members: impl IntoIterator<Item = u8>) -> Self {
        let mut set = Self::default();
        for byte in members {
            set.0[usize::from(byte / 64)] |= 1 << (byte % 64);
        }
        set
    }

    fn only(byte: u8) -> Self {
        Self::of([byte])
    }

    /// What `%` and this byte stand for.
    fn escaped(byte: u8) -> Self {
        static CLASSES: LazyLock<Vec<Set>> = LazyLock::new(|| (0..=u8::MAX).map(Set::class).collect());
        CLASSES[usize::from(byte)]
    }

    fn class(byte: u8) -> Self {
        let class: fn(&u8) -> bool = match byte.to_ascii_lowercase() {
            b'a' => u8::is_ascii_alphabetic,
            b'c' => u8::is_ascii_control,
            b'd' => u8::is_ascii_digit,
            b'l' => u8::is_ascii_lowercase,
            b'p' => u8::is_ascii_punctuation,
            b's' => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
            b'u' => u8::is_ascii_uppercase,
            b'w' => u8::is_ascii_alphanumeric,
            b'x' => u8::is_ascii_hexdigit,
            b'z' => |byte| *byte == 0,
            _ => return Self::only(byte),
        };
        Self::of((0..=u8::MAX).filter(|member| class(member) == byte.is_ascii_lowercase()))
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn complement(self) -> Self {
        Self(self.0.map(|word| !word))
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }
}

pub(super) struct Match {
    pub(super) whole: Range<usize>,
    pub(super) captures: Vec<Capture>,
}

#[derive(Clone)]
pub(super) enum Capture {
    Text(Range<usize>),
    /// Counted from 1.
    Position(usize),
}

impl Match {
    /// Where the search for the next match starts.
    pub(super) fn following(&self) -> usize {
        self.whole.end.max(self.whole.start + 1)
    }

    /// The captures, or the whole match if the pattern has none.
    pub(super) fn values(&self) -> Vec<Capture> {
        if self.captures.is_empty() { vec![Capture::Text(self.whole.clone())] } else { self.captures.clone() }
    }
}

impl Pattern {
    pub(super) fn parse(source: &[u8]) -> Result<Self, &'static str> {
        if source.len() > LENGTH_LIMIT {
            return Err("the pattern is too long");
        }
        let mut rest = source.strip_prefix(b"^").unwrap_or(source);
        let mut pattern = Self { items: Vec::new(), captures: Vec::new(), anchored: rest.len() < source.len() };
        let mut open = Vec::new();
        loop {
            let item;
            (item, rest) = match rest {
                [] if open.is_empty() => return Ok(pattern),
                [] => return Err("unfinished capture"),
                [b'$'] => (Item::End, &[][..]),
                [b'(', after @ ..] => {
                    open.push(pattern.captures.len());
                    pattern.captures.push(after.starts_with(b")"));
                    (Item::Open(pattern.captures.len() - 1), after)
                }
                [b')', after @ ..] => (Item::Close(open.pop().ok_or("')' closes no capture")?), after),
                [b'%', b'b', opening, closing, after @ ..] => (Item::Balanced(*opening, *closing), after),
                [b'%', digit @ b'0'..=b'9', after @ ..] => {
                    let index = usize::from(digit - b'0').checked_sub(1);
                    let closed = index.filter(|index| *index < pattern.captures.len() && !open.contains(index));
                    (Item::Backreference(closed.ok_or("invalid capture index")?), after)
                }
                [b'%'] | [b'%', b'b', ..] => repeated(Set::default(), &[]),
                [b'%', byte, after @ ..] => repeated(Set::escaped(*byte), after),
                [b'.', after @ ..] => repeated(Set::default().complement(), after),
                [b'[', b'^', after @ ..] => bracketed(after).map(|(set, after)| repeated(set.complement(), after))?,
                [b'[', after @ ..] => bracketed(after).map(|(set, after)| repeated(set, after))?,
                [byte, after @ ..] => repeated(Set::only(*byte), after),
            };
            pattern.items.push(item);
        }
    }

    /// Whether a match can start only where the search does.
    pub(super) fn is_anchored(&self) -> bool {
        self.anchored
    }

    /// The first match that starts at `from` or later.
    pub(super) fn find(&self, lua: &Lua, subject: &[u8], from: usize) -> mlua::Result<Option<Match>> {
        let spans = vec![0..0; self.captures.len()];
        let mut search = Search { lua, items: &self.items, subject, spans, choices: Vec::new(), work: 0 };
        for start in (from..=subject.len()).take(if self.anchored { 1 } else { usize::MAX }) {
            if let Some(end) = search.run(start)? {
                let capture = |(span, is_position): (Range<usize>, &bool)| {
                    if *is_position { Capture::Position(span.start + 1) } else { Capture::Text(span) }
                };
                let captures = search.spans.into_iter().zip(&self.captures).map(capture).collect();
                return Ok(Some(Match { whole: start..end, captures }));
            }
        }
        Ok(None)
    }
}

fn repeated(set: Set, rest: &[u8]) -> (Item, &[u8]) {
    match rest {
        [b'*', after @ ..] => (Item::Greedy { set, min: 0, max: usize::MAX }, after),
        [b'+', after @ ..] => (Item::Greedy { set, min: 1, max: usize::MAX }, after),
        [b'?', after @ ..] => (Item::Greedy { set, min: 0, max: 1 }, after),
        [b'-', after @ ..] => (Item::Lazy(set), after),
        _ => (Item::Greedy { set, min: 1, max: 1 }, rest),
    }
}

/// Reads a set from just inside its `[`. In Karmada a `-` joins whatever is on either side of it, and the range is
/// empty unless both are plain bytes: `[%w-_]` matches nothing.
fn bracketed(mut rest: &[u8]) -> Result<(Set, &[u8]), &'static str> {
    let mut earlier = Set::default();
    // The latest member, and its byte if it is a plain one.
    let mut latest: Option<(Set, Option<u8>)> = None;
    let mut joining = false;
    loop {
        let member;
        (member, rest) = match (rest, latest) {
            ([b']', after @ ..], Some((set, _))) => {
                let dash = if joining { Set::only(b'-') } else { Set::default() };
                return Ok((earlier.union(set).union(dash), after));
            }
            ([b'-', after @ ..], Some(_)) => {
                (joining, rest) = (true, after);
                continue;
            }
            ([b'%', byte, after @ ..], _) => ((Set::escaped(*byte), None), after),
            ([byte, after @ ..], _) => ((Set::only(*byte), Some(*byte)), after),
            ([], _) => return Err("missing ']'"),
        };
        latest = Some(match (std::mem::take(&mut joining), latest, member) {
            (true, Some((_, Some(low))), (_, Some(high))) => (Set::of(low..=high), None),
            (true, ..) => (Set::default(), None),
            (false, ..) => {
                earlier = earlier.union(latest.unwrap_or_default().0);
                member
            }
        });
    }
}

/// A repetition that can still end elsewhere. There is at most one for each item.
struct Choice {
    item: usize,
    /// The earliest end that it may have, and the one being tried.
    earliest: usize,
    end: usize,
}

struct Search<'a> {
    lua: &'a Lua,
    items: &'a [Item],
    subject: &'a [u8],
    spans: Vec<Range<usize>>,
    choices: Vec<Choice>,
    work: usize,
}

impl Search<'_> {
    /// The end of the match that starts here, if there is one.
    fn run(&mut self, start: usize) -> mlua::Result<Option<usize>> {
        let (mut index, mut at) = (0, start);
        while let Some(item) = self.items.get(index) {
            self.work += 1;
            if self.work > CHECK_INTERVAL {
                self.work = 0;
                meter::check_time(self.lua)?;
            }
            (index, at) = match self.step(index, item, at).map(|end| (index, end)).or_else(|| self.backtrack()) {
                Some((matched, end)) => (matched + 1, end),
                None => return Ok(None),
            };
        }
        Ok(Some(at))
    }

    fn step(&mut self, index: usize, item: &Item, at: usize) -> Option<usize> {
        let rest = self.subject.get(at..)?;
        let length = match *item {
            Item::Greedy { ref set, min, max } => {
                let length = rest.iter().take(max).take_while(|byte| set.contains(**byte)).count();
                if length > min {
                    self.choices.push(Choice { item: index, earliest: at + min, end: at + length });
                }
                self.work += length;
                (length >= min).then_some(length)?
            }
            Item::Lazy(_) => {
                self.choices.push(Choice { item: index, earliest: at, end: at });
                0
            }
            Item::Open(capture) => self.spans.get_mut(capture).map(|span| span.start = at).map(|()| 0)?,
            Item::Close(capture) => self.spans.get_mut(capture).map(|span| span.end = at).map(|()| 0)?,
            Item::Balanced(opening, closing) => {
                let mut depth = 1_usize;
                let inside = rest.strip_prefix(&[opening])?.iter().position(|byte| {
                    self.work += 1;
                    depth = if *byte == closing { depth - 1 } else { depth + usize::from(*byte == opening) };
                    depth == 0
                });
                inside? + 2
            }
            Item::Backreference(capture) => {
                let text = self.subject.get(self.spans.get(capture)?.clone())?;
                self.work += text.len();
                rest.starts_with(text).then_some(text.len())?
            }
            Item::End => rest.is_empty().then_some(0)?,
        };
        Some(at + length)
    }

    /// Gives the latest repetition that has one its next end.
    fn backtrack(&mut self) -> Option<(usize, usize)> {
        loop {
            let choice = self.choices.last_mut()?;
            let next = match self.items.get(choice.item)? {
                Item::Lazy(set) => {
                    self.subject.get(choice.end).filter(|byte| set.contains(**byte)).map(|_| choice.end + 1)
                }
                _ => (choice.end > choice.earliest).then(|| choice.end - 1),
            };
            if let Some(end) = next {
                choice.end = end;
                return Some((choice.item, end));
            }
            self.choices.pop();
        }
    }
}
