//! From a pattern's text to the items that are matched one after another.

use super::set::ByteSet;

/// Karmada's limit, which also bounds the memory of a parsed pattern.
const LENGTH_LIMIT: usize = 1_000_000;

pub(crate) struct Pattern {
    pub(super) items: Vec<Item>,
    pub(super) captures: Vec<CaptureKind>,
    /// Whether a match can start only where the search does.
    pub(crate) is_anchored: bool,
}

pub(super) enum Item {
    /// From `min` to `max` bytes of a set, as many as possible.
    Greedy { set: ByteSet, min: usize, max: usize },
    /// Any number of bytes of a set, as few as possible.
    Lazy(ByteSet),
    /// The start of the capture with this index.
    Open(usize),
    /// The end of the capture with this index.
    Close(usize),
    /// `%b()`: from an opening byte to the closing byte that balances it.
    Balanced { opening: u8, closing: u8 },
    /// `%1`: the same text as the capture with this index.
    Backreference(usize),
    /// `$`: the end of the subject.
    End,
}

#[derive(Clone, Copy)]
pub(super) enum CaptureKind {
    Text,
    /// `()`, which captures its place in the subject.
    Position,
}

impl Pattern {
    pub(crate) fn parse(source: &[u8]) -> Result<Self, &'static str> {
        if source.len() > LENGTH_LIMIT {
            return Err("the pattern is too long");
        }
        let mut parser = Parser { rest: source, captures: Vec::new(), unclosed: Vec::new() };
        let is_anchored = parser.skip(b'^');
        let mut items = Vec::new();
        while !parser.rest.is_empty() {
            items.push(parser.item()?);
        }
        if !parser.unclosed.is_empty() {
            return Err("unfinished capture");
        }
        Ok(Self { items, captures: parser.captures, is_anchored })
    }
}

struct Parser<'a> {
    /// The text that has not been read yet.
    rest: &'a [u8],
    captures: Vec<CaptureKind>,
    /// The indexes of the captures whose `)` is still to come, outermost first.
    unclosed: Vec<usize>,
}

impl Parser<'_> {
    fn item(&mut self) -> Result<Item, &'static str> {
        match self.rest {
            [b'$'] => {
                self.rest = &[];
                Ok(Item::End)
            }
            [b'(', after @ ..] => {
                self.rest = after;
                Ok(self.open_capture())
            }
            [b')', after @ ..] => {
                self.rest = after;
                self.unclosed.pop().map(Item::Close).ok_or("')' closes no capture")
            }
            [b'%', b'b', opening, closing, after @ ..] => {
                self.rest = after;
                Ok(Item::Balanced { opening: *opening, closing: *closing })
            }
            [b'%', digit @ b'0'..=b'9', after @ ..] => {
                self.rest = after;
                self.backreference(usize::from(digit - b'0'))
            }
            _ => {
                let set = self.set()?;
                Ok(self.repetition(set))
            }
        }
    }

    fn open_capture(&mut self) -> Item {
        let index = self.captures.len();
        self.captures.push(if self.rest.starts_with(b")") { CaptureKind::Position } else { CaptureKind::Text });
        self.unclosed.push(index);
        Item::Open(index)
    }

    /// `number` counts from 1, and must name a capture that is closed.
    fn backreference(&self, number: usize) -> Result<Item, &'static str> {
        match number.checked_sub(1) {
            Some(index) if index < self.captures.len() && !self.unclosed.contains(&index) => {
                Ok(Item::Backreference(index))
            }
            _ => Err("invalid capture index"),
        }
    }

    /// Reads what matches a single byte.
    fn set(&mut self) -> Result<ByteSet, &'static str> {
        // In Karmada, an escape that is cut short by the pattern's end matches nothing, and is no error.
        if matches!(self.rest, [b'%'] | [b'%', b'b', ..]) {
            self.rest = &[];
            return Ok(ByteSet::default());
        }
        if self.skip(b'.') {
            return Ok(ByteSet::default().complement());
        }
        if self.skip(b'[') {
            let is_negated = self.skip(b'^');
            let set = self.bracketed()?;
            return Ok(if is_negated { set.complement() } else { set });
        }
        Ok(self.member().map(SetPart::set).unwrap_or_default())
    }

    /// Reads the `*`, `+`, `?` or `-` after a set, if there is one.
    fn repetition(&mut self, set: ByteSet) -> Item {
        if self.skip(b'*') {
            Item::Greedy { set, min: 0, max: usize::MAX }
        } else if self.skip(b'+') {
            Item::Greedy { set, min: 1, max: usize::MAX }
        } else if self.skip(b'?') {
            Item::Greedy { set, min: 0, max: 1 }
        } else if self.skip(b'-') {
            Item::Lazy(set)
        } else {
            Item::Greedy { set, min: 1, max: 1 }
        }
    }

    /// Reads a set from just inside its `[`. A `]` or a `-` that comes first stands for itself, as does a last `-`.
    fn bracketed(&mut self) -> Result<ByteSet, &'static str> {
        const UNCLOSED: &str = "missing ']'";
        let mut earlier = ByteSet::default();
        let mut latest = self.member().ok_or(UNCLOSED)?;
        let mut is_after_dash = false;
        while !self.skip(b']') {
            if self.skip(b'-') {
                is_after_dash = true;
                continue;
            }
            let member = self.member().ok_or(UNCLOSED)?;
            if is_after_dash {
                latest = latest.range_to(member);
                is_after_dash = false;
            } else {
                earlier = earlier.union(latest.set());
                latest = member;
            }
        }
        let set = earlier.union(latest.set());
        Ok(if is_after_dash { set.union(ByteSet::only(b'-')) } else { set })
    }

    /// Reads one byte, or one escape.
    fn member(&mut self) -> Option<SetPart> {
        match self.rest {
            [] => None,
            [b'%', byte, after @ ..] => {
                self.rest = after;
                Some(SetPart::Set(ByteSet::escaped(*byte)))
            }
            [byte, after @ ..] => {
                self.rest = after;
                Some(SetPart::Byte(*byte))
            }
        }
    }

    /// Skips `byte` if it comes next, and says whether it did.
    fn skip(&mut self, byte: u8) -> bool {
        let Some(rest) = self.rest.strip_prefix(&[byte]) else { return false };
        self.rest = rest;
        true
    }
}

/// One part of a set in brackets.
#[derive(Clone, Copy)]
enum SetPart {
    /// A byte that is written as it is.
    Byte(u8),
    /// An escape, or a range.
    Set(ByteSet),
}

impl SetPart {
    fn set(self) -> ByteSet {
        match self {
            Self::Byte(byte) => ByteSet::only(byte),
            Self::Set(set) => set,
        }
    }

    /// In Karmada a `-` joins whatever is on either side of it, and the range is empty unless both are plain bytes. So
    /// `[%w-_]` matches nothing.
    fn range_to(self, other: Self) -> Self {
        match (self, other) {
            (Self::Byte(low), Self::Byte(high)) => Self::Set(ByteSet::of(low..=high)),
            _ => Self::Set(ByteSet::default()),
        }
    }
}
