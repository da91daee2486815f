//! A time limit that counts only the time for which this thread ran, so that a busy machine fails no rule.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// A limit on a thread's running time. It must be read on the thread that started it.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    limit: Duration,
    /// The thread's running time at the start.
    started_at: Duration,
    /// When the thread's clock was last read.
    checked_at: Instant,
    /// How much of the limit was left at `checked_at`.
    left: Duration,
}

impl Stopwatch {
    /// Starts to count against `limit`.
    pub fn start(limit: Duration) -> Self {
        Self { limit, started_at: running_time(), checked_at: Instant::now(), left: limit }
    }

    /// Whether the thread has run for the whole limit.
    pub fn is_up(&mut self) -> bool {
        // The thread's clock costs a system call and never runs faster than the wall's, so the wall's is asked first.
        if self.checked_at.elapsed() < self.left {
            return false;
        }
        self.checked_at = Instant::now();
        self.left = self.limit.saturating_sub(running_time().saturating_sub(self.started_at));
        self.left.is_zero()
    }
}

fn running_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_is_free_and_running_is_not() {
        let limit = Duration::from_millis(30);
        let mut stopwatch = Stopwatch::start(limit);
        std::thread::sleep(limit * 2);
        assert!(!stopwatch.is_up());
        while !stopwatch.is_up() {}
        assert!(running_time() >= stopwatch.started_at + limit);
    }
}
