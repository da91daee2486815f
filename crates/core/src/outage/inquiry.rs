//! One assessment of one copy: what is known, and the waits as they stand at one moment.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;

use super::{History, OutageCause, Surroundings, Unread, Waits, history::Wait};
use crate::{State, Verdict};

/// What has just been read of a copy's pods and Events.
#[derive(Clone, Debug)]
pub enum PodRead {
    /// Nothing, so what was last seen of them stands.
    None,
    /// The read failed.
    Failed(Unread),
    /// These.
    Found(Arc<Surroundings>),
    /// These, but some time ago. They give the cause and can start a wait, but end none.
    Late(Arc<Surroundings>),
}

/// What pods and time make of a rule's verdict.
#[derive(Debug)]
pub struct Assessment {
    /// The verdict, with its cause and whether the copy serves.
    pub verdict: Verdict,
    /// What to store for the next assessment.
    pub history: History,
    /// How soon a wait ends.
    pub next_deadline: Option<Duration>,
}

pub(super) struct Inquiry<'a> {
    /// What the kind's rule says.
    pub(super) ruled: &'a Verdict,
    pub(super) history: History,
    /// `None` unless they have just been read.
    pub(super) surroundings: Option<&'a Surroundings>,
    pub(super) waits: Waits,
    pub(super) clock: Clock,
    /// Since when the copy has not been sound, if that is stored.
    pub(super) unsound_since: Option<Timestamp>,
}

/// Times the waits.
pub(super) struct Clock {
    pub(super) now: Timestamp,
    /// The member's own time, if what it reports is believed.
    pub(super) member: Option<Timestamp>,
    /// False if what is known of the pods is too old for that.
    pub(super) ends_waits: bool,
    pub(super) next_deadline: Option<Duration>,
}

impl Clock {
    /// A time that the member has `reported`, on Vitals' clock, if it is believed.
    pub(super) fn believed(&self, reported: Option<Timestamp>) -> Option<Timestamp> {
        let age = self.member?.duration_since(reported?);
        Some(self.now.checked_sub(age).ok()?.min(self.now))
    }

    /// A `time` on the member's clock, as Vitals' clock has it. The two are taken to agree unless the member's is known.
    pub(super) fn on_own_clock(&self, time: Timestamp) -> Timestamp {
        self.believed(Some(time)).unwrap_or(time)
    }

    /// The wait for a sign that is seen for the first time, and that the member dates as `reported`.
    pub(super) fn start(&self, reported: Option<Timestamp>) -> Wait {
        Wait { since: self.believed(reported).unwrap_or(self.now), over: false }
    }

    /// The same for a condition. One with no time may be of any age.
    pub(super) fn start_for_condition(&self, reported: Option<Timestamp>) -> Wait {
        self.start(reported.or(Some(Timestamp::UNIX_EPOCH)))
    }

    /// Whether `length` has passed `since` then. If not, the copy is looked at again when it has.
    pub(super) fn has_passed(&mut self, since: Timestamp, length: Duration) -> bool {
        let passed = Duration::try_from(self.now.duration_since(since)).unwrap_or_default();
        let ahead = Duration::try_from(since.duration_since(self.now)).unwrap_or_default();
        let left = length.saturating_add(ahead).saturating_sub(passed);
        if !left.is_zero() {
            self.next_deadline = self.next_deadline.into_iter().chain([left]).min();
        }
        left.is_zero()
    }

    /// Ends `wait` if it has run for `length`.
    pub(super) fn run(&mut self, wait: &mut Wait, length: Duration) {
        wait.over = wait.over || (self.has_passed(wait.since, length) && self.ends_waits);
    }
}

impl Inquiry<'_> {
    /// The rule's verdict with another state, for this cause.
    pub(super) fn because(&self, state: State, cause: &OutageCause) -> Verdict {
        Verdict::new(state, &cause.reason, &cause.message).by(&self.ruled.rule)
    }

    /// The rule's verdict, with a cause after its own words.
    pub(super) fn adding(&self, cause: Option<&OutageCause>) -> Verdict {
        let ruled = self.ruled;
        let Some(cause) = cause.filter(|cause| !ruled.message.contains(&*cause.message)) else { return ruled.clone() };
        let message = format!("{}; {}", ruled.message, cause.message);
        Verdict::new(ruled.state, &cause.reason, message.trim_start_matches("; ")).by(&ruled.rule)
    }

    /// The `verdict`, saying so if the pods that would explain it cannot be read.
    pub(super) fn admitting(&self, verdict: Verdict) -> Verdict {
        let why = match self.history.unread {
            Some(Unread::Forbidden) => "Vitals may not list pods in the member",
            Some(Unread::Unanswered) => "the member does not answer for its pods",
            None => return verdict,
        };
        let message = format!("{}; the cause is not known, since {why}", verdict.message);
        Verdict::new(verdict.state, &verdict.reason, &message).by(&verdict.rule)
    }

    /// What the newest Warning Event says, of those that are not left over from earlier trouble. While its reason is
    /// the same, the words that are stored stay.
    pub(super) fn warning(&self, surroundings: &Surroundings) -> Option<OutageCause> {
        let earliest = self.unsound_since.and_then(|since| since.checked_sub(self.waits.for_error()).ok());
        let recent =
            surroundings.events.iter().filter(|event| event.last_seen.is_none() || event.last_seen >= earliest);
        let causes: Vec<_> = recent.filter(|event| !event.is_about_a_pull()).map(|event| &event.cause).collect();
        let stored = self.history.hint.as_ref().filter(|hint| causes.iter().any(|cause| cause.reason == hint.reason));
        stored.or(causes.first().copied()).cloned()
    }
}
