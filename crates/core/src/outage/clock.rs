//! Starting and ending waits, on Vitals' own clock.

use std::time::Duration;

use jiff::Timestamp;

use super::history::Wait;

/// The moment of one assessment. It also collects when the next of the waits that are running will end.
pub(super) struct Clock {
    pub(super) now: Timestamp,
    /// The time in the member, if the times that it reports are to be believed. Only a command that looks once has it.
    pub(super) member_time: Option<Timestamp>,
    /// False if what is known of the pods is too old to end a wait.
    pub(super) may_end_waits: bool,
    pub(super) next_deadline: Option<Duration>,
}

impl Clock {
    /// A time that the member has `reported`, moved to Vitals' clock. `None` if the member's times are not believed.
    pub(super) fn believed(&self, reported: Option<Timestamp>) -> Option<Timestamp> {
        let age = self.member_time?.duration_since(reported?);
        Some(self.now.checked_sub(age).ok()?.min(self.now))
    }

    /// A `time` on the member's clock, moved to Vitals' clock. The two are taken to agree unless the member's is known.
    pub(super) fn on_own_clock(&self, time: Timestamp) -> Timestamp {
        self.believed(Some(time)).unwrap_or(time)
    }

    /// The wait for a sign that is seen for the first time, and that the member dates as `reported`.
    pub(super) fn start(&self, reported: Option<Timestamp>) -> Wait {
        Wait { since: self.believed(reported).unwrap_or(self.now), over: false }
    }

    /// The wait for a condition that is seen for the first time. A condition with no time may be of any age.
    pub(super) fn start_for_condition(&self, reported: Option<Timestamp>) -> Wait {
        self.start(reported.or(Some(Timestamp::UNIX_EPOCH)))
    }

    /// Whether `length` has passed `since` then. If not, the copy is looked at again when it has.
    pub(super) fn has_passed(&mut self, since: Timestamp, length: Duration) -> bool {
        let elapsed = self.now.duration_since(since);
        let left = if elapsed.is_negative() {
            length.saturating_add(elapsed.unsigned_abs())
        } else {
            length.saturating_sub(elapsed.unsigned_abs())
        };
        if left.is_zero() {
            return true;
        }
        if self.next_deadline.is_none_or(|deadline| left < deadline) {
            self.next_deadline = Some(left);
        }
        false
    }

    /// Marks `wait` as over if it has run for `length`.
    pub(super) fn end_after(&mut self, wait: &mut Wait, length: Duration) {
        if !wait.over {
            wait.over = self.has_passed(wait.since, length) && self.may_end_waits;
        }
    }
}
