//! Volcano's Job. Its conditions are a history of phases: a condition's `status` is a phase, not True or False.

use jiff::SignedDuration;
use serde_json::{Map, Value, json};
use vitals_core::{
    State, StatusItem,
    condition::{self, ConditionView, Conditions, LAST_TRANSITION_TIME},
};

use crate::{
    Call,
    builtin::{
        conditions,
        draft::{self, Draft, first_max_by_key},
        ending,
        judgement::Judgement,
        reflect,
        rules::Builtin,
        spelling,
    },
    status::{
        members::Members,
        read::{self, Fields, TimeOrder},
    },
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[JOB];

const JOB: Builtin = Builtin::custom_resource("batch.volcano.sh/v1alpha1", "Job")
    .with_reflect(|job| reflect::fields(job, &[COUNTS, ALSO_REFLECTED].concat()))
    .with_health(|job| Ok(judge(&job["status"])))
    .with_aggregate(aggregate);

const COUNTS: Fields =
    &["minAvailable", "pending", "running", "succeeded", "failed", "terminating", "unknown", "retryCount"];
const ALSO_REFLECTED: Fields = &["version", "controlledResources", DURATION, TASKS, "state", "conditions"];
const DURATION: &str = "runningDuration";
const TASKS: &str = "taskStatusCount";

fn phase(status: &Value) -> &str {
    read::text(&status["state"]["phase"])
}

fn is_completed(status: &Value) -> bool {
    phase(status) == "Completed"
}

fn has_ended(status: &Value) -> bool {
    matches!(phase(status), "Completed" | "Failed" | "Aborted" | "Terminated")
}

fn judge(status: &Value) -> Judgement {
    let judged = |state| Judgement::new(state, phase(status), read::text(&status["state"]["message"]));
    match phase(status) {
        "" => Judgement::unreported(),
        "Completed" => judged(State::Healthy),
        "Pending" | "Running" | "Restarting" | "Completing" => judged(State::Progressing).passing(),
        "Aborting" | "Aborted" => judged(State::Suspended),
        // A Job is terminated on request or by its own policy, which another cluster would not change.
        "Terminating" | "Terminated" => judged(State::Degraded).passing(),
        "Failed" => judged(State::Degraded),
        _ => judged(State::Unknown),
    }
}

fn aggregate(template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value, String> {
    let items = ending::deciding_items(items, &call.placement_state, has_ended);
    if let Some(status) = draft::trivial(template, &items) {
        return Ok(status);
    }
    let mut draft = Draft::new(template, &items);
    let members = draft.members;
    draft.sum(COUNTS)?;
    draft.take_largest("version")?;
    draft.unite("controlledResources");
    draft.set(DURATION, longest_duration(members).cloned());
    draft.set(TASKS, pods_by_task(members)?);
    draft.set("conditions", history(members));
    draft.set("state", final_state(members, draft.stored, call));
    Ok(spelling::without_zeros(draft.into_fields().into()))
}

fn longest_duration(members: Members<'_>) -> Option<&Value> {
    let durations = members.values(DURATION).filter(|duration| positive_duration(duration).is_some());
    first_max_by_key(durations, |duration| positive_duration(duration))
}

/// A duration above zero, written as Go writes one (`1h2m3.5s`) or in seconds.
fn positive_duration(value: &Value) -> Option<SignedDuration> {
    let seconds = value.as_f64().or_else(|| read::text(value).parse().ok());
    let duration = match seconds {
        Some(seconds) => SignedDuration::try_from_secs_f64(seconds).ok()?,
        None => read::text(value).parse().ok()?,
    };
    duration.is_positive().then_some(duration)
}

/// The pods of each task in each phase.
fn pods_by_task(members: Members) -> Result<Map<String, Value>, String> {
    let mut tasks = Map::new();
    for task in members.keys(&[TASKS]) {
        let path = [TASKS, task, "phase"];
        let pods_by_phase = members.sums(&path, members.keys(&path))?;
        tasks.insert(task.to_owned(), json!({"phase": pods_by_phase}));
    }
    Ok(tasks)
}

/// The history of the first member that went wrong, or else the last time that any member entered each phase.
/// It says Completed only once all members are.
fn history(members: Members) -> Vec<Value> {
    let went_wrong = |entry: ConditionView| {
        matches!(entry.status(), "Failed" | "Aborting" | "Aborted" | "Terminating" | "Terminated")
    };
    if let Some(status) = members.statuses().find(|status| Conditions::of(status).listed().any(went_wrong)) {
        return read::list(&status["conditions"]).to_vec();
    }
    let all_completed = members.all(is_completed);
    let entries = conditions::of_all(members).filter(|entry| all_completed || entry.status() != "Completed");
    condition::newest_by_key(entries, "status", |entry| TimeOrder::of(&entry.fields[LAST_TRANSITION_TIME]))
}

/// The template has a state only once the Job has ended.
fn final_state(members: Members, stored: &Value, call: &mut Call) -> Option<Value> {
    let failed = members.clusters_where(|status| matches!(phase(status), "Failed" | "Aborted"));
    let mut state = if !failed.is_empty() {
        let message = format!("Job failed in clusters: {}", failed.join(","));
        json!({"phase": "Failed", "reason": "VolcanoJobFailed", "message": message})
    } else if members.all(is_completed) {
        json!({"phase": "Completed", "reason": "Completed", "message": "Job completed successfully"})
    } else {
        return None;
    };
    let since = match read::time(&stored["state"][LAST_TRANSITION_TIME]) {
        Some(stored_time) if state["phase"] == phase(stored) => stored_time,
        _ => call.now(),
    };
    state[LAST_TRANSITION_TIME] = condition::time_to_json(since);
    Some(state)
}
