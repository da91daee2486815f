//! What a script sees of the world apart from its arguments, and what it leaves there apart from its result.

use jiff::Timestamp;

/// A clock that stands still and notes whether it was read, so that a caller can tell which results depend on the time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    now: Timestamp,
    was_read: bool,
}

impl Clock {
    /// A clock that stands at `now`.
    pub fn at(now: Timestamp) -> Self {
        Self { now, was_read: false }
    }

    /// The time. From here on, [`Clock::was_read`] is true.
    pub fn read(&mut self) -> Timestamp {
        self.was_read = true;
        self.now
    }

    /// Whether anything has asked it for the time.
    pub fn was_read(&self) -> bool {
        self.was_read
    }
}

/// The surroundings of one call of a script.
#[derive(Debug, Default)]
pub struct Surroundings {
    /// The clock of `os.time` and `os.date`.
    pub clock: Clock,
    /// Things that did not fail the call, but that the script's author should know.
    pub warnings: Vec<String>,
    /// The lines that the script printed.
    pub printed: Vec<String>,
}
