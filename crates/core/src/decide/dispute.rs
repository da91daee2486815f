//! When a stale status may be written: after Karmada's turn, and not against another writer.

use std::time::{Duration, Instant};

use super::remaining;

/// How often the same result is written before Vitals yields to whoever keeps replacing it.
const ATTEMPTS: u8 = 3;
/// A write that stands this long ends a dispute; a dispute that lasts this long gets one more attempt.
const TRUCE: Duration = Duration::from_mins(10);

/// What to do about a status that is stale.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// Write it.
    Write,
    /// It is Karmada's turn for this long.
    Wait(Duration),
    /// Another writer insists on something else; leave it for this long.
    Yield(Duration),
}

/// The recent past of one status. Values appear as digests: `inputs` of what the result is computed from, and `stored`
/// of what the server holds.
#[derive(Clone, Debug, Default)]
pub(super) struct Turns {
    stale: Option<(u64, Instant)>,
    last: Option<LastWrite>,
}

#[derive(Clone, Debug)]
struct LastWrite {
    inputs: u64,
    stored: u64,
    at: Instant,
    attempts: u8,
    yielded: bool,
}

impl Turns {
    /// Decides about a stale status. `grace` starts again whenever the stored value moves: Karmada is at work then.
    pub(super) fn stale(&mut self, inputs: u64, stored: u64, grace: Duration, now: Instant) -> Turn {
        self.last.take_if(|last| last.inputs != inputs || last.stored == stored);
        self.last.take_if(|last| !last.yielded && now.duration_since(last.at) >= TRUCE);
        if let Some(last) = self.last.as_mut().filter(|last| last.attempts >= ATTEMPTS) {
            last.yielded = true;
            if let Some(left) = remaining(last.at, TRUCE, now) {
                return Turn::Yield(left);
            }
        }
        let since = self.stale.filter(|(seen, _)| *seen == stored).map_or(now, |(_, since)| since);
        self.stale = Some((stored, since));
        remaining(since, grace, now).map_or(Turn::Write, Turn::Wait)
    }

    /// Notes that the status is as it should be.
    pub(super) fn current(&mut self, inputs: u64) {
        self.stale = None;
        self.last.take_if(|last| last.inputs != inputs);
    }

    /// Notes a write, and what the server made of it.
    pub(super) fn wrote(&mut self, inputs: u64, stored: u64, now: Instant) {
        let attempts = self.last.as_ref().map_or(0, |last| last.attempts).saturating_add(1);
        *self = Self { stale: None, last: Some(LastWrite { inputs, stored, at: now, attempts, yielded: false }) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn karmada_goes_first_for_as_long_as_it_makes_progress() {
        let (mut turns, start, grace) = (Turns::default(), Instant::now(), 3 * SECOND);
        assert_eq!(turns.stale(1, 10, grace, start), Turn::Wait(grace));
        assert_eq!(turns.stale(2, 10, grace, start + SECOND), Turn::Wait(2 * SECOND));
        assert_eq!(turns.stale(2, 11, grace, start + 2 * SECOND), Turn::Wait(grace));
        assert_eq!(turns.stale(2, 11, grace, start + 5 * SECOND), Turn::Write);
    }

    #[test]
    fn a_result_that_is_put_back_three_times_is_yielded_until_the_inputs_change() {
        let (mut turns, now) = (Turns::default(), Instant::now());
        for _ in 0..3 {
            assert_eq!(turns.stale(1, 10, Duration::ZERO, now), Turn::Write);
            turns.wrote(1, 20, now);
            turns.current(1);
        }
        assert_eq!(turns.stale(1, 10, Duration::ZERO, now), Turn::Yield(TRUCE));
        assert_eq!(turns.clone().stale(2, 10, Duration::ZERO, now), Turn::Write);

        assert_eq!(turns.stale(1, 10, Duration::ZERO, now + TRUCE), Turn::Write);
        turns.wrote(1, 20, now + TRUCE);
        assert_eq!(turns.stale(1, 10, Duration::ZERO, now + TRUCE), Turn::Yield(TRUCE));
    }

    #[test]
    fn rare_overwrites_are_no_dispute() {
        let (mut turns, start) = (Turns::default(), Instant::now());
        for round in 0..5 {
            assert_eq!(turns.stale(1, 10, Duration::ZERO, start + round * TRUCE), Turn::Write);
            turns.wrote(1, 20, start + round * TRUCE);
        }
    }
}
