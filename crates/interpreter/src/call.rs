//! What one call of a rule may see of the world, and what it leaves behind.

use jiff::Timestamp;
use vitals_core::PlacementState;

/// The surroundings of one call. The clock is an input, so that a caller can tell which results depend on it.
#[derive(Debug)]
pub struct Call {
    now: Timestamp,
    read_clock: bool,
    pub(crate) repeats: bool,
    pub(crate) placement_state: PlacementState,
    /// Things that did not fail the call but that its author should know.
    pub warnings: Vec<String>,
    /// The lines that the script printed.
    pub printed: Vec<String>,
}

impl Call {
    /// A call during which the clock stands at `now`.
    pub fn at(now: Timestamp) -> Self {
        Self {
            now,
            read_clock: false,
            repeats: false,
            placement_state: PlacementState::default(),
            warnings: Vec::new(),
            printed: Vec::new(),
        }
    }

    /// The call, for a template whose placement has this placement state.
    #[must_use]
    pub fn under(self, placement_state: PlacementState) -> Self {
        Self { placement_state, ..self }
    }

    /// Whether the rule looked at the clock.
    pub fn read_clock(&self) -> bool {
        self.read_clock
    }

    /// Whether an aggregation is sure to give its result again once that is written: it looked at neither the clock
    /// nor what the template's status and metadata hold.
    pub fn repeats(&self) -> bool {
        self.repeats
    }

    /// A new call that sees the same clock.
    pub(crate) fn at_same_time(&self) -> Self {
        Self::at(self.now)
    }

    pub(crate) fn now(&mut self) -> Timestamp {
        self.read_clock = true;
        self.now
    }
}
