//! Taking back what a copy's status claims, and the template's may not while it is not sound.

use serde_json::Value;
use vitals_core::{
    PlacementState, State,
    condition::{self, ConditionView, LAST_TRANSITION_TIME, UNDATED},
};

use super::{copies::Copies, ending};
use crate::{
    convention::{self, condition_type, fields, meaning},
    status::words::{self, Sense},
};

/// How far below the status conditions are looked for.
const DEPTH: u8 = 4;

/// What a phase says in place of a claim that is taken back.
#[derive(Clone, Copy)]
pub(super) enum Setback {
    NotYet,
    Failed,
}

impl Setback {
    pub(super) fn of(copies: &Copies) -> Self {
        if copies.have_failed() { Self::Failed } else { Self::NotYet }
    }

    /// The word for the setback on the scale that `phase` is from, and in the same letter case.
    pub(super) fn in_place_of(self, phase: &str) -> String {
        let is_health = words::is_any(phase, &["Healthy", "Progressing", "Degraded"]);
        let is_colour = words::is_any(phase, &["Green", "Yellow", "Red"]);
        let word = match self {
            Self::NotYet if is_health => "Progressing",
            Self::Failed if is_health => "Degraded",
            Self::NotYet if is_colour => "Yellow",
            Self::Failed if is_colour => "Red",
            Self::NotYet => "Pending",
            Self::Failed => "Failed",
        };
        let has_uppercase = phase.contains(char::is_uppercase);
        let has_lowercase = phase.contains(char::is_lowercase);
        if has_uppercase == has_lowercase {
            word.to_owned()
        } else if has_uppercase {
            word.to_uppercase()
        } else {
            word.to_lowercase()
        }
    }
}

/// Takes back what a status claims beyond the template's state. `apparent` is the state that the status shows by itself.
pub(super) fn restrain(
    status: &mut Value,
    copies: &Copies,
    apparent: State,
    setback: Setback,
    placement_state: &PlacementState,
) {
    let is_about_earlier_spec = copies.worst().is_some_and(|worst| !worst.is_current);
    if apparent.is_sound() || is_about_earlier_spec {
        deny_all_good_news(status, copies, setback);
    } else {
        // The status shows its trouble by itself, so it is enough to deny the conditions that people wait for.
        deny(status, copies, |found| condition_type::is_headline(found.r#type) && found.truth() == Some(true));
    }
    if placement_state.may_move {
        withhold_failure(status, copies);
    }
}

/// Restrains the status of one of Kubernetes' own kinds that have a phase. Their `Failed` is final, so it is never made up.
pub(super) fn restrain_native_phase(status: &mut Value, copies: &Copies, placement_state: &PlacementState) {
    if !copies.are_sound() {
        let apparent = convention::appearance(&Value::Null, status).state;
        restrain(status, copies, apparent, Setback::NotYet, placement_state);
    }
}

fn deny_all_good_news(status: &mut Value, copies: &Copies, setback: Setback) {
    deny_good_conditions(status, copies, DEPTH);
    replace_phases(status, Sense::is_positive, setback);
    for (field, value) in status.as_object_mut().into_iter().flatten() {
        if *value == true && fields::is_ready_flag(field) {
            *value = false.into();
        }
    }
    ending::remove_end_times(status);
}

/// Denies the good conditions of a status, and those of its parts down to `depth`.
fn deny_good_conditions(value: &mut Value, copies: &Copies, depth: u8) {
    deny(value, copies, meaning::is_good_news);
    if depth == 0 {
        return;
    }
    let parts: Vec<_> = match value {
        Value::Array(parts) => parts.iter_mut().collect(),
        Value::Object(parts) => parts.values_mut().collect(),
        _ => return,
    };
    for part in parts {
        deny_good_conditions(part, copies, depth - 1);
    }
}

/// Takes back a failure that readers would give up on, since another cluster may yet succeed.
fn withhold_failure(status: &mut Value, copies: &Copies) {
    if let Some(conditions) = condition::list_mut(status) {
        conditions.retain(|condition| !ending::is_final_failure(ConditionView::new(condition)));
    }
    deny(status, copies, |found| {
        let is_final_when_false = condition_type::is_ending(found.r#type) || found.r#type == "Progressing";
        is_final_when_false && found.truth() == Some(false) && meaning::is_adverse(found)
    });
    replace_phases(status, |sense| sense == Sense::Bad, Setback::NotYet);
    ending::remove_end_times(status);
}

/// Makes each chosen condition of a status or a part say that it is not so, with the template's state as the reason.
fn deny(part: &mut Value, copies: &Copies, is_chosen: impl Fn(ConditionView) -> bool) {
    condition::for_each_mut(part, |key, fields| {
        let found = ConditionView::under_key(key, fields);
        if !is_chosen(found) {
            return;
        }
        // Readers take `Succeeded: False` for an end too.
        let may_yet_succeed = condition_type::is_ending(found.r#type) && copies.state != State::Degraded;
        let status = if may_yet_succeed { "Unknown" } else { copies.denied_status() };
        fields["status"] = if fields["status"].is_boolean() { false.into() } else { status.into() };
        fields["reason"] = copies.state.name().into();
        fields["message"] = copies.message().into();
        if let Some(time) = fields.get_mut(LAST_TRANSITION_TIME) {
            *time = UNDATED.into();
        }
    });
}

/// Replaces the chosen phases of a status, and of parts such as `state` that only wrap a phase.
fn replace_phases(status: &mut Value, is_chosen: fn(Sense) -> bool, setback: Setback) {
    let phases = status.as_object_mut().into_iter().flatten().filter(|(field, _)| fields::is_phase(field));
    for (_, phase) in phases {
        match phase {
            Value::String(text) if words::sense_of_phrase(text).is_some_and(is_chosen) => {
                *text = setback.in_place_of(text);
            }
            Value::Object(_) => replace_phases(phase, is_chosen, setback),
            _ => {}
        }
    }
}
