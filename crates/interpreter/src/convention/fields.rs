//! What the plain fields of a status say: phases, flags and errors.

use std::borrow::Cow;

use serde_json::Value;
use vitals_core::State;

use super::{
    signal::{Signal, Weight},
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
    let (weight, state) = match words::phrase(text) {
        Some(Sense::Bad) => (scope, State::Degraded),
        Some(Sense::Paused) => (scope, State::Suspended),
        Some(Sense::Needless) if of_the_whole => (Weight::Detail, State::Suspended),
        // Any word in -ing passes for Busy, which is too slight a reason to doubt `Ready`.
        Some(Sense::Busy) if words::head(text).is_none() => (Weight::Detail, State::Progressing),
        Some(Sense::Busy | Sense::Lacking) => (scope, State::Progressing),
        Some(Sense::Step) if runs_to_an_end() => (Weight::Detail, State::Progressing),
        // A step that comes up in a sentence says little: "another one already exists".
        Some(sense) if sense.is_success() || sense == Sense::Step && !text.contains(' ') => {
            (Weight::Detail, State::Healthy)
        }
        _ if of_the_whole => (Weight::Detail, State::Unknown),
        _ => return None,
    };
    let reason = if text.chars().all(|c| c.is_ascii_alphanumeric()) { text } else { "" };
    Some(Signal::new(weight, state, reason, explanation(status, state, || format!("{field} is {text}"))))
}

fn flag<'a>(field: &str, holds: bool, status: &'a Value) -> Option<Signal<'a>> {
    let (weight, state) = match holds {
        true if is_ready_flag(field) => (Weight::Detail, State::Healthy),
        false if is_ready_flag(field) => (Weight::Summary, State::Progressing),
        true if words::split(field).nth(1).is_none() => match words::head(field)? {
            Sense::Bad => (Weight::Summary, State::Degraded),
            Sense::Paused => (Weight::Summary, State::Suspended),
            Sense::Busy => (Weight::Detail, State::Progressing),
            sense => sense.is_success().then_some((Weight::Hint, State::Healthy))?,
        },
        _ => return None,
    };
    Some(Signal::new(weight, state, "", explanation(status, state, || format!("{field} is {holds}"))))
}

fn error(value: &Value) -> Option<Signal<'_>> {
    let first = value.get(0).unwrap_or(value);
    let text = first.as_str().or_else(|| first["message"].as_str()).filter(|text| !text.trim().is_empty())?;
    Some(Signal::new(Weight::Detail, State::Degraded, "Error", text))
}

/// The controller's own words beside a field, or else what the field holds, unless all is well.
fn explanation(status: &Value, state: State, plain: impl FnOnce() -> String) -> Cow<'_, str> {
    const TEXTS: &[&str] = &["message", "errorMessage", "lastMessage", "description", "phaseReason", "reason"];
    match TEXTS.iter().find_map(|field| status[field].as_str().filter(|text| !text.is_empty())) {
        Some(text) => text.into(),
        None if state == State::Healthy => "".into(),
        None => plain().into(),
    }
}
