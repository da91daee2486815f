//! What a health rule decides.

use vitals_core::{State, Verdict, condition::ConditionView};

/// A verdict, and the yes or no that Karmada gets for it.
///
/// Karmada takes a no as a reason to fail over, so the two can differ: a running Job is Progressing, and passes.
#[derive(Debug)]
pub(super) struct Judgement {
    pub(super) verdict: Verdict,
    pub(super) passes: bool,
}

impl Judgement {
    /// A judgement that passes if the object is Healthy or Suspended.
    pub(super) fn new(state: State, reason: &str, message: &str) -> Self {
        let passes = matches!(state, State::Healthy | State::Suspended);
        Self { verdict: Verdict::new(state, reason, message), passes }
    }

    /// A judgement in the member's own words: the reason and the message of a condition.
    pub(super) fn quoting(state: State, condition: ConditionView) -> Self {
        Self::new(state, condition.reason_or_type(), condition.message())
    }

    /// The judgement of an object that its controller has yet to report on.
    pub(super) fn unreported() -> Self {
        Self::new(State::Progressing, "NoStatus", "its controller has reported nothing yet")
    }

    /// The judgement of an object whose status is about an earlier spec.
    pub(super) fn outdated() -> Self {
        Self::new(State::Progressing, "GenerationNotObserved", "its controller has not observed the latest spec")
    }

    /// The judgement of an object that is paused, as its spec asks.
    pub(super) fn suspended() -> Self {
        Self::new(State::Suspended, "", "it is suspended")
    }

    /// The same verdict, with a yes for Karmada.
    pub(super) fn passing(self) -> Self {
        Self { passes: true, ..self }
    }

    /// The same verdict, with this answer for Karmada.
    pub(super) fn passing_if(self, passes: bool) -> Self {
        Self { passes, ..self }
    }
}
