//! Taking back what a copy's status claims and the template's may not.

use serde_json::Value;
use vitals_core::State;

use super::{ending, members::Members, times};
use crate::convention::{
    Condition, SINCE, fields,
    words::{self, Sense},
};

/// How far below the status conditions are looked for.
const DEPTH: u8 = 4;

/// Denies the conditions that people wait for. This is enough for a status that shows its trouble by itself.
pub(super) fn deny_headlines(status: &mut Value, members: &Members) {
    deny(conditions(status), members, |condition| condition.is_headline() && condition.holds() == Some(true));
}

/// Denies all good news, in a status that looks sound or describes another spec.
pub(super) fn deny_everything(status: &mut Value, members: &Members, can_fail: bool) {
    #[expect(clippy::redundant_closure_for_method_calls, reason = "the method's path fixes a lifetime")]
    fn within(value: &mut Value, depth: u8, members: &Members) {
        deny(conditions(value), members, |condition| condition.affirms());
        let Some(depth) = depth.checked_sub(1) else { return };
        match value {
            Value::Array(parts) => parts.iter_mut().for_each(|part| within(part, depth, members)),
            Value::Object(parts) => parts.values_mut().for_each(|part| within(part, depth, members)),
            _ => {}
        }
    }
    within(status, DEPTH, members);
    replace_phases(status, can_fail && members.has_failed(), Sense::is_positive);
    for (field, value) in status.as_object_mut().into_iter().flatten() {
        if *value == true && fields::is_ready_flag(field) {
            *value = false.into();
        }
    }
    ending::remove_times(status);
}

/// Takes back a failure that readers would give up on, since another cluster may yet succeed.
pub(super) fn withhold_failure(status: &mut Value, members: &Members) {
    if let Some(listed) = status.get_mut("conditions").and_then(Value::as_array_mut) {
        listed.retain(|condition| !Condition::of(condition).is_some_and(ending::gives_up));
    }
    deny(conditions(status), members, |condition| {
        let words_of_the_end = ending::is_ending(condition) || condition.name == "Progressing";
        words_of_the_end && condition.holds() == Some(false) && condition.is_adverse()
    });
    replace_phases(status, false, |sense| sense == Sense::Bad);
    ending::remove_times(status);
}

/// Makes each chosen condition say, in the template's voice, that it is not so.
fn deny<'a>(
    conditions: impl Iterator<Item = (&'a str, &'a mut Value)>,
    members: &Members,
    chosen: impl Fn(Condition) -> bool,
) {
    for (key, fields) in conditions.filter(|(_, fields)| fields.is_object()) {
        let condition = Condition::of(fields).unwrap_or(Condition { name: key, fields });
        if !chosen(condition) {
            continue;
        }
        // `Succeeded: False` is an end too.
        let undecided = ending::is_ending(condition) && members.state != State::Degraded;
        let denial = if undecided { "Unknown" } else { members.denial() };
        fields["status"] = if fields["status"].is_boolean() { false.into() } else { denial.into() };
        fields["reason"] = members.state.name().into();
        fields["message"] = members.account().into();
        if let Some(since) = fields.get_mut(SINCE) {
            *since = times::UNDATED.into();
        }
    }
}

/// The conditions of a status or of a part, each with its key if they are in a map.
fn conditions(part: &mut Value) -> Box<dyn Iterator<Item = (&str, &mut Value)> + '_> {
    match part.get_mut("conditions") {
        Some(Value::Array(listed)) => Box::new(listed.iter_mut().map(|condition| ("", condition))),
        Some(Value::Object(mapped)) => Box::new(mapped.iter_mut().map(|(key, condition)| (key.as_str(), condition))),
        _ => Box::new(std::iter::empty()),
    }
}

/// Replaces the chosen phases of the status, and of parts such as `state` that only wrap one.
fn replace_phases(status: &mut Value, failed: bool, chosen: fn(Sense) -> bool) {
    let phases = status.as_object_mut().into_iter().flatten().filter(|(field, _)| fields::is_phase(field));
    for (_, phase) in phases {
        match phase {
            Value::String(text) if words::phrase(text).is_some_and(chosen) => *text = instead_of(text, failed),
            Value::Object(_) => replace_phases(phase, failed, chosen),
            _ => {}
        }
    }
}

/// The word for "not yet", or for "failed", on the scale that a phase is from and in its case.
pub(super) fn instead_of(phase: &str, failed: bool) -> String {
    let (not_yet, failure) = if words::is_any(phase, &["Healthy", "Progressing", "Degraded"]) {
        ("Progressing", "Degraded")
    } else if words::is_any(phase, &["Green", "Yellow", "Red"]) {
        ("Yellow", "Red")
    } else {
        ("Pending", "Failed")
    };
    let word = if failed { failure } else { not_yet };
    match (phase.contains(char::is_uppercase), phase.contains(char::is_lowercase)) {
        (true, false) => word.to_uppercase(),
        (false, true) => word.to_lowercase(),
        _ => word.to_owned(),
    }
}
