//! Jobs, and the kind that schedules them.
//!
//! The API server validates a Job's status as it does no other's. These are its rules, the strictest of each version:
//! - `Failed` needs `FailureTarget`, `Complete` needs `SuccessCriteriaMet`, and the two pairs exclude each other;
//! - none of the four can be taken back, `succeeded` and `failed` cannot fall, and a time cannot change once set;
//! - a finished Job has a start time and no active pod;
//! - a Job has a completion time exactly when it is Complete, and not before its start.

use serde_json::{Value, json};
use vitals_core::{
    State, StatusItem,
    condition::{self, ConditionView, Conditions, LAST_TRANSITION_TIME},
};

use crate::{
    Call,
    builtin::{conditions, draft::Draft, ending, judgement::Judgement, reflect, rules::Builtin, spelling},
    status::{
        members::Members,
        read::{self, Fields},
    },
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[
    Builtin::native("batch/v1", "Job")
        .with_reflect(reflect_job)
        .with_own_health(judge_job)
        .with_aggregate(aggregate_job)
        .with_second_choice(without_success_criteria),
    Builtin::native("batch/v1", "CronJob")
        .with_reflect(reflect::whole_status)
        .with_own_health(|cron_job| Ok(judge_cron_job(cron_job).passing()))
        .with_aggregate(|template, items, _| Ok(aggregate_cron_job(template, items))),
];

const COUNTS: Fields = &["active", "succeeded", "failed"];
const COMPLETE: &str = "Complete";
const SUCCESS_CRITERIA_MET: &str = "SuccessCriteriaMet";
const FAILED: &str = "Failed";
const FAILURE_TARGET: &str = "FailureTarget";
const START_TIME: &str = "startTime";
const COMPLETION_TIME: &str = "completionTime";

fn reflect_job(job: &Value) -> Result<Option<Value>, String> {
    let Some(status) = read::status(job)? else { return Ok(None) };
    let mut reflected = reflect::counts(status, COUNTS)?;
    reflected.extend(read::pick(status, &[START_TIME, COMPLETION_TIME]));
    reflected.insert("conditions".to_owned(), Conditions::of(status).listed().map(condition_like_go).collect());
    Ok(Some(spelling::like_go(reflected, &[]).into()))
}

/// A condition as Go writes a `JobCondition`: an absent time is null, and an empty reason or message is left out.
fn condition_like_go(condition: ConditionView) -> Value {
    let mut spelt = Value::from(spelling::like_go(read::pick(condition.fields, &["reason", "message"]), &[]));
    spelt["type"] = condition.r#type.into();
    spelt["status"] = condition.status().into();
    for time in ["lastProbeTime", LAST_TRANSITION_TIME] {
        spelt[time] = condition.fields[time].clone();
    }
    spelt
}

fn judge_job(job: &Value) -> Result<Judgement, String> {
    let status = &job["status"];
    let conditions = Conditions::of(status);
    if let Some(failure) = conditions.find_any_true(&[FAILED, FAILURE_TARGET]) {
        return Ok(Judgement::quoting(State::Degraded, failure));
    }
    if let Some(complete) = conditions.find_true(COMPLETE) {
        return Ok(Judgement::quoting(State::Healthy, complete));
    }
    if job["spec"]["suspend"] == true {
        return Ok(Judgement::suspended());
    }
    let active = read::count(status, "active")?;
    let succeeded = read::count(status, "succeeded")?;
    let failed = read::count(status, "failed")?;
    let message = format!("its pods: {active} active, {succeeded} succeeded, {failed} failed");
    Ok(Judgement::new(State::Progressing, "Running", &message).passing())
}

#[derive(Clone, Copy, PartialEq)]
enum JobOutcome {
    Running,
    Complete,
    Failed,
}

impl JobOutcome {
    /// The outcome that one status states. If it states both ends, the first counts.
    fn of(status: &Value) -> Self {
        for condition in Conditions::of(status).listed().filter(|condition| condition.is_true()) {
            match condition.r#type {
                COMPLETE => return Self::Complete,
                FAILED => return Self::Failed,
                _ => {}
            }
        }
        Self::Running
    }

    /// The template's outcome. One failure fails the Job at once, unless its stored status binds it to end the other way.
    fn of_template(members: Members, stored: Conditions) -> Self {
        if members.any(has_failed) && !stored.is_true(SUCCESS_CRITERIA_MET) {
            Self::Failed
        } else if !members.all(has_ended) {
            Self::Running
        } else if stored.is_true(FAILURE_TARGET) {
            Self::Failed
        } else {
            Self::Complete
        }
    }
}

fn has_ended(status: &Value) -> bool {
    JobOutcome::of(status) != JobOutcome::Running
}

fn has_failed(status: &Value) -> bool {
    JobOutcome::of(status) == JobOutcome::Failed
}

