//! One piece of evidence in a status. Which of several decides is for [`super::evidence`] to say.

use std::borrow::Cow;

use vitals_core::State;

use crate::generation::{NOT_OBSERVED_MESSAGE, NOT_OBSERVED_REASON};

/// How much of the object a signal speaks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weight {
    /// The whole object, as `Ready` does.
    Summary,
    /// One side of the object, as `BackupSucceeded` does.
    Detail,
    /// So little that it counts only when nothing else is said.
    Hint,
}

/// What a signal says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Says {
    /// Something has failed, in so many words: `InstallFailed`, `Stalled=True`.
    Failure,
    /// Someone has paused the object.
    Pause,
    /// Work is under way: `Reconciling=True`, `phase: Updating`.
    Work,
    /// A check is not met, with no word of failure: `Healthy=False`, `health: red`.
    Denial,
    /// The object is not ready, and nothing says why.
    NotYet,
    /// The object has a phase that means nothing to the convention.
    Unclear,
    /// All is well.
    Well,
}

impl Says {
    pub(super) fn state(self) -> State {
        match self {
            Self::Failure | Self::Denial => State::Degraded,
            Self::Pause => State::Suspended,
            Self::Work | Self::NotYet => State::Progressing,
            Self::Unclear => State::Unknown,
            Self::Well => State::Healthy,
        }
    }

    /// This, said with that weight.
    pub(super) fn weighing(self, weight: Weight) -> Meaning {
        Meaning { says: self, weight }
    }
}

/// What a condition or a field says, and with which weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Meaning {
    pub(super) says: Says,
    pub(super) weight: Weight,
}

/// A meaning, with the words that a verdict would quote for it.
#[derive(Clone, Debug)]
pub(super) struct Signal<'a> {
    pub(super) says: Says,
    pub(super) weight: Weight,
    pub(super) reason: &'a str,
    pub(super) message: Cow<'a, str>,
    /// Whether it is from `Ready`, `Available` or `Healthy`.
    pub(super) is_from_readiness: bool,
}

impl<'a> Signal<'a> {
    pub(super) fn new(meaning: Meaning, reason: &'a str, message: impl Into<Cow<'a, str>>) -> Self {
        Self { says: meaning.says, weight: meaning.weight, reason, message: message.into(), is_from_readiness: false }
    }

    /// All is well, and there is nothing to quote.
    pub(super) fn well(weight: Weight) -> Self {
        Self::new(Says::Well.weighing(weight), "", "")
    }

    /// The status, or a condition in it, is about another generation.
    pub(super) fn not_observed(weight: Weight) -> Self {
        Self::new(Says::NotYet.weighing(weight), NOT_OBSERVED_REASON, NOT_OBSERVED_MESSAGE)
    }

    pub(super) fn state(&self) -> State {
        self.says.state()
    }
}
