//! Which conditions of a status count, and the signal that each gives.

use std::borrow::Cow;

use vitals_core::condition::{ConditionView, Conditions, LAST_TRANSITION_TIME};

use super::{
    condition_type, meaning,
    signal::{Says, Signal, Weight},
};
use crate::{generation, status::words};

/// The conditions that are about the present. Some controllers keep the past in the same list.
pub(super) fn about_the_present(conditions: Conditions<'_>) -> Vec<ConditionView<'_>> {
    let each_type = conditions.newest_of_each_type();
    match newest_entry_of_log(conditions, &each_type).or_else(|| good_end_of_stages(&each_type)) {
        Some(newest) => vec![newest],
        None => each_type,
    }
}

/// In a log, types repeat and nothing is ever set back to False. `None` if the conditions are no log.
fn newest_entry_of_log<'a>(conditions: Conditions<'a>, each_type: &[ConditionView]) -> Option<ConditionView<'a>> {
    let entries = conditions.listed().filter(|entry| entry.states_type());
    let types_repeat = entries.clone().count() > each_type.len();
    if !types_repeat || entries.clone().any(|entry| entry.truth() == Some(false)) {
        return None;
    }
    entries.filter(|entry| entry.truth() == Some(true)).max_by_key(|entry| entry.text(LAST_TRANSITION_TIME))
}

/// Some controllers add a condition for each stage and leave it True. This is the good end that closes all those stages,
/// if there is one.
fn good_end_of_stages<'a>(conditions: &[ConditionView<'a>]) -> Option<ConditionView<'a>> {
    let end = *conditions.iter().max_by_key(|condition| condition.text(LAST_TRANSITION_TIME))?;
    let mut stages = conditions.iter().filter(|condition| condition.r#type != end.r#type);
    let closes_all = stages.all(|stage| is_closed_by(*stage, end));
    (closes_all && meaning::of(end) == Some(Says::Well.weighing(Weight::Summary))).then_some(end)
}

/// A good end hides no failure or pause, and `Ready` hides no change that is under way.
fn is_closed_by(stage: ConditionView, end: ConditionView) -> bool {
    let since = stage.text(LAST_TRANSITION_TIME);
    let came_before = stage.truth() == Some(true) && !since.is_empty() && since < end.text(LAST_TRANSITION_TIME);
    if !came_before {
        return false;
    }
    // Creation is over once the object is ready. Any other change may have begun before `Ready` last turned.
    let may_go_on = condition_type::is_readiness(end.r#type)
        && condition_type::is_change(stage.r#type)
        && !words::ends_with_any(stage.r#type, &["creating"]);
    let is_failure_or_pause =
        meaning::of(stage).is_some_and(|meaning| matches!(meaning.says, Says::Failure | Says::Pause));
    !may_go_on && !is_failure_or_pause
}

/// What a condition says of an object at this generation.
pub(super) fn signal(condition: ConditionView<'_>, generation: Option<i64>) -> Option<Signal<'_>> {
    let meaning = meaning::of(condition)?;
    let is_from_readiness = condition_type::is_readiness(condition.r#type);
    if generation::is_about_another(condition.fields, generation) {
        // A controller need not restate a step that still holds, but it does restate its conclusion.
        if is_from_readiness {
            return Some(Signal::not_observed(Weight::Summary));
        }
        if meaning.says != Says::Well {
            return Some(Signal::not_observed(Weight::Hint));
        }
    }
    let message = if meaning.says == Says::Well { condition.message().into() } else { explanation(condition) };
    Some(Signal { is_from_readiness, ..Signal::new(meaning, meaning::short_reason(condition), message) })
}

/// A condition's message, or what can stand in for one.
pub(crate) fn explanation(condition: ConditionView<'_>) -> Cow<'_, str> {
    if !condition.message().is_empty() {
        return condition.message().into();
    }
    if condition.reason().contains(' ') {
        return condition.reason().into();
    }
    let status = match condition.truth() {
        Some(true) => "True",
        Some(false) => "False",
        None => "Unknown",
    };
    format!("{} is {status}", condition.r#type).into()
}
