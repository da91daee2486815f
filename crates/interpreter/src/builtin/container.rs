//! What a container's state says of its health.

use serde_json::Value;
use vitals_core::{State, outage::Cause};

use super::{judgement::Judgement, read};

/// The judgement of a `waiting` state, if the container is not simply on its way. A kubelet's own message moves by
/// itself, and can hold secrets.
pub(super) fn stuck(waiting: &Value, image: &str) -> Option<Judgement> {
    let reason = read::text(&waiting["reason"]);
    let stuck = ["Err", "BackOff", "Invalid"].iter().any(|word| reason.contains(word));
    let cause = Cause::of_waiting("a container", image, reason, read::text(&waiting["message"]));
    stuck.then(|| cause.map_or_else(crashing, |cause| Judgement::new(State::Degraded, &cause.reason, &cause.message)))
}

/// The judgement of a container's status, if it keeps crashing and has just done so again. Its back-off comes next.
pub(super) fn crash(container: &Value) -> Option<Judgement> {
    let has_crashed = failure(&container["state"]["terminated"]).is_some();
    (has_crashed && container["restartCount"].as_i64() > Some(0)).then(crashing)
}

fn crashing() -> Judgement {
    Judgement::new(State::Degraded, "CrashLoopBackOff", "a container crashes")
}

/// The judgement of a `terminated` state, if the container ended badly.
pub(super) fn failure(terminated: &Value) -> Option<Judgement> {
    let (code, reason) = (terminated["exitCode"].as_i64().unwrap_or(0), read::text(&terminated["reason"]));
    (code != 0 || ["Error", "OOMKilled", "ContainerCannotRun"].contains(&reason)).then(|| {
        // Its message is the container's own output, which can hold secrets.
        Judgement::new(State::Degraded, reason, &format!("a container exited with code {code}"))
    })
}
