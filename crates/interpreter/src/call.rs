//! What one call of a rule may see of the world, and what it leaves behind.

use jiff::Timestamp;

/// The surroundings of one call. The clock is an input, so that a caller can tell which results depend on it.
#[derive(Debug)]
pub struct Call {
    now: Timestamp,
    read_clock: bool,
    /// Things that did not fail the call but that its author should know.
    pub warnings: Vec<String>,
    /// The lines that the script printed.
    pub printed: Vec<String>,
}

impl Call {
    /// A call during which the clock stands at `now`.
    pub fn at(now: Timestamp) -> Self {
        Self { now, read_clock: false, warnings: Vec::new(), printed: Vec::new() }
    }

    /// Whether the rule looked at the clock.
    pub fn read_clock(&self) -> bool {
        self.read_clock
    }

    pub(crate) fn now(&mut self) -> Timestamp {
        self.read_clock = true;
        self.now
    }
}
