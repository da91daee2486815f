//! Benchmarks that run the built `vitals` binary, or the one that `VITALS_BIN` names. Each is a program of its own.
//!
//! ```text
//! bench   make bench-sweep   vitals --> real API servers, from vitals-e2e
//! status  make bench-status  vitals status, and kubectl --> the same
//! scale   make bench-scale   vitals --> a generator that stands in for a large fleet
//! dump    make bench-dump    a generated dump of a cluster --> vitals judge
//! ```
//!
//! Each checks its results, so that it cannot be fast by being wrong, and fails by a panic. This library has what their
//! reports share.

use std::{fmt, thread, time::Duration};

/// Prints which binary is measured, and what else runs on the same cores.
pub fn print_setting(neighbours: &str) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    println!("{}, on {cores} cores that it shares with {neighbours}", vitals_e2e::binary().display());
}

/// The middle of some values, of which there must be at least one.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}

/// How long each of some changes took to arrive. Prints as `p50 63.1ms, p99 70.4ms, of 200`.
pub struct Delays {
    sorted: Vec<Duration>,
}

impl Delays {
    /// A percentile from 1 to 100, by nearest rank, unless there are no delays.
    pub fn percentile(&self, percent: usize) -> Option<Duration> {
        let rank = (self.sorted.len() * percent).div_ceil(100);
        self.sorted.get(rank.checked_sub(1)?).copied()
    }
}

impl FromIterator<Duration> for Delays {
    fn from_iter<I: IntoIterator<Item = Duration>>(delays: I) -> Self {
        let mut sorted = Vec::from_iter(delays);
        sorted.sort_unstable();
        Self { sorted }
    }
}

impl fmt::Display for Delays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.percentile(50), self.percentile(99)) {
            (Some(p50), Some(p99)) => write!(f, "p50 {p50:.1?}, p99 {p99:.1?}, of {}", self.sorted.len()),
            _ => f.write_str("none was timed"),
        }
    }
}
