//! What is known of widely used kinds that the convention cannot read.
//!
//! Each fact is from its project's own API types or controller. Facts give the verdict only: Karmada's `health` does not
//! go by them, unless a policy has `failover`.
//!
//! ```text
//! data, delivery, infrastructure, traffic    the tables of kinds
//! sign                                       what a fact can look for
//! route                                      whether each parent of a route has answered
//! ```

mod data;
mod delivery;
mod infrastructure;
mod route;
mod sign;
mod traffic;

use std::borrow::Cow;

use serde_json::Value;
use sign::Sign;
use vitals_core::{Kind, State, Verdict};

use crate::convention::{self, generation::OBSERVED};

/// What is known of some kinds, in every version.
pub(crate) struct Facts {
    groups: &'static [&'static str],
    kinds: &'static [&'static str],
    /// These overrule the convention.
    states: States,
    /// These do so unless it finds a failure or a pause.
    unless_failed_or_paused: States,
    /// The types of conditions, and the fields of the status, that would mislead the convention.
    misleading: &'static [&'static str],
    generation: Generation,
    /// Whether nothing is written of an object that is well.
    is_well_if_silent: bool,
}

/// The first state whose signs are all there applies, in the words of its first sign.
type States = &'static [(State, &'static [Sign])];

/// When `status.observedGeneration` moves.
#[derive(Clone, Copy, PartialEq)]
enum Generation {
    /// As soon as the controller has seen the spec.
    WhenSeen,
    /// Only once the spec is in force, so a failure to put it in force comes with the earlier generation.
    OnSuccess,
    /// It says nothing of this object's spec.
    Unrelated,
}

impl Facts {
    /// Nothing is known. The tables fill in the rest from this.
    const NONE: Self = Self {
        groups: &[],
        kinds: &[],
        states: &[],
        unless_failed_or_paused: &[],
        misleading: &[],
        generation: Generation::WhenSeen,
        is_well_if_silent: false,
    };

    pub(crate) fn of(object: &Value) -> Option<&'static Self> {
        let kind = Kind::of(object)?;
        let mut all = [data::KINDS, delivery::KINDS, infrastructure::KINDS, traffic::KINDS].into_iter().flatten();
        all.find(|facts| facts.kinds.contains(&kind.name()) && facts.groups.contains(&kind.group()))
    }

    /// How an object of such a kind fares. `declares_status` is for the convention.
    pub(crate) fn verdict(&self, object: &Value, declares_status: Option<bool>) -> Verdict {
        let declared = first_that_applies(self.states, object);
        let object = self.without_misleading_parts(object);
        let is_deleted = !object["metadata"]["deletionTimestamp"].is_null();
        let is_behind = convention::observed(&object) == Some(false);
        let by_convention = convention::verdict(&object, declares_status);
        if is_deleted {
            return by_convention;
        }

        if !is_behind {
            let is_decided = matches!(by_convention.state, State::Degraded | State::Suspended);
            let further = || first_that_applies(self.unless_failed_or_paused, &object).filter(|_| !is_decided);
            let is_silent = matches!(by_convention.reason.as_str(), convention::NO_SIGNAL | convention::NO_STATUS);
            let applied = (is_silent && self.is_well_if_silent).then(|| Verdict::new(State::Healthy, "Applied", ""));
            return declared.or_else(further).or(applied).unwrap_or(by_convention);
        }

        // Of what was said beside an earlier generation, only a pause counts, or a failure that holds that generation back.
        let mut undated = object.into_owned();
        remove_from_status(&mut undated, OBSERVED);
        let said = declared.unwrap_or_else(|| convention::verdict(&undated, declares_status));
        let holds_it_back = said.state == State::Degraded && self.generation == Generation::OnSuccess;
        if holds_it_back || said.state == State::Suspended { said } else { by_convention }
    }

    fn without_misleading_parts<'a>(&self, object: &'a Value) -> Cow<'a, Value> {
        let mut object = Cow::Borrowed(object);
        let unrelated = (self.generation == Generation::Unrelated).then_some(&OBSERVED);
        for name in self.misleading.iter().chain(unrelated) {
            remove_from_status(object.to_mut(), name);
        }
        object
    }
}

fn first_that_applies(states: States, object: &Value) -> Option<Verdict> {
    states.iter().find_map(|(state, signs)| {
        let found: Option<Vec<_>> = signs.iter().map(|sign| sign.find(object)).collect();
        let first = found?.into_iter().next()?;
        Some(Verdict::new(*state, &first.reason, if *state == State::Healthy { "" } else { &first.message }))
    })
}

/// Removes the field, or the conditions, of this name.
fn remove_from_status(object: &mut Value, name: &str) {
    let Some(status) = object.get_mut("status").and_then(Value::as_object_mut) else { return };
    status.remove(name);
    if let Some(conditions) = status.get_mut("conditions").and_then(Value::as_array_mut) {
        conditions.retain(|condition| condition["type"] != name);
    }
}

/// How an object with no rule fares, by the facts about its kind and the convention. The verdict names the one that decided.
pub(crate) fn verdict(object: &Value, declares_status: Option<bool>) -> Verdict {
    let by_convention = convention::verdict(object, declares_status);
    match Facts::of(object).map(|facts| facts.verdict(object, declares_status)) {
        Some(by_facts) if by_facts != by_convention => by_facts.by("facts"),
        _ => by_convention.by("convention"),
    }
}

/// Whether the object's own controller has observed its `metadata.generation`, be it only to say in a condition that it
/// failed. `None` if it reports no generation.
pub fn observed(object: &Value) -> Option<bool> {
    match Facts::of(object) {
        Some(facts) => convention::observed(&facts.without_misleading_parts(object)),
        None => convention::observed(object),
    }
}
