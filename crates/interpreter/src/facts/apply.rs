//! The verdict on an object that no rule judges: that of the convention, corrected by the facts about its kind.

use std::borrow::Cow;

use serde_json::Value;
use vitals_core::{Kind, State, Verdict, condition};

use super::{
    data, delivery, infrastructure,
    row::{Facts, GenerationMoves, StateRule},
    traffic,
};
use crate::{
    convention,
    generation::{self, OBSERVED},
    status::read,
};

/// How an object with no rule fares. The verdict names `facts` as its rule only where they change the convention's.
pub(crate) fn verdict(object: &Value, declares_status: Option<bool>) -> Verdict {
    let by_convention = convention::verdict(object, declares_status);
    if !read::is_terminating(object)
        && let Some(facts) = facts_about(object)
    {
        let by_facts = correct(&by_convention, facts, object, declares_status);
        if by_facts != by_convention {
            return by_facts.by("facts");
        }
    }
    by_convention.by("convention")
}

/// Whether the object's own controller has observed its `metadata.generation`, be it only to say in a condition that it
/// failed. `None` if it reports no generation.
pub fn observed(object: &Value) -> Option<bool> {
    match facts_about(object) {
        Some(facts) => generation::is_observed(&without_misleading_parts(facts, object)),
        None => generation::is_observed(object),
    }
}

fn facts_about(object: &Value) -> Option<&'static Facts> {
    let kind = Kind::of(object)?;
    let mut rows = [data::KINDS, delivery::KINDS, infrastructure::KINDS, traffic::KINDS].into_iter().flatten();
    rows.find(|facts| facts.kinds.contains(&kind.name()) && facts.groups.contains(&kind.group()))
}

/// Corrects what the convention makes of the whole object.
fn correct(of_whole: &Verdict, facts: &Facts, object: &Value, declares_status: Option<bool>) -> Verdict {
    let by_states = first_that_applies(facts.states, object);
    let object = without_misleading_parts(facts, object);
    let by_convention = match &object {
        Cow::Borrowed(_) => of_whole.clone(),
        Cow::Owned(trimmed) => convention::verdict(trimmed, declares_status),
    };
    if generation::is_observed(&object) != Some(false) {
        return by_states.unwrap_or_else(|| fill_gaps(by_convention, facts, &object));
    }

    // Of what is said beside an earlier generation, only a pause counts, or a failure that holds that generation back.
    let said = by_states.unwrap_or_else(|| {
        let mut without_generation = object.into_owned();
        remove_from_status(&mut without_generation, OBSERVED);
        convention::verdict(&without_generation, declares_status)
    });
    let holds_generation_back = said.state == State::Degraded && facts.generation == GenerationMoves::OnSuccess;
    if holds_generation_back || said.state == State::Suspended { said } else { by_convention }
}

/// Applies the facts that count only where the convention has found no failure and no pause.
fn fill_gaps(by_convention: Verdict, facts: &Facts, object: &Value) -> Verdict {
    let is_failed_or_paused = matches!(by_convention.state, State::Degraded | State::Suspended);
    if !is_failed_or_paused && let Some(verdict) = first_that_applies(facts.unless_failed_or_paused, object) {
        verdict
    } else if facts.is_well_if_silent && convention::is_for_lack_of_signal(&by_convention) {
        convention::applied()
    } else {
        by_convention
    }
}

fn first_that_applies(rules: &[StateRule], object: &Value) -> Option<Verdict> {
    rules.iter().find_map(|rule| rule.verdict(object))
}

fn without_misleading_parts<'a>(facts: &Facts, object: &'a Value) -> Cow<'a, Value> {
    let mut object = Cow::Borrowed(object);
    for name in facts.misleading {
        remove_from_status(object.to_mut(), name);
    }
    if facts.generation == GenerationMoves::Independently {
        remove_from_status(object.to_mut(), OBSERVED);
    }
    object
}

/// Removes the field of this name, and the conditions of this type.
fn remove_from_status(object: &mut Value, name: &str) {
    let Some(status) = object.get_mut("status") else { return };
    if let Some(fields) = status.as_object_mut() {
        fields.remove(name);
    }
    if let Some(conditions) = condition::list_mut(status) {
        conditions.retain(|condition| condition["type"] != name);
    }
}
