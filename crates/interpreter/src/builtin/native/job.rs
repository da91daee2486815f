//! Jobs, and the kind that schedules them.
//!
//! The API server validates a Job's status as it does no other's. These are its rules, the strictest of each version:
//! - `Failed` needs `FailureTarget`, `Complete` needs `SuccessCriteriaMet`, and the two pairs exclude each other;
//! - none of the four can be taken back, `succeeded` and `failed` cannot fall, and a time cannot change once set;
//! - a finished Job has a start time and no active pod;
//! - a Job has a completion time exactly when it is Complete, and not before its start.

use serde_json::{Value, json};
use vitals_core::{State, StatusItem};

use super::{counts, whole_status};
use crate::{
    Call,
    builtin::{
        Builtin, conditions,
        draft::Draft,
        ending,
        judgement::Judgement,
        merge::{Members, Merge, Plan},
        read::{self, Fields},
        shape,
    },
};

pub(super) const KINDS: &[Builtin] = &[
    Builtin { second_choice: Some(without_success_criteria), ..Builtin::native("batch/v1", "Job") }
        .with_reflect(reflect)
        .with_own_health(judge)
        .with_aggregate(aggregate),
    Builtin::native("batch/v1", "CronJob")
        .with_reflect(whole_status)
        .with_own_health(|schedule| Ok(judge_schedule(schedule).passing(true)))
        .with_aggregate(|template, items, _| {
            let plan: &Plan =
                &[(Merge::Concat, &["active"]), (Merge::Latest, &["lastScheduleTime", "lastSuccessfulTime"])];
            Ok(Draft::new(template, items).merge(plan)?.typed(&[]))
        }),
];

const COUNTS: Fields = &["active", "succeeded", "failed"];
const COMPLETE: &str = "Complete";
const SUCCEEDING: &str = "SuccessCriteriaMet";
const FAILED: &str = "Failed";
const FAILING: &str = "FailureTarget";
const START: &str = "startTime";
const COMPLETION: &str = "completionTime";

fn reflect(job: &Value) -> Result<Option<Value>, String> {
    let Some(status) = read::status(job)? else { return Ok(None) };
    let mut reflected = counts(status, COUNTS)?;
    reflected.extend(read::pick(status, &[START, COMPLETION]));
    reflected.insert("conditions".to_owned(), read::list(&status["conditions"]).iter().map(typed_condition).collect());
    Ok(Some(shape::typed(reflected, &[]).into()))
}

fn typed_condition(condition: &Value) -> Value {
    let mut typed = shape::typed(read::pick(condition, &["reason", "message"]), &[]);
    typed.extend(["type", "status"].map(|field| (field.to_owned(), read::text(&condition[field]).into())));
    typed.extend(["lastProbeTime", "lastTransitionTime"].map(|field| (field.to_owned(), condition[field].clone())));
    typed.into()
}

fn judge(job: &Value) -> Result<Judgement, String> {
    let status = &job["status"];
    if let Some(failure) = [FAILED, FAILING].iter().find_map(|kind| conditions::find(status, kind)) {
        return Ok(Judgement::quoting(State::Degraded, failure));
    }
    if let Some(complete) = conditions::find(status, COMPLETE) {
        return Ok(Judgement::quoting(State::Healthy, complete));
    }
    if job["spec"]["suspend"] == true {
        return Ok(Judgement::suspended());
    }
    let [active, succeeded, failed] = ["active", "succeeded", "failed"].map(|field| read::count(status, field));
    let message = format!("its pods: {} active, {} succeeded, {} failed", active?, succeeded?, failed?);
    Ok(Judgement::new(State::Progressing, "Running", &message).passing(true))
}

