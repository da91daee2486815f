//! When a stale status may be written: after Karmada's turn, not against another writer, and not in a loop.

use std::time::{Duration, Instant};

/// How often the same result is written before Vitals yields to whoever keeps replacing it.
const ATTEMPTS: u8 = 3;
/// A write that stands this long ends a dispute; a dispute that lasts this long gets one more attempt.
const TRUCE: Duration = Duration::from_mins(10);

/// What to do about a status that is stale.
#[derive(Debug, PartialEq, Eq)]
pub enum Turn {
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
pub struct Turns {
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
    pub fn stale(&mut self, inputs: u64, stored: u64, grace: Duration, now: Instant) -> Turn {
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
    pub fn current(&mut self, inputs: u64) {
        self.stale = None;
        self.last.take_if(|last| last.inputs != inputs);
    }

    /// Notes a write, and what the server made of it.
    pub fn wrote(&mut self, inputs: u64, stored: u64, now: Instant) {
        let attempts = self.last.as_ref().map_or(0, |last| last.attempts).saturating_add(1);
        *self = Self { stale: None, last: Some(LastWrite { inputs, stored, at: now, attempts, yielded: false }) };
    }
}

/// How much of `length`, counted from `start`, is left at `now`.
pub fn remaining(start: Instant, length: Duration, now: Instant) -> Option<Duration> {
    length.checked_sub(now.duration_since(start)).filter(|left| !left.is_zero())
}

/// Slows an object whose own writes keep bringing it back by a way that no rerun of its rule reveals.
#[derive(Clone, Debug, Default)]
pub struct Breaker {
    streak: u32,
    last: Option<Instant>,
}

impl Breaker {
    const FREE_WRITES: u32 = 10;
    const LONGEST_PAUSE: Duration = Duration::from_mins(1);
    /// A write that comes later than this after it was allowed is no answer to the one before.
    const ANSWER_WITHIN: Duration = Duration::from_secs(10);

    /// How long the next write must wait. `provoked` tells whether the last write may have caused this one.
    pub fn pause(&mut self, provoked: bool, now: Instant) -> Option<Duration> {
        let last = self.last?;
        if !provoked || remaining(last, self.gap() + Self::ANSWER_WITHIN, now).is_none() {
            self.streak = 0;
        }
        remaining(last, self.gap(), now)
    }

    /// Notes a write.
    pub fn wrote(&mut self, now: Instant) {
        *self = Self { streak: self.streak.saturating_add(1), last: Some(now) };
    }

    fn gap(&self) -> Duration {
        let excess = self.streak.checked_sub(Self::FREE_WRITES);
        excess.map_or(Duration::ZERO, |excess| Duration::from_secs(1 << excess.min(6)).min(Self::LONGEST_PAUSE))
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

    #[test]
    fn the_breaker_slows_a_loop_and_lets_an_outside_change_through() {
        let (mut breaker, mut now) = (Breaker::default(), Instant::now());
        let mut pauses = Vec::new();
        for _ in 0..18 {
            let pause = breaker.pause(true, now).unwrap_or_default();
            pauses.push(pause.as_secs());
            now += pause;
            breaker.wrote(now);
        }
        assert_eq!(pauses[9..], [0, 1, 2, 4, 8, 16, 32, 60, 60]);
        assert_eq!(breaker.pause(false, now), None);
    }
}
