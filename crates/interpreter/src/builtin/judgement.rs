//! What a health rule decides.

use serde_json::Value;
use vitals_core::{State, Verdict};

use super::read;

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

    /// A judgement in the member's own words: the `reason` and `message` of a condition or the like.
    pub(super) fn quoting(state: State, source: &Value) -> Self {
        let reason = source["reason"].as_str().unwrap_or_else(|| read::text(&source["type"]));
        Self::new(state, reason, read::text(&source["message"]))
    }

    /// Of an object that its controller has yet to report on.
    pub(super) fn unreported() -> Self {
        Self::new(State::Progressing, "NoStatus", "its controller has reported nothing yet")
    }

    /// Of an object whose status is about an earlier spec.
    pub(super) fn outdated() -> Self {
        Self::new(State::Progressing, "GenerationNotObserved", "its controller has not observed the latest spec")
    }

    /// Of an object that is paused, as its spec asks.
    pub(super) fn suspended() -> Self {
        Self::new(State::Suspended, "", "it is suspended")
    }

    pub(super) fn passing(self, passes: bool) -> Self {
        Self { passes, ..self }
    }
}
