//! When a command that follows the fleet looks at it again.

use std::{cell::Cell, time::Duration};

use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout},
};

/// A rollout makes many changes, and each look covers all that have come since the last.
const SHORTEST_REST: Duration = Duration::from_millis(500);
/// The rest is this many times as long as the last look took, so that a large fleet is not read without a break.
const REST_FACTOR: u32 = 2;
/// No watch tells of a pod, of a wait that ends or of a Lease that runs out. So while nothing changes the looks go on,
/// at pauses that double from the first of these to the second.
const FIRST_IDLE_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_IDLE_PAUSE: Duration = Duration::from_secs(10);

pub(crate) struct Pace {
    changed: Notify,
    idle_pause: Cell<Duration>,
}

impl Pace {
    pub(crate) fn new() -> Self {
        Self { changed: Notify::new(), idle_pause: Cell::new(FIRST_IDLE_PAUSE) }
    }

    /// A watch has reported something. That is not lost if a look is under way.
    pub(crate) fn note_change(&self) {
        self.changed.notify_one();
    }

    /// Waits until the next look is due. The last one, which has just ended, `began` then.
    pub(crate) async fn pause(&self, began: Instant) {
        sleep(SHORTEST_REST.max(began.elapsed() * REST_FACTOR)).await;
        let idle_pause = self.idle_pause.get();
        match timeout(idle_pause, self.changed.notified()).await {
            Ok(()) => self.idle_pause.set(FIRST_IDLE_PAUSE),
            Err(_) => self.idle_pause.set(LONGEST_IDLE_PAUSE.min(idle_pause * 2)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn looks_grow_rare_while_nothing_changes_and_a_change_brings_the_next_at_once() {
        let pace = Pace::new();
        let mut pauses = Vec::new();
        for look in 0..9 {
            if look == 7 {
                pace.note_change();
            }
            let began = Instant::now();
            pace.pause(began).await;
            pauses.push(began.elapsed().as_millis());
        }
        assert_eq!(pauses, [1000, 1500, 2500, 4500, 8500, 10_500, 10_500, 500, 1000]);
    }
}
