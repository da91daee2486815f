//! What the plain fields of a status say: phases, flags and errors.

use std::borrow::Cow;

use serde_json::Value;

use super::{
    signal::{Says, Signal, Weight},
    words::{self, Sense},
};

/// The last words of fields that hold a phase.
const PHASES: &[&str] = &["phase", "state", "status", "health", "stage", "result", "compliant"];
/// The first words of fields that tell of another time than now.
const NOT_NOW: &[&str] = &["desired", "target", "expected", "requested", "previous", "prev", "last", "next"];
const ERRORS: &[&str] = &["error", "errors", "errorMessage", "errorReason", "failureMessage", "failureReason"];
/// Fields by which an object shows that it runs to an end, so that running is not yet its goal.
const STARTS: &[&str] = &["startTime", "startedAt", "startTimestamp"];

/// Whether a field of this name holds the present phase of the object, or of a side of it.
pub(crate) fn is_phase(field: &str) -> bool {
    words::split(field).last().is_some_and(|word| words::is_any(word, PHASES))
        && !words::split(field).next().is_some_and(|word| words::is_any(word, NOT_NOW))
}

/// Whether a field of this name, when true, says that the object is ready.
pub(crate) fn is_ready_flag(field: &str) -> bool {
    words::is_any(field.strip_prefix("is").unwrap_or(field), &["ready", "readyToUse", "available", "healthy"])
}

pub(super) fn signals<'a>(status: &'a Value, found: &mut Vec<Signal<'a>>) {
    for (field, value) in status.as_object().into_iter().flatten() {
        found.extend(match value {
            _ if ERRORS.contains(&field.as_str()) => error(value),
            Value::String(text) if !text.is_empty() && is_phase(field) => phase(field, text, status),
            Value::String(text) if is_ready_flag(field) && words::is_any(text, &["true", "false"]) => {
                flag(field, words::is_any(text, &["true"]), status)
            }
            Value::Bool(holds) => flag(field, *holds, status),
            _ => None,
        });
    }
}

fn phase<'a>(field: &str, text: &'a str, status: &'a Value) -> Option<Signal<'a>> {
    let of_the_whole = words::is_any(field.strip_prefix("current").unwrap_or(field), PHASES);
    let scope = if of_the_whole { Weight::Summary } else { Weight::Detail };
    let runs_to_an_end = || STARTS.iter().any(|field| !status[field].is_null());
    let (weight, says) = match words::phrase(text) {
        Some(Sense::Bad) if words::names_a_failure(text) => (scope, Says::Failure),
        Some(Sense::Bad) if of_the_whole || field.to_ascii_lowercase().contains("health") => (scope, Says::Denial),
        Some(Sense::Paused) => (scope, Says::Pause),
        Some(Sense::Needless) if of_the_whole => (Weight::Detail, Says::Pause),
        // Any word in -ing passes for Busy, which is too slight a reason to doubt `Ready`.
        Some(Sense::Busy) if words::head(text).is_none() => (Weight::Detail, Says::NotYet),
        Some(Sense::Busy) => (scope, Says::Work),
        Some(Sense::Bad | Sense::Lacking) => (scope, Says::NotYet),
        Some(Sense::Step) if runs_to_an_end() => (Weight::Detail, Says::NotYet),
        // A step that comes up in a sentence says little: "another one already exists".
        Some(sense) if sense.is_success() || sense == Sense::Step && !text.contains(' ') => {
            (Weight::Detail, Says::Well)
        }
        _ if of_the_whole => (Weight::Detail, Says::Unclear),
        _ => return None,
    };
    let reason = if text.chars().all(|c| c.is_ascii_alphanumeric()) { text } else { "" };
    Some(Signal::new(weight, says, reason, explanation(status, says, || format!("{field} is {text}"))))
}

fn flag<'a>(field: &str, holds: bool, status: &'a Value) -> Option<Signal<'a>> {
    let (weight, says) = match holds {
        true if is_ready_flag(field) => (Weight::Detail, Says::Well),
        false if is_ready_flag(field) => (Weight::Summary, Says::NotYet),
        true if words::split(field).nth(1).is_none() => match words::head(field)? {
            Sense::Bad => (Weight::Summary, Says::Failure),
            Sense::Paused => (Weight::Summary, Says::Pause),
            Sense::Busy => (Weight::Detail, Says::Work),
            sense => sense.is_success().then_some((Weight::Hint, Says::Well))?,
        },
        _ => return None,
    };
    Some(Signal::new(weight, says, "", explanation(status, says, || format!("{field} is {holds}"))))
}

fn error(value: &Value) -> Option<Signal<'_>> {
    let first = value.get(0).unwrap_or(value);
    let text = first.as_str().or_else(|| first["message"].as_str()).filter(|text| !text.trim().is_empty())?;
    Some(Signal::new(Weight::Detail, Says::Failure, "Error", text))
}

/// What a controller has written beside the fields of a status or of a part, to explain them.
pub(crate) fn own_words(status: &Value) -> Option<&str> {
    const TEXTS: &[&str] =
        &["message", "errorMessage", "lastMessage", "description", "phaseReason", "failureReason", "reason"];
    let first_text = |field: &&str| status[field].as_str().or_else(|| status[field][0].as_str());
    TEXTS.iter().filter_map(first_text).find(|text| !text.is_empty())
}

/// Those words, or else what the field holds, unless all is well.
fn explanation(status: &Value, says: Says, plain: impl FnOnce() -> String) -> Cow<'_, str> {
    match own_words(status) {
        Some(text) => text.into(),
        None if says == Says::Well => "".into(),
        None => plain().into(),
    }
}
