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

/// What a signal says. This is the order of the evidence: of signals with the same weight, the earlier variant decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Says {
    /// Something has failed, in so many words: `InstallFailed`, `Stalled=True`.
    Failure,
    /// Someone has paused it.
    Pause,
    /// Work is under way: `Reconciling=True`, `phase: Updating`.
    Work,
    /// A check is not met, with no word of failure: `Healthy=False`, `health: red`. That is a failure unless a pause or
    /// work explains it.
    Denial,
    /// It is not ready, and nothing says why.
    NotYet,
    /// It has a phase that means nothing to the convention.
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
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Signal<'a> {
    pub(super) weight: Weight,
    pub(super) says: Says,
    pub(super) reason: &'a str,
    pub(super) message: Cow<'a, str>,
    /// Whether it is from a condition that people wait for, such as `Ready`.
    pub(super) is_headline: bool,
}

impl<'a> Signal<'a> {
    pub(super) fn new(weight: Weight, says: Says, reason: &'a str, message: impl Into<Cow<'a, str>>) -> Self {
        Self { weight, says, reason, message: message.into(), is_headline: false }
    }

    pub(super) fn state(&self) -> State {
        self.says.state()
    }
}

/// The signal that decides, whatever order they come in.
pub(super) fn decisive(mut signals: Vec<Signal<'_>>) -> Option<Signal<'_>> {
    // 1. Work, or a pause of the whole, explains a denial, which then only says "not yet".
    let explains = |signal: &Signal| {
        matches!(
            (signal.says, signal.weight),
            (Says::Work, Weight::Summary | Weight::Detail) | (Says::Pause, Weight::Summary)
        )
    };
    if signals.iter().any(explains) {
        for signal in signals.iter_mut().filter(|signal| signal.says == Says::Denial) {
            signal.says = Says::NotYet;
        }
    }

    // 2. The heaviest signals count, in the order of `Says`. Of equals, the one with the most to tell does.
    let rank = |signal: &Signal| (signal.weight, signal.says, signal.message.is_empty(), !signal.is_headline);
    signals.sort_by(|one, other| rank(one).cmp(&rank(other)).then_with(|| one.cmp(other)));

    // 3. If that one says neither well nor ill, a failed detail tells why.
    let is_open = matches!(signals.first()?.state(), State::Progressing | State::Unknown);
    let is_cause = |signal: &Signal| is_open && signal.state() == State::Degraded && signal.weight < Weight::Hint;
    let place = signals.iter().position(is_cause).unwrap_or(0);
    Some(signals.swap_remove(place))
}
