//! The verdict on a kind that has no rule.

mod generation;

pub use generation::observed;
use serde_json::Value;
use vitals_core::{State, Verdict};

/// How an object fares. `declares_status` is what discovery or the CRD says of its kind, if that is known.
#[allow(dead_code, reason = "the precedence calls it")]
pub(crate) fn verdict(object: &Value, declares_status: Option<bool>) -> Verdict {
    let status = &object["status"];
    if !object["metadata"]["deletionTimestamp"].is_null() {
        return Verdict::new(State::Progressing, "Terminating", "it is being deleted");
    }
    let built_in = !object["apiVersion"].as_str().unwrap_or_default().contains('.');
    if status.is_null() && !declares_status.unwrap_or(!built_in) {
        return Verdict::new(State::Healthy, "Applied", "");
    }
    if observed(object) == Some(false) {
        return Verdict::new(State::Progressing, "NotObserved", "its controller has not observed the current spec");
    }
    let mut conditions = status["conditions"].as_array().into_iter().flatten();
    let Some(ready) = conditions.find(|condition| condition["type"] == "Ready") else {
        return Verdict::new(State::Unknown, "NoSignal", "its status does not say how it fares");
    };
    let state = match ready["status"].as_str() {
        Some("True") => State::Healthy,
        Some("False") => State::Degraded,
        _ => State::Progressing,
    };
    Verdict::new(state, ready["reason"].as_str().unwrap_or_default(), ready["message"].as_str().unwrap_or_default())
}
