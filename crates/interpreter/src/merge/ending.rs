//! The ends of kinds that finish, which their readers act on once and for all.

use serde_json::Value;

use crate::convention::{
    Condition, fields,
    words::{self, Sense},
};

const END_TIMES: &[&str] =
    &["completionTime", "completionTimestamp", "completedAt", "finishedAt", "endTime", "terminationTime"];

/// Whether a status says that its object has come to a good end.
pub(super) fn has_succeeded(status: &Value) -> bool {
    // What is also Ready or Available has only finished a rollout, and goes on serving.
    let headlines = Condition::all(status).into_iter().filter(|c| c.holds() == Some(true) && c.is_headline());
    let is_last_phase = |(field, value): (&String, &Value)| {
        value.as_str().is_some_and(|text| fields::is_phase(field) && words::phrase(text).is_some_and(Sense::is_ending))
    };
    let phases = |part: &Value| part.as_object().into_iter().flatten().any(is_last_phase);
    headlines.map(is_ending).min() == Some(true)
        || phases(status)
        || status.as_object().into_iter().flatten().any(|(field, part)| fields::is_phase(field) && phases(part))
}

/// Whether a condition tells how its object ended, as `Succeeded` does.
pub(super) fn is_ending(condition: Condition) -> bool {
    condition.is_of_the_whole() && condition.sense().is_some_and(Sense::is_ending)
}

/// Whether a condition says that its object has failed for good, as `Failed` and `Stalled` do.
pub(super) fn gives_up(condition: Condition) -> bool {
    condition.holds() == Some(true) && condition.is_of_the_whole() && condition.sense() == Some(Sense::Bad)
}

pub(super) fn remove_times(status: &mut Value) {
    if let Some(fields) = status.as_object_mut() {
        fields.retain(|field, _| !END_TIMES.contains(&field.as_str()));
    }
}
