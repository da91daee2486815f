//! Spacing writes out: by `--kube-api-qps`, and after the server has said that it is overloaded.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// However low the rate, one write is allowed in this many seconds.
const LONGEST_INTERVAL_SECONDS: f64 = 3600.0;

pub(crate) struct RateLimit {
    /// The least time between two writes, if there is a limit.
    interval: Option<Duration>,
    /// The earliest time that no write has reserved yet.
    next_turn: Mutex<Instant>,
    paused_until: Mutex<Instant>,
}

impl RateLimit {
    /// Allows `qps` writes a second, or any number.
    pub(crate) fn new(qps: Option<f64>) -> Self {
        let seconds_apart = qps.map(|qps| qps.recip().min(LONGEST_INTERVAL_SECONDS));
        Self {
            interval: seconds_apart.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            next_turn: Mutex::new(Instant::now()),
            paused_until: Mutex::new(Instant::now()),
        }
    }

    /// Waits until another write is allowed.
    pub(crate) async fn wait_for_turn(&self) {
        if let Some(interval) = self.interval {
            sleep_until(self.reserve_turn(interval)).await;
        }
        // Another 429 may lengthen the pause while this write sleeps.
        while let Some(end) = self.end_of_pause() {
            sleep_until(end).await;
        }
    }

    /// Allows no write for at least this long.
    pub(crate) fn pause(&self, length: Duration) {
        let mut paused_until = self.paused_until.lock();
        *paused_until = (*paused_until).max(Instant::now() + length);
    }

    fn reserve_turn(&self, interval: Duration) -> Instant {
        let mut next_turn = self.next_turn.lock();
        let turn = (*next_turn).max(Instant::now());
        *next_turn = turn + interval;
        turn
    }

    fn end_of_pause(&self) -> Option<Instant> {
        let end = *self.paused_until.lock();
        (end > Instant::now()).then_some(end)
    }
}
