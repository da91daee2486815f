//! A time limit that counts only the time for which this thread ran, so that a busy machine fails no rule.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// Must be read on the thread that started it.
#[derive(Clone, Copy)]
pub struct Stopwatch {
    limit: Duration,
    /// The thread's running time at the start.
    origin: Duration,
    /// When the thread's clock was last read, and how much of the limit was left then.
    looked: Instant,
    left: Duration,
}

impl Stopwatch {
    /// Starts to count against `limit`.
    pub fn start(limit: Duration) -> Self {
        Self { limit, origin: running_time(), looked: Instant::now(), left: limit }
    }

    /// The thread's clock costs a system call and is never ahead of the wall's, so it is read only when it may be up.
    pub fn is_up(&mut self) -> bool {
        if self.looked.elapsed() < self.left {
            return false;
        }
        self.looked = Instant::now();
        self.left = self.limit.saturating_sub(running_time().saturating_sub(self.origin));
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
        assert!(running_time() >= stopwatch.origin + limit);
    }
}
