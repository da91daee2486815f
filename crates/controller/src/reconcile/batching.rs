//! Taking the replies to a sweep's writes in batches.
//!
//! A busy API server sends them one at a time, milliseconds apart, and waking for each with cold caches costs more than
//! the work that it brings. So while nothing else is awaited, the thread rests briefly before it looks for more.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A rest is this many times shorter than a write, which bounds what it adds to a sweep.
const SHORTER: u32 = 4;
/// The most by which a rest delays the start of a live change.
const LONGEST: Duration = Duration::from_millis(16);
/// Fewer writes make no batch.
const FEWEST: usize = 4;

/// What the reconciles are waiting for.
#[derive(Default)]
pub(crate) struct Batching(Mutex<Awaited>);

#[derive(Default)]
struct Awaited {
    sweep_writes: usize,
    others: usize,
    /// How long a sweep's write has lately taken.
    latency: Duration,
}

/// One request, for as long as it is open. A sweep's write has the time at which it was sent.
pub(super) struct Open<'a>(&'a Batching, Option<Instant>);

impl Batching {
    pub(super) fn sweep_write(&self, sent: Instant) -> Open<'_> {
        self.0.lock().sweep_writes += 1;
        Open(self, Some(sent))
    }

    /// Any other request, whose reply is taken at once.
    pub(super) fn other(&self) -> Open<'_> {
        self.0.lock().others += 1;
        Open(self, None)
    }

    /// How long the thread is to rest, now that it has nothing to do.
    pub(crate) fn rest(&self) -> Duration {
        let Awaited { sweep_writes, others, latency } = *self.0.lock();
        if others == 0 && sweep_writes >= FEWEST { latency / SHORTER } else { Duration::ZERO }
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        let Awaited { sweep_writes, others, latency } = &mut *self.0.0.lock();
        let Some(sent) = self.1 else { return *others -= 1 };
        *sweep_writes -= 1;
        *latency = (*latency * 7 + sent.elapsed().min(LONGEST * SHORTER)) / 8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_thread_rests_only_while_it_awaits_nothing_but_several_slow_writes_of_a_sweep() {
        let (batching, long_ago) = (Batching::default(), Instant::now().checked_sub(Duration::from_secs(5)).unwrap());
        let mut writes: Vec<_> = (0..100).map(|_| batching.sweep_write(long_ago)).collect();
        assert_eq!(batching.rest(), Duration::ZERO, "no write is known to be slow");

        writes.truncate(FEWEST);
        assert!((LONGEST / 2..=LONGEST).contains(&batching.rest()));
        let live = batching.other();
        assert_eq!(batching.rest(), Duration::ZERO);
        drop(live);
        assert!(!batching.rest().is_zero());
        writes.pop();
        assert_eq!(batching.rest(), Duration::ZERO);
    }
}
