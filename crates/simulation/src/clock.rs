//! Simulated time.

use std::time::{Duration, Instant};

use jiff::Timestamp;

/// A monotonic clock and a wall clock that advance together, and only when they are told to.
pub(crate) struct Clock {
    pub(super) now: Instant,
    pub(super) time: Timestamp,
}

impl Clock {
    pub(super) fn new() -> Self {
        Self { now: Instant::now(), time: "2026-01-01T00:00:00Z".parse().unwrap() }
    }

    /// The time as an API server stores it.
    pub(super) fn in_seconds(&self) -> String {
        format!("{:.0}", self.time)
    }

    pub(super) fn advance(&mut self, length: Duration) {
        self.now += length;
        self.time += length;
    }
}
