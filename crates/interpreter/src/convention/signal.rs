//! One thing that a status says, and which of several decides.

use std::borrow::Cow;

use vitals_core::State;

/// How much of the object a signal speaks for. A heavier one, which sorts first, overrules a lighter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// The whole, as `Ready` does.
    Summary,
    /// One side of it.
    Detail,
    /// Something that counts only when nothing else is said.
    Hint,
}

#[derive(Clone, Debug)]
pub(super) struct Signal<'a> {
    pub(super) weight: Weight,
    pub(super) state: State,
    pub(super) reason: &'a str,
    pub(super) message: Cow<'a, str>,
}

impl<'a> Signal<'a> {
    pub(super) fn new(weight: Weight, state: State, reason: &'a str, message: impl Into<Cow<'a, str>>) -> Self {
        Self { weight, state, reason, message: message.into() }
    }

    /// A pause explains why the work does not go on, so here it comes before Progressing. Of equals, the one that has
    /// something to tell is better.
    fn rank(&self) -> (Weight, bool, bool, State, bool) {
        let state = self.state;
        (self.weight, state != State::Degraded, state != State::Suspended, state, self.message.is_empty())
    }
}

/// The gravest of the heaviest signals. When that only says "not yet", a failed detail tells why.
pub(super) fn decisive(mut signals: Vec<Signal<'_>>) -> Option<Signal<'_>> {
    let (first, signal) = signals.iter().enumerate().min_by_key(|(_, signal)| signal.rank())?;
    let undecided = matches!(signal.state, State::Progressing | State::Unknown);
    let is_cause = |signal: &Signal| undecided && signal.state == State::Degraded && signal.weight < Weight::Hint;
    Some(signals.swap_remove(signals.iter().position(is_cause).unwrap_or(first)))
}
