//! What a container's state says of its health.

use serde_json::Value;
use vitals_core::State;

use super::{judgement::Judgement, read};

/// The judgement of a `waiting` state, if the container is not simply on its way.
pub(super) fn stuck(waiting: &Value) -> Option<Judgement> {
    let reason = read::text(&waiting["reason"]);
    let stuck = ["Err", "BackOff", "Invalid"].iter().any(|word| reason.contains(word));
    stuck.then(|| Judgement::quoting(State::Degraded, waiting))
}

/// The judgement of a `terminated` state, if the container ended badly.
pub(super) fn failure(terminated: &Value) -> Option<Judgement> {
    let (code, reason) = (terminated["exitCode"].as_i64().unwrap_or(0), read::text(&terminated["reason"]));
    (code != 0 || ["Error", "OOMKilled", "ContainerCannotRun"].contains(&reason)).then(|| {
        // Its message is the container's own output, which can hold secrets.
        Judgement::new(State::Degraded, reason, &format!("a container exited with code {code}"))
    })
}
