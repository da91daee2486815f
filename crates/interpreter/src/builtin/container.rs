//! What a container's state says of its health. The messages in a state are never quoted whole: a kubelet's moves by
//! itself, a terminated container's is its own output, and both can hold secrets.

use serde_json::Value;
use vitals_core::{State, outage::OutageCause};

use super::judgement::Judgement;
use crate::status::read;

/// The judgement of a `waiting` state, unless the container is simply on its way.
pub(super) fn stuck(waiting: &Value, image: &str) -> Option<Judgement> {
    let reason = read::text(&waiting["reason"]);
    if let Some(cause) = OutageCause::of_waiting("a container", image, reason, read::text(&waiting["message"])) {
        return Some(Judgement::new(State::Degraded, &cause.reason, &cause.message));
    }
    let has_failed = ["Err", "BackOff", "Invalid"].iter().any(|word| reason.contains(word));
    has_failed.then(crash_loop)
}

/// The judgement of a container's status, if it has restarted and has just crashed again. Its back-off comes next.
pub(super) fn crashed_again(container: &Value) -> Option<Judgement> {
    let has_crashed = failure(&container["state"]["terminated"]).is_some();
    let has_restarted = container["restartCount"].as_i64().is_some_and(|count| count > 0);
    (has_crashed && has_restarted).then(crash_loop)
}

fn crash_loop() -> Judgement {
    Judgement::new(State::Degraded, "CrashLoopBackOff", "a container crashes")
}

/// The judgement of a `terminated` state, if the container ended badly.
pub(super) fn failure(terminated: &Value) -> Option<Judgement> {
    let code = terminated["exitCode"].as_i64().unwrap_or(0);
    let reason = read::text(&terminated["reason"]);
    let has_failed = code != 0 || matches!(reason, "Error" | "OOMKilled" | "ContainerCannotRun");
    has_failed.then(|| Judgement::new(State::Degraded, reason, &format!("a container exited with code {code}")))
}
