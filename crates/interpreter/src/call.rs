//! What one call of a rule may see of the world, and what it leaves behind.

use std::mem;

use jiff::Timestamp;
use vitals_core::PlacementState;
use vitals_lua::{Clock, Surroundings};

/// One call of a rule. The clock is an input, so that a caller can tell which results depend on it.
#[derive(Debug, Default)]
pub struct Call {
    clock: Clock,
    pub(crate) repeats: bool,
    pub(crate) placement_state: PlacementState,
    /// Things that did not fail the call, but that the rule's author should know.
    pub warnings: Vec<String>,
    /// The lines that the script printed.
    pub printed: Vec<String>,
}

impl Call {
    /// A call during which the clock stands at `now`.
    pub fn at(now: Timestamp) -> Self {
        Self { clock: Clock::at(now), ..Self::default() }
    }

    /// The same call, for a template whose placement is in this state.
    #[must_use]
    pub fn under(self, placement_state: PlacementState) -> Self {
        Self { placement_state, ..self }
    }

    /// Whether the rule looked at the clock.
    pub fn read_clock(&self) -> bool {
        self.clock.was_read()
    }

    /// Whether an aggregation is sure to give the same result again once that result is written. That is so if it looked
    /// at neither the clock nor what the template's status and metadata hold.
    pub fn repeats(&self) -> bool {
        self.repeats
    }

    /// A new call that sees the same time.
    pub(crate) fn at_same_time(&self) -> Self {
        Self { clock: self.clock, ..Self::default() }
    }

    /// The time. From here on, the result counts as depending on the clock.
    pub(crate) fn now(&mut self) -> Timestamp {
        self.clock.read()
    }

    /// Lends a script the clock, the warnings and the printed lines.
    pub(crate) fn with_surroundings<T>(&mut self, run: impl FnOnce(&mut Surroundings) -> T) -> T {
        let mut surroundings = Surroundings {
            clock: self.clock,
            warnings: mem::take(&mut self.warnings),
            printed: mem::take(&mut self.printed),
        };
        let outcome = run(&mut surroundings);
        self.clock = surroundings.clock;
        self.warnings = surroundings.warnings;
        self.printed = surroundings.printed;
        outcome
    }
}
