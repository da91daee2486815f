//! How far a stage got, and when it wants to run again.

use std::{ops::AddAssign, time::Duration};

use super::io::{ReadError, Superseded};
use crate::evaluation::Failure;

/// How far a reconcile got. Where stages differ, the one that is last in this order counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Progress {
    /// Nothing is left to do.
    #[default]
    Done,
    /// Something outside is in the way: a dead member, a refused write, a hold.
    Blocked,
    /// It will go further shortly.
    Waiting,
}

/// What was written, and how many evaluations failed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Writes {
    pub(crate) works: usize,
    pub(crate) bindings: usize,
    pub(crate) templates: usize,
    pub(crate) failures: usize,
}

impl Writes {
    /// Whether anything was written.
    pub fn any(self) -> bool {
        self.works + self.bindings + self.templates > 0
    }
}

impl AddAssign for Writes {
    fn add_assign(&mut self, other: Self) {
        self.works += other.works;
        self.bindings += other.bindings;
        self.templates += other.templates;
        self.failures += other.failures;
    }
}

/// Why a stage ends before it is through.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stop {
    /// A request has failed, and is to be tried again after a back-off.
    Failed,
    /// Another writer came first, so the inputs were out of date.
    Conflict,
    /// No status can be had from these inputs, as when a script fails. Only a change of them helps.
    Final,
    /// An event that is about to come will wake the reconcile.
    Waiting,
    /// Something outside is in the way, and its end will wake the reconcile.
    Blocked,
    /// The stage goes on after this long. A sweep waits for that, so it is for a few seconds at most.
    WaitFor(Duration),
    /// The status is left to another writer for this long. No sweep waits for that.
    YieldFor(Duration),
}

impl From<Superseded> for Stop {
    fn from(_: Superseded) -> Self {
        Self::Waiting
    }
}

impl From<ReadError> for Stop {
    fn from(error: ReadError) -> Self {
        if error == ReadError::Superseded { Self::Waiting } else { Self::Failed }
    }
}

impl From<&Failure> for Stop {
    fn from(failure: &Failure) -> Self {
        match failure {
            Failure::Final(_) => Self::Final,
            Failure::Rejected(_) | Failure::Unanswered(_) => Self::Failed,
        }
    }
}

/// What has come of one stage, or of several.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Step {
    pub(super) progress: Progress,
    pub(super) writes: Writes,
    /// See [`Outcome`](super::Outcome) for the three timers.
    pub(super) requeue_after: Option<Duration>,
    pub(super) recheck_after: Option<Duration>,
    pub(super) follow_up_after: Option<Duration>,
    pub(super) needs_retry: bool,
    pub(super) had_conflict: bool,
}

impl Step {
    /// Notes that the stage, or one object in it, gets no further.
    pub(super) fn note(&mut self, stop: Stop) {
        match stop {
            Stop::Failed | Stop::Conflict => {
                self.needs_retry = true;
                self.had_conflict |= matches!(stop, Stop::Conflict);
                self.reach_only(Progress::Blocked);
            }
            Stop::Final => self.writes.failures += 1,
            Stop::Waiting => self.reach_only(Progress::Waiting),
            Stop::Blocked => self.reach_only(Progress::Blocked),
            Stop::WaitFor(pause) => {
                self.reach_only(Progress::Waiting);
                self.requeue(Some(pause));
            }
            Stop::YieldFor(pause) => self.requeue(Some(pause)),
        }
    }

    fn reach_only(&mut self, progress: Progress) {
        self.progress = self.progress.max(progress);
    }

    pub(super) fn requeue(&mut self, after: Option<Duration>) {
        self.requeue_after = earliest(self.requeue_after, after);
    }

    pub(super) fn recheck(&mut self, after: Option<Duration>) {
        self.recheck_after = earliest(self.recheck_after, after);
    }

    pub(super) fn follow_up(&mut self, after: Option<Duration>) {
        self.follow_up_after = earliest(self.follow_up_after, after);
    }
}

impl AddAssign for Step {
    fn add_assign(&mut self, other: Self) {
        self.reach_only(other.progress);
        self.writes += other.writes;
        self.requeue(other.requeue_after);
        self.recheck(other.recheck_after);
        self.follow_up(other.follow_up_after);
        self.needs_retry |= other.needs_retry;
        self.had_conflict |= other.had_conflict;
    }
}

/// The shorter of two times, where `None` is never.
pub(super) fn earliest(first: Option<Duration>, second: Option<Duration>) -> Option<Duration> {
    first.into_iter().chain(second).min()
}
