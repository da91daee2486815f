//! Ray's jobs. A status has two states: that of the job, and that of its deployment by the operator.

use serde_json::Value;
use vitals_core::{State, StatusItem};

use super::ray::{self, V1ALPHA1};
use crate::{
    Call,
    builtin::{
        draft::{Draft, first_max_by_key, rank},
        ending,
        judgement::Judgement,
        rules::Builtin,
    },
    status::read::{self, Fields},
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[RAY_JOB, RAY_JOB.also(V1ALPHA1)];

const RAY_JOB: Builtin = ray::kind("RayJob").with_health(|job| Ok(judge(job))).with_aggregate(aggregate);

const DEPLOYMENT_STATE: &str = "jobDeploymentStatus";
const JOB_STATE: &str = "jobStatus";

// Of the members' states, the template shows the one that comes last in these lists.
const DEPLOYMENT_STATES: &[Fields] = &[
    &["Initializing"],
    &["Waiting"],
    &["Suspending", "Suspended"],
    &["Retrying"],
    &["Running"],
    &["Complete"],
    &["ValidationFailed"],
    &["Failed"],
];
const JOB_STATES: &[Fields] = &[&["PENDING"], &["RUNNING"], &["SUCCEEDED"], &["STOPPED"], &["FAILED"]];

fn has_failed(status: &Value) -> bool {
    match read::text(&status[DEPLOYMENT_STATE]) {
        "Failed" | "ValidationFailed" => true,
        "Complete" => read::is_any(&status[JOB_STATE], &["FAILED", "STOPPED"]),
        _ => false,
    }
}

fn has_succeeded(status: &Value) -> bool {
    !has_failed(status) && (status[JOB_STATE] == "SUCCEEDED" || status[DEPLOYMENT_STATE] == "Complete")
}

fn has_ended(status: &Value) -> bool {
    has_failed(status) || has_succeeded(status) || status[JOB_STATE] == "FAILED"
}

fn judge(job: &Value) -> Judgement {
    let status = &job["status"];
    let deployment = read::text(&status[DEPLOYMENT_STATE]);
    let reason = status["reason"].as_str().unwrap_or(deployment);
    let judged = |state| Judgement::new(state, reason, read::text(&status["message"]));
    // Early operators leave the deployment Running after the job's end, and name each step that can fail.
    let failed_under_early_operator =
        (deployment == "Running" && status[JOB_STATE] == "FAILED") || deployment.starts_with("Failed");
    if has_failed(status) || failed_under_early_operator {
        judged(State::Degraded)
    } else if matches!(deployment, "Complete" | "Running") && status[JOB_STATE] == "SUCCEEDED" {
        judged(State::Healthy)
    } else if job["spec"]["suspend"] == true {
        Judgement::suspended()
    } else if deployment.is_empty() {
        Judgement::unreported()
    } else {
        judged(State::Progressing).passing_if(deployment == "Running")
    }
}

fn aggregate(template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value, String> {
    let items = ending::deciding_items(items, &call.placement_state, has_ended);
    ray::aggregate(template, &items, call, |draft, _| {
        combine(draft);
        Ok(())
    })
}

fn combine(draft: &mut Draft) {
    // A member that has succeeded has no say until all have.
    let all_succeeded = draft.members.all(has_succeeded);
    let statuses: Vec<_> = draft.members.statuses().filter(|status| all_succeeded || !has_succeeded(status)).collect();

    let deployed = statuses.iter().copied().filter(|status| !status[DEPLOYMENT_STATE].is_null());
    let worst = first_max_by_key(deployed, |status| rank(&status[DEPLOYMENT_STATE], DEPLOYMENT_STATES));
    draft.copy_from(worst.unwrap_or(&Value::Null), &[DEPLOYMENT_STATE, "reason", "message"]);
    if !worst.is_some_and(has_ended) {
        draft.remove("endTime");
    }

    let job_states = statuses.iter().map(|status| &status[JOB_STATE]).filter(|state| !read::text(state).is_empty());
    draft.set(JOB_STATE, first_max_by_key(job_states, |state| rank(state, JOB_STATES)).cloned());
}