fn aggregate_job(template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value, String> {
    let stored = &template["status"];
    if has_ended(stored) {
        return Ok(stored.clone());
    }
    let deciding = ending::deciding_items(items, &call.placement_state, has_ended);
    let mut draft = Draft::new(template, items);
    draft.sum(COUNTS)?;
    for field in ["succeeded", "failed"] {
        let total = draft.get(field).as_i64().unwrap_or(0);
        draft.set(field, total.max(read::count(stored, field)?));
    }

    // Every copy's pods count, but only the deciding copies give the times and the end.
    draft.members = Members { items: &deciding };
    let outcome = JobOutcome::of_template(draft.members, Conditions::of(stored));
    if outcome != JobOutcome::Running {
        draft.set("active", 0);
    }
    set_times(&mut draft, outcome, call);
    draft.set("conditions", job_conditions(outcome, draft.members, stored, call));
    Ok(draft.finish_like_go(&[]))
}

/// A time that is stored stays. The start is set once every member has started, or else when the Job ends.
fn set_times(draft: &mut Draft, outcome: JobOutcome, call: &mut Call) {
    let members = draft.members;
    draft.take_earliest(START_TIME);
    draft.take_latest(&[COMPLETION_TIME]);
    let earliest_start = read::time(draft.get(START_TIME));
    let latest_completion = read::time(draft.get(COMPLETION_TIME));
    let mut start = read::time(&draft.stored[START_TIME]);
    let mut completion = read::time(&draft.stored[COMPLETION_TIME]);

    if outcome != JobOutcome::Running {
        let known = start.or(earliest_start).or(completion).or(latest_completion);
        start = Some(known.unwrap_or_else(|| call.now()));
    } else if members.all(|status| read::time(&status[START_TIME]).is_some()) {
        start = start.or(earliest_start);
    }
    if outcome == JobOutcome::Complete && completion.is_none() {
        // The start may come from another cluster's clock, and the completion must not be before it.
        completion = Some(latest_completion.unwrap_or_else(|| call.now())).max(start);
    }
    draft.set(START_TIME, start.map(condition::time_to_json));
    draft.set(COMPLETION_TIME, completion.map(condition::time_to_json));
}

fn job_conditions(outcome: JobOutcome, members: Members, stored: &Value, call: &mut Call) -> Vec<Value> {
    let stored_conditions = Conditions::of(stored);
    let mut announce = |r#type, reason, message: &str| conditions::announce(r#type, reason, message, stored, call);
    match outcome {
        JobOutcome::Running => {
            let irrevocable = [SUCCESS_CRITERIA_MET, FAILURE_TARGET].map(|r#type| stored_conditions.find_true(r#type));
            irrevocable.into_iter().flatten().map(|condition| condition.fields.clone()).collect()
        }
        JobOutcome::Complete => vec![
            announce(COMPLETE, "Completed", "Job completed"),
            announce(SUCCESS_CRITERIA_MET, "CompletionsReached", "All member clusters have met success criteria"),
        ],
        JobOutcome::Failed => {
            let clusters = members.clusters_where(has_failed).join(",");
            let message = match stored_conditions.find_true(FAILURE_TARGET) {
                Some(failure_target) if clusters.is_empty() => failure_target.message().to_owned(),
                _ => format!("Job executed failed in member clusters {clusters}"),
            };
            vec![announce(FAILURE_TARGET, "JobFailed", &message), announce(FAILED, "JobFailed", &message)]
        }
    }
}

/// Kubernetes 1.30, alone, refuses `SuccessCriteriaMet` on a Job with no success policy, and nothing on a Job shows
/// which version serves it.
fn without_success_criteria(refused: &Value) -> Option<Value> {
    let conditions = Conditions::of(refused);
    if !conditions.is_true(SUCCESS_CRITERIA_MET) {
        return None;
    }
    let complete = conditions.find_true(COMPLETE)?;
    let mut status = refused.clone();
    status["conditions"] = json!([complete.fields]);
    Some(status)
}

/// A run that is over has failed, unless there has been a success since its start.
fn judge_cron_job(cron_job: &Value) -> Judgement {
    let status = &cron_job["status"];
    let is_running = !read::list(&status["active"]).is_empty();
    let lacks_success = read::time(&status["lastSuccessfulTime"]) < read::time(&status["lastScheduleTime"]);
    if cron_job["spec"]["suspend"] == true {
        Judgement::suspended()
    } else if !is_running && lacks_success {
        Judgement::new(State::Degraded, "LastRunFailed", "its last Job did not succeed")
    } else {
        Judgement::new(State::Healthy, "Scheduled", "")
    }
}

fn aggregate_cron_job(template: &Value, items: &[StatusItem]) -> Value {
    let mut draft = Draft::new(template, items);
    draft.concatenate("active");
    draft.take_latest(&["lastScheduleTime", "lastSuccessfulTime"]);
    draft.finish_like_go(&[])
}
