//! How far a stage got, and what it wants next.

use std::{ops::AddAssign, time::Duration};

use super::Failure;

/// How far a reconcile got, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Retry {
    Failed,
    /// The inputs were out of date, so later stages would start from a wrong result.
    Conflict,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Step {
    pub(super) progress: Progress,
    pub(super) writes: Writes,
    pub(super) again: Option<Duration>,
    /// When a result that depends on the time is to be computed again. Nothing waits for that.
    pub(super) recheck: Option<Duration>,
    /// When to look at a copy again whose verdict pods or time can change. That goes before any sweep.
    pub(super) look: Option<Duration>,
    pub(super) retry: Option<Retry>,
}

impl Step {
    pub(super) fn at(progress: Progress) -> Self {
        Self { progress, ..Self::default() }
    }

    pub(super) fn wait(length: Duration) -> Self {
        Self { again: Some(length), ..Self::at(Progress::Waiting) }
    }

    pub(super) fn recheck(after: Option<Duration>) -> Self {
        Self { recheck: after, ..Self::default() }
    }

    pub(super) fn look_after(pause: Option<Duration>) -> Self {
        Self { look: pause, ..Self::default() }
    }

    pub(super) fn retry(retry: Retry) -> Self {
        Self { retry: Some(retry), ..Self::at(Progress::Blocked) }
    }

    /// Whether the same inputs would lead to nothing more.
    pub(super) fn is_settled(&self) -> bool {
        self.progress == Progress::Done && self.again.is_none()
    }
}

impl AddAssign for Step {
    fn add_assign(&mut self, other: Self) {
        self.progress = self.progress.max(other.progress);
        self.writes += other.writes;
        self.again = self.again.into_iter().chain(other.again).min();
        self.recheck = self.recheck.into_iter().chain(other.recheck).min();
        self.look = self.look.into_iter().chain(other.look).min();
        self.retry = self.retry.max(other.retry);
    }
}

impl From<&Failure> for Step {
    fn from(failure: &Failure) -> Self {
        match failure {
            Failure::Final(_) => Self { writes: Writes { failures: 1, ..Writes::default() }, ..Self::default() },
            _ => Self::retry(Retry::Failed),
        }
    }
}
