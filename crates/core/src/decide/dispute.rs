//! When a stale status may be written: after Karmada's turn, and not against another writer.

use std::time::{Duration, Instant};

use super::context::remaining;

/// How often the same result is written before Vitals yields to whoever keeps replacing it.
const ATTEMPTS: u8 = 3;
/// A write that stands this long ends a dispute; a dispute that lasts this long gets one more attempt.
const TRUCE: Duration = Duration::from_mins(10);

/// What to do about a status that is stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// Write it.
    Write,
    /// It is Karmada's turn for this long.
    Wait(Duration),
    /// Another writer insists on something else; leave it for this long.
    Yield(Duration),
}

/// One status at one moment, as digests.
#[derive(Clone, Copy, Debug)]
pub(super) struct StatusDigests {
    /// Of what Vitals' result is computed from.
    pub(super) inputs: u64,
    /// Of what the server holds.
    pub(super) stored: u64,
}

/// The recent past of one status.
#[derive(Clone, Debug, Default)]
pub(super) struct WriteHistory {
    stale: Option<StaleValue>,
    last_write: Option<OwnWrite>,
}

#[derive(Clone, Copy, Debug)]
struct StaleValue {
    stored: u64,
    since: Instant,
}

#[derive(Clone, Debug)]
struct OwnWrite {
    status: StatusDigests,
    at: Instant,
    /// How often Vitals has written the result of these inputs.
    attempts: u8,
    has_yielded: bool,
}

impl WriteHistory {
    /// Decides about a stale status. `grace` starts again whenever the stored value moves: Karmada is at work then.
    pub(super) fn turn(&mut self, status: StatusDigests, grace: Duration, now: Instant) -> Turn {
        if let Some(pause) = self.yield_time(status, now) {
            return Turn::Yield(pause);
        }
        let since = match self.stale {
            Some(stale) if stale.stored == status.stored => stale.since,
            _ => now,
        };
        self.stale = Some(StaleValue { stored: status.stored, since });
        remaining(since, grace, now).map_or(Turn::Write, Turn::Wait)
    }

    /// How long to leave the status alone, if another writer keeps replacing Vitals' result.
    fn yield_time(&mut self, status: StatusDigests, now: Instant) -> Option<Duration> {
        let last = self.last_write.as_mut()?;
        let was_replaced = last.status.inputs == status.inputs && last.status.stored != status.stored;
        let had_stood = !last.has_yielded && now.duration_since(last.at) >= TRUCE;
        if !was_replaced || had_stood {
            self.last_write = None;
            return None;
        }
        if last.attempts < ATTEMPTS {
            return None;
        }
        last.has_yielded = true;
        remaining(last.at, TRUCE, now)
    }

    /// Notes that the status is as it should be for these inputs.
    pub(super) fn note_current(&mut self, inputs: u64) {
        self.stale = None;
        self.last_write.take_if(|last| last.status.inputs != inputs);
    }

    /// Notes a write, and what the server made of it.
    pub(super) fn note_write(&mut self, status: StatusDigests, now: Instant) {
        let earlier_attempts = self.last_write.as_ref().map_or(0, |last| last.attempts);
        let attempts = earlier_attempts.saturating_add(1);
        self.stale = None;
        self.last_write = Some(OwnWrite { status, at: now, attempts, has_yielded: false });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn status(inputs: u64, stored: u64) -> StatusDigests {
        StatusDigests { inputs, stored }
    }

    #[test]
    fn karmada_goes_first_for_as_long_as_it_makes_progress() {
        let (mut history, start, grace) = (WriteHistory::default(), Instant::now(), 3 * SECOND);
        assert_eq!(history.turn(status(1, 10), grace, start), Turn::Wait(grace));
        assert_eq!(history.turn(status(2, 10), grace, start + SECOND), Turn::Wait(2 * SECOND));
        assert_eq!(history.turn(status(2, 11), grace, start + 2 * SECOND), Turn::Wait(grace));
        assert_eq!(history.turn(status(2, 11), grace, start + 5 * SECOND), Turn::Write);
    }

    #[test]
    fn a_result_that_is_put_back_three_times_is_yielded_until_the_inputs_change() {
        let (mut history, now) = (WriteHistory::default(), Instant::now());
        for _ in 0..3 {
            assert_eq!(history.turn(status(1, 10), Duration::ZERO, now), Turn::Write);
            history.note_write(status(1, 20), now);
            history.note_current(1);
        }
        assert_eq!(history.turn(status(1, 10), Duration::ZERO, now), Turn::Yield(TRUCE));
        assert_eq!(history.clone().turn(status(2, 10), Duration::ZERO, now), Turn::Write);

        assert_eq!(history.turn(status(1, 10), Duration::ZERO, now + TRUCE), Turn::Write);
        history.note_write(status(1, 20), now + TRUCE);
        assert_eq!(history.turn(status(1, 10), Duration::ZERO, now + TRUCE), Turn::Yield(TRUCE));
    }

    #[test]
    fn rare_overwrites_are_no_dispute() {
        let (mut history, start) = (WriteHistory::default(), Instant::now());
        for round in 0..5 {
            assert_eq!(history.turn(status(1, 10), Duration::ZERO, start + round * TRUCE), Turn::Write);
            history.note_write(status(1, 20), start + round * TRUCE);
        }
    }
}
