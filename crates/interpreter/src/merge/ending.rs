//! The ends of kinds that finish, which their readers act on once and for all.

use serde_json::Value;
use vitals_core::condition::{ConditionView, Conditions};

use crate::{
    convention::{condition_type, fields},
    status::{
        read,
        words::{self, Sense},
    },
};

const END_TIMES: &[&str] =
    &["completionTime", "completionTimestamp", "completedAt", "finishedAt", "endTime", "terminationTime"];

/// Whether a status says that its object has come to a good end.
pub(super) fn has_succeeded(status: &Value) -> bool {
    // A part such as `state` may only wrap a phase.
    let mut wrappers = read::entries(status).filter(|(field, _)| fields::is_phase(field));
    conditions_show_success(status) || has_final_phase(status) || wrappers.any(|(_, part)| has_final_phase(part))
}

/// An object that is also Ready or Available has only finished a rollout, and goes on serving.
fn conditions_show_success(status: &Value) -> bool {
    let mut headlines = Conditions::of(status).newest_of_each_type();
    headlines.retain(|condition| condition.truth() == Some(true) && condition_type::is_headline(condition.r#type));
    !headlines.is_empty() && headlines.iter().all(|condition| condition_type::is_ending(condition.r#type))
}

fn has_final_phase(part: &Value) -> bool {
    let mut phases = read::entries(part).filter(|(field, _)| fields::is_phase(field));
    phases.any(|(_, phase)| words::sense_of_phrase(read::text(phase)).is_some_and(Sense::is_ending))
}

/// Whether a condition says that its object has failed for good, as `Failed` and `Stalled` do.
pub(super) fn is_final_failure(condition: ConditionView) -> bool {
    condition.truth() == Some(true)
        && condition_type::is_about_whole(condition.r#type)
        && condition_type::sense(condition.r#type) == Some(Sense::Bad)
}

/// Removes the times at which the object ended.
pub(super) fn remove_end_times(status: &mut Value) {
    if let Some(fields) = status.as_object_mut() {
        fields.retain(|field, _| !END_TIMES.contains(&field.as_str()));
    }
}
