//! What the plain fields of a status say: phases, flags and errors.

use std::{borrow::Cow, fmt::Display};

use serde_json::Value;

use super::signal::{
    Meaning, Says, Signal,
    Weight::{Detail, Hint, Summary},
};
use crate::status::{
    read,
    words::{self, Sense},
};

/// The last words of fields that hold a phase.
const PHASES: &[&str] = &["phase", "state", "status", "health", "stage", "result", "compliant"];
/// The first words of fields that tell of another time than now.
const NOT_NOW: &[&str] = &["desired", "target", "expected", "requested", "previous", "prev", "last", "next"];
/// Fields that are empty unless something has failed.
const ERRORS: &[&str] = &["error", "errors", "errorMessage", "errorReason", "failureMessage", "failureReason"];
/// Fields by which an object shows that it runs to an end, so that running is not yet its goal.
const START_TIMES: &[&str] = &["startTime", "startedAt", "startTimestamp"];
/// Fields in which a controller explains the others, best first.
const EXPLANATIONS: &[&str] =
    &["message", "errorMessage", "lastMessage", "description", "phaseReason", "failureReason", "reason"];

/// Whether a field of this name holds the present phase of the object, or of a side of it.
pub(crate) fn is_phase(field: &str) -> bool {
    words::ends_with_any(field, PHASES) && !words::begins_with_any(field, NOT_NOW)
}

/// Whether a field of this name, when true, says that the object is ready.
pub(crate) fn is_ready_flag(field: &str) -> bool {
    words::is_any(field.strip_prefix("is").unwrap_or(field), &["ready", "readyToUse", "available", "healthy"])
}

/// What a controller has written beside the fields of a status or of a part, to explain them.
pub(crate) fn explanation(status: &Value) -> Option<&str> {
    let first_text = |field: &&str| status[field].as_str().or_else(|| status[field][0].as_str());
    EXPLANATIONS.iter().filter_map(first_text).find(|text| !text.is_empty())
}

pub(super) fn signals(status: &Value) -> impl Iterator<Item = Signal<'_>> {
    read::entries(status).filter_map(|(field, value)| signal(field, value, status))
}

fn signal<'a>(field: &str, value: &'a Value, status: &'a Value) -> Option<Signal<'a>> {
    if ERRORS.contains(&field) {
        return error(value);
    }
    if let Some(phase) = value.as_str()
        && !phase.is_empty()
        && is_phase(field)
    {
        let meaning = meaning_of_phase(field, phase, status)?;
        let reason = if phase.chars().all(|c| c.is_ascii_alphanumeric()) { phase } else { "" };
        return Some(Signal::new(meaning, reason, message(status, meaning, field, phase)));
    }
    let is_set = match value {
        Value::Bool(is_set) => *is_set,
        Value::String(text) if is_ready_flag(field) => text.to_ascii_lowercase().parse().ok()?,
        _ => return None,
    };
    let meaning = meaning_of_flag(field, is_set)?;
    Some(Signal::new(meaning, "", message(status, meaning, field, is_set)))
}

/// The first error in a field that holds a text, an object with a message, or a list of either.
fn error(value: &Value) -> Option<Signal<'_>> {
    let first = value.get(0).unwrap_or(value);
    let text = first.as_str().or_else(|| first["message"].as_str())?;
    (!text.trim().is_empty()).then(|| Signal::new(Says::Failure.weighing(Detail), "Error", text))
}

fn meaning_of_phase(field: &str, phase: &str, status: &Value) -> Option<Meaning> {
    let is_about_whole = words::is_any(field.strip_prefix("current").unwrap_or(field), PHASES);
    let scope = if is_about_whole { Summary } else { Detail };
    let is_about_health = field.to_ascii_lowercase().contains("health");
    let runs_to_an_end = START_TIMES.iter().any(|field| !status[field].is_null());
    Some(match words::sense_of_phrase(phase) {
        Some(Sense::Bad) if words::names_a_failure(phase) => Says::Failure.weighing(scope),
        Some(Sense::Bad) if is_about_whole || is_about_health => Says::Denial.weighing(scope),
        Some(Sense::Bad | Sense::Lacking) => Says::NotYet.weighing(scope),
        Some(Sense::Paused) => Says::Pause.weighing(scope),
        Some(Sense::Needless) if is_about_whole => Says::Pause.weighing(Detail),
        // Any word in -ing passes for Busy, which is too slight a reason to doubt `Ready`.
        Some(Sense::Busy) if words::sense_of_name(phase).is_none() => Says::NotYet.weighing(Detail),
        Some(Sense::Busy) => Says::Work.weighing(scope),
        Some(Sense::Step) if runs_to_an_end => Says::NotYet.weighing(Detail),
        // A step that comes up in a sentence says little: "another one already exists".
        Some(Sense::Step) if !phase.contains(' ') => Says::Well.weighing(Detail),
        Some(sense) if sense.is_success() => Says::Well.weighing(Detail),
        _ if is_about_whole => Says::Unclear.weighing(Detail),
        _ => return None,
    })
}

fn meaning_of_flag(field: &str, is_set: bool) -> Option<Meaning> {
    if is_ready_flag(field) {
        return Some(if is_set { Says::Well.weighing(Detail) } else { Says::NotYet.weighing(Summary) });
    }
    if !is_set || !words::is_one_word(field) {
        return None;
    }
    match words::sense_of_name(field)? {
        Sense::Bad => Some(Says::Failure.weighing(Summary)),
        Sense::Paused => Some(Says::Pause.weighing(Summary)),
        Sense::Busy => Some(Says::Work.weighing(Detail)),
        sense if sense.is_success() => Some(Says::Well.weighing(Hint)),
        _ => None,
    }
}

/// The controller's explanation. With none, bad news says what the field holds.
fn message<'a>(status: &'a Value, meaning: Meaning, field: &str, value: impl Display) -> Cow<'a, str> {
    match explanation(status) {
        Some(text) => text.into(),
        None if meaning.says == Says::Well => "".into(),
        None => format!("{field} is {value}").into(),
    }
}
