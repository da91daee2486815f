//! What one row of a table of facts can state.

use serde_json::Value;
use vitals_core::{State, Verdict};

use super::sign::Sign;

/// What is known of some kinds, in every version.
pub(super) struct Facts {
    pub(super) groups: &'static [&'static str],
    pub(super) kinds: &'static [&'static str],
    /// The first of these that applies overrules the convention.
    pub(super) states: &'static [StateRule],
    /// The first of these that applies overrules the convention, unless that finds a failure or a pause.
    pub(super) unless_failed_or_paused: &'static [StateRule],
    /// The types of conditions, and the fields of the status, that would mislead the convention.
    pub(super) misleading: &'static [&'static str],
    pub(super) generation: GenerationMoves,
    /// Whether the controller writes nothing about an object that is well.
    pub(super) is_well_if_silent: bool,
}

impl Facts {
    /// Nothing is known. A row fills in the fields that it does not state from this.
    pub(super) const NONE: Self = Self {
        groups: &[],
        kinds: &[],
        states: &[],
        unless_failed_or_paused: &[],
        misleading: &[],
        generation: GenerationMoves::WhenSeen,
        is_well_if_silent: false,
    };
}

/// When `status.observedGeneration` moves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GenerationMoves {
    /// As soon as the controller has seen the spec.
    WhenSeen,
    /// Only once the spec is in force, so a failure to put it in force comes with the earlier generation.
    OnSuccess,
    /// With something other than this object's spec.
    Independently,
}

/// An object that shows all these signs is in this state. The first sign gives the reason and the message.
pub(super) struct StateRule {
    state: State,
    signs: &'static [Sign],
}

impl StateRule {
    /// The verdict, if the rule applies to the object.
    pub(super) fn verdict(&self, object: &Value) -> Option<Verdict> {
        let (first, others) = self.signs.split_first()?;
        let explanation = first.find(object)?;
        if others.iter().any(|sign| sign.find(object).is_none()) {
            return None;
        }
        let message = if self.state == State::Healthy { "" } else { &explanation.message };
        Some(Verdict::new(self.state, &explanation.reason, message))
    }
}

pub(super) const fn degraded_if(signs: &'static [Sign]) -> StateRule {
    StateRule { state: State::Degraded, signs }
}

pub(super) const fn progressing_if(signs: &'static [Sign]) -> StateRule {
    StateRule { state: State::Progressing, signs }
}

pub(super) const fn suspended_if(signs: &'static [Sign]) -> StateRule {
    StateRule { state: State::Suspended, signs }
}

pub(super) const fn healthy_if(signs: &'static [Sign]) -> StateRule {
    StateRule { state: State::Healthy, signs }
}