/// A run that is over has failed, unless there has been a success since its start.
fn judge_schedule(schedule: &Value) -> Judgement {
    let status = &schedule["status"];
    let lacks_success = read::time(&status["lastSuccessfulTime"]) < read::time(&status["lastScheduleTime"]);
    if schedule["spec"]["suspend"] == true {
        Judgement::suspended()
    } else if read::list(&status["active"]).is_empty() && lacks_success {
        Judgement::new(State::Degraded, "LastRunFailed", "its last Job did not succeed")
    } else {
        Judgement::new(State::Healthy, "Scheduled", "")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Running,
    Complete,
    Failed,
}

impl Outcome {
    fn of(status: &Value) -> Self {
        match conditions::ending(status, COMPLETE) {
            None => Self::Running,
            Some(COMPLETE) => Self::Complete,
            Some(_) => Self::Failed,
        }
    }

    /// One failure fails the Job at once, unless the template is already bound to end the other way.
    fn across(members: Members, stored: &Value) -> Self {
        if members.statuses().any(|status| Self::of(status) == Self::Failed) && !conditions::holds(stored, SUCCEEDING) {
            Self::Failed
        } else if !members.all(|status| Self::of(status) != Self::Running) {
            Self::Running
        } else if conditions::holds(stored, FAILING) {
            Self::Failed
        } else {
            Self::Complete
        }
    }
}

fn aggregate(template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value, String> {
    let stored = &template["status"];
    if Outcome::of(stored) != Outcome::Running {
        return Ok(stored.clone());
    }
    // Every copy's pods count, but only these decide the times and the end.
    let evidence = ending::evidence(items, &call.placement_state, |status| Outcome::of(status) != Outcome::Running);
    let mut draft = Draft::new(template, items).merge(&[(Merge::Sum, COUNTS)])?;
    draft.members = Members(&evidence);
    draft = draft.merge(&[(Merge::Earliest, &[START]), (Merge::Latest, &[COMPLETION])])?;
    let outcome = Outcome::across(draft.members, stored);
    for field in ["succeeded", "failed"] {
        draft.set(field, draft.get(field).as_i64().max(Some(read::count(stored, field)?)));
    }
    if outcome != Outcome::Running {
        draft.set("active", 0);
    }
    set_times(&mut draft, outcome, call);
    draft.set("conditions", announce(outcome, draft.members, stored, call));
    Ok(draft.typed(&[]))
}

/// Kubernetes 1.30, alone, refuses `SuccessCriteriaMet` on a Job with no success policy, and nothing on a Job shows
/// which version serves it.
fn without_success_criteria(status: &Value) -> Option<Value> {
    let complete = conditions::find(status, COMPLETE).filter(|_| conditions::holds(status, SUCCEEDING))?;
    let mut status = status.clone();
    status["conditions"] = json!([complete]);
    Some(status)
}

fn set_times(draft: &mut Draft, outcome: Outcome, call: &mut Call) {
    let [mut start, mut completion] = [START, COMPLETION].map(|field| read::time(&draft.stored[field]));
    let [earliest, latest] = [START, COMPLETION].map(|field| read::time(draft.get(field)));
    if outcome != Outcome::Running {
        start = start.or(earliest).or(completion).or(latest).or_else(|| Some(call.now()));
    } else if draft.members.all(|status| read::time(&status[START]).is_some()) {
        start = start.or(earliest);
    }
    if outcome == Outcome::Complete {
        // The start may come from another cluster's clock.
        completion = completion.or_else(|| latest.or_else(|| Some(call.now())).max(start));
    }
    draft.set(START, start.map(shape::time));
    draft.set(COMPLETION, completion.map(shape::time));
}

fn announce(outcome: Outcome, members: Members, stored: &Value, call: &mut Call) -> Value {
    let mut dated = |kind, reason, message: &str| conditions::dated(kind, reason, message, stored, call);
    match outcome {
        Outcome::Running => {
            [SUCCEEDING, FAILING].iter().filter_map(|kind| conditions::find(stored, kind)).cloned().collect()
        }
        Outcome::Complete => json!([
            dated(COMPLETE, "Completed", "Job completed"),
            dated(SUCCEEDING, "CompletionsReached", "All member clusters have met success criteria"),
        ]),
        Outcome::Failed => {
            let clusters = members.clusters(|status| Outcome::of(status) == Outcome::Failed).join(",");
            let message = match conditions::find(stored, FAILING) {
                Some(failing) if clusters.is_empty() => read::text(&failing["message"]).to_owned(),
                _ => format!("Job executed failed in member clusters {clusters}"),
            };
            [FAILING, FAILED].map(|kind| dated(kind, "JobFailed", &message)).into()
        }
    }
}
