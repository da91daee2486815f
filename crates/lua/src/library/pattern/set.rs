//! The bytes that one item of a pattern can match.

use std::sync::LazyLock;

/// A set of bytes, with one bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct ByteSet([u64; 4]);

impl ByteSet {
    pub(super) fn of(members: impl IntoIterator<Item = u8>) -> Self {
        let mut set = Self::default();
        for byte in members {
            set.0[word(byte)] |= bit(byte);
        }
        set
    }

    pub(super) fn only(byte: u8) -> Self {
        Self::of([byte])
    }

    /// What `%` and this byte stand for: a class such as `%d`, or else the byte itself.
    pub(super) fn escaped(byte: u8) -> Self {
        static BY_BYTE: LazyLock<Vec<ByteSet>> = LazyLock::new(|| {
            (0..=u8::MAX).map(|byte| ByteSet::class(byte).unwrap_or_else(|| ByteSet::only(byte))).collect()
        });
        BY_BYTE[usize::from(byte)]
    }

    /// The class that a letter names. A capital names the complement.
    fn class(letter: u8) -> Option<Self> {
        let is_member: fn(&u8) -> bool = match letter.to_ascii_lowercase() {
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
            _ => return None,
        };
        let class = Self::of((0..=u8::MAX).filter(is_member));
        Some(if letter.is_ascii_uppercase() { class.complement() } else { class })
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(super) fn complement(self) -> Self {
        Self(self.0.map(|word| !word))
    }

    pub(super) fn contains(&self, byte: u8) -> bool {
        self.0[word(byte)] & bit(byte) != 0
    }
}

fn word(byte: u8) -> usize {
    usize::from(byte / 64)
}

fn bit(byte: u8) -> u64 {
    1 << (byte % 64)
}
