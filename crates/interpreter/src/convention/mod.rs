//! The verdict on a kind that has no rule, from the shapes that Kubernetes APIs share. It knows no kind.
//!
//! ```text
//! words --> conditions, fields, counts --> status --> signal --> verdict
//!           what each one says             gathers    which      with deletion, pauses and generation
//! ```
//!
//! [`verdict`] has the order in which the object's parts are looked at, and [`Says`] that of the evidence in its status.

mod conditions;
mod counts;
pub(crate) mod fields;
pub(crate) mod generation;
mod pause;
mod signal;
mod status;
#[cfg(test)]
mod tests;
pub(crate) mod words;

pub(crate) use conditions::{Condition, SINCE};
pub(crate) use generation::observed;
use serde_json::Value;
use signal::{Says, Signal, Weight};
use vitals_core::{Kind, State, Verdict, schema::is_typed};
use words::Sense;

/// The reasons for Unknown.
pub(crate) const NO_SIGNAL: &str = "NoSignal";
pub(crate) const NO_STATUS: &str = "NoStatus";

/// How an object fares. `declares_status` is what discovery or the CRD says of its kind, if that is known.
pub(crate) fn verdict(object: &Value, declares_status: Option<bool>) -> Verdict {
    if !object["metadata"]["deletionTimestamp"].is_null() {
        return Verdict::new(State::Progressing, "Terminating", "it is being deleted");
    }
    let said = reported(object);
    let has_failed = said.as_ref().is_some_and(|said| said.says == Says::Failure);
    // A paused controller need not observe the spec that paused it.
    if !has_failed && pause::is_asked_for(object) {
        return Verdict::new(State::Suspended, "", "it is paused, as asked");
    }
    match said {
        Some(signal) if signal.says == Says::Well => {
            disputed(object).unwrap_or_else(|| Verdict::new(signal.state(), signal.reason, &signal.message))
        }
        Some(signal) => Verdict::new(signal.state(), signal.reason, &signal.message),
        // An open schema declares no status, and its objects may have one all the same.
        None if !is_blank(&object["status"]) => {
            Verdict::new(State::Unknown, NO_SIGNAL, "its status does not say how it fares")
        }
        None if declares_status.unwrap_or_else(|| may_have_status(object)) => {
            Verdict::new(State::Unknown, NO_STATUS, "it has no status")
        }
        None => Verdict::new(State::Healthy, "Applied", ""),
    }
}

/// What a status shows by itself, whatever its generation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shown {
    pub(crate) state: State,
    /// How many things in it are amiss, those that were overruled included.
    pub(crate) doubts: usize,
}

pub(crate) fn shown(spec: &Value, status: &Value) -> Shown {
    let signals = status::signals(spec, status, None);
    let doubts = signals.iter().filter(|signal| signal.says != Says::Well).count();
    Shown { state: signal::decisive(signals).map_or(State::Unknown, |signal| signal.state()), doubts }
}

/// Whether a status is absent or empty.
pub(crate) fn is_blank(status: &Value) -> bool {
    status.as_object().is_none_or(serde_json::Map::is_empty)
}

/// Whether an object is of one of Kubernetes' own kinds.
pub(crate) fn is_built_in(object: &Value) -> bool {
    object["apiVersion"].as_str().is_some_and(|api_version| is_typed(&Kind::new(api_version, "")))
}

/// An API server gives an object of its own kinds a status from the start, if the kind has one.
fn may_have_status(object: &Value) -> bool {
    !(object["status"].is_null() && is_built_in(object))
}

/// What the controller says of the current spec.
fn reported(object: &Value) -> Option<Signal<'_>> {
    if observed(object) == Some(false) {
        return Some(unobserved(object));
    }
    let (status, wanted) = (&object["status"], generation::number(&object["metadata"]["generation"]));
    let mut signals = status::signals(&object["spec"], status, wanted);
    // Some controllers advance this one only when they have finished.
    if wanted.and_then(|wanted| generation::has_reached(&status[generation::OBSERVED], wanted)) == Some(false) {
        signals.push(generation::behind(Weight::Summary));
    }
    signal::decisive(signals)
}

/// A failure beside an earlier generation may be that of the earlier spec, or what keeps the controller from observing
/// this one. So it is quoted, and decides nothing.
fn unobserved(object: &Value) -> Signal<'_> {
    let mut behind = generation::behind(Weight::Summary);
    let last_word = signal::decisive(status::signals(&object["spec"], &object["status"], None));
    if let Some(failure) = last_word.filter(|signal| signal.state() == State::Degraded) {
        behind.message = format!("{}; it last said: {}", behind.message, failure.message).into();
    }
    behind
}

/// Some controllers put their conclusion in a label, to be selected by. Anyone may write one, so it only casts doubt.
fn disputed(object: &Value) -> Option<Verdict> {
    object["metadata"]["labels"].as_object()?.iter().find_map(|(label, value)| {
        let (name, value) = (label.split_once('/')?.1, value.as_str()?);
        (fields::is_phase(name) && words::phrase(value) == Some(Sense::Bad))
            .then(|| Verdict::new(State::Unknown, "Disputed", &format!("its label {label} is {value}")))
    })
}
