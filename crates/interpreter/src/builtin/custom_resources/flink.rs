//! Flink's deployments. A job runs in one cluster at a time, so nothing is added up.

use serde_json::{Value, json};
use vitals_core::{State, StatusItem};

use crate::{
    Call,
    builtin::{
        draft::{self, Draft},
        ending,
        judgement::Judgement,
        reflect,
        rules::Builtin,
    },
    generation::{self, CatchUp, OBSERVED, Tracking},
    status::{
        members::{is_silent, status_of},
        read::{self, Fields},
    },
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[FLINK_DEPLOYMENT];

const FLINK_DEPLOYMENT: Builtin = Builtin::custom_resource("flink.apache.org/v1beta1", "FlinkDeployment")
    .with_reflect(reflect)
    .with_health(judge)
    .with_aggregate(|template, items, call| aggregate(template, items, call));

const JOB_MANAGER: &str = "jobManagerDeploymentStatus";
const LIFECYCLE: &str = "lifecycleState";
const REFLECTED: Fields = &[
    "clusterInfo",
    "conditions",
    "error",
    JOB_MANAGER,
    "jobStatus",
    LIFECYCLE,
    OBSERVED,
    "reconciliationStatus",
    "taskManager",
];

fn job_state(status: &Value) -> &str {
    read::text(&status["jobStatus"]["state"])
}

fn has_ended(status: &Value) -> bool {
    matches!(job_state(status), "FINISHED" | "FAILED" | "CANCELED") || status[LIFECYCLE] == "FAILED"
}

fn reflect(deployment: &Value) -> Result<Option<Value>, String> {
    reflect::chosen(deployment, |status| {
        let mut reflected = read::pick(status, REFLECTED);
        Tracking::AtLeast.reflect(deployment, &mut reflected);
        reflected
    })
}

fn judge(deployment: &Value) -> Result<Judgement, String> {
    let status = &deployment["status"];
    if generation::is_behind(status, deployment)? {
        return Ok(Judgement::outdated().passing_if(should_stay(status)));
    }
    let judgement = judge_status(status);
    if judgement.verdict.state != State::Degraded && deployment["spec"]["job"]["state"] == "suspended" {
        return Ok(Judgement::suspended());
    }
    Ok(judgement.passing_if(should_stay(status)))
}

/// How the deployment fares by the three states in its status. The reason is the one that decides.
fn judge_status(status: &Value) -> Judgement {
    let job = job_state(status);
    let job_manager = read::text(&status[JOB_MANAGER]);
    let lifecycle = read::text(&status[LIFECYCLE]);
    let judged = |state, reason| Judgement::new(state, reason, read::text(&status["error"]));
    match (job, job_manager, lifecycle) {
        ("FAILED" | "FAILING", _, _) => judged(State::Degraded, job),
        (_, "ERROR", _) => judged(State::Degraded, job_manager),
        (_, _, "FAILED" | "ROLLED_BACK") => judged(State::Degraded, lifecycle),
        (_, _, "UPGRADING" | "ROLLING_BACK" | "DELETING") => judged(State::Progressing, lifecycle),
        ("SUSPENDED" | "CANCELED", _, _) => judged(State::Suspended, job),
        (_, _, "SUSPENDED") => judged(State::Suspended, lifecycle),
        ("FINISHED", _, _) | ("RUNNING", "READY" | "", _) => judged(State::Healthy, job),
        // A session cluster has no job.
        ("", "READY", "STABLE") => judged(State::Healthy, lifecycle),
        ("" | "RUNNING", _, _) => judged(State::Progressing, job_manager),
        _ => judged(State::Progressing, job),
    }
}

/// Whether another cluster would do no better, as for a job that failed by its own fault.
fn should_stay(status: &Value) -> bool {
    const OWN_FAULTS: Fields = &["ErrImagePull", "ImagePullBackOff", "CrashLoopBackOff"];
    match job_state(status) {
        "" => status[JOB_MANAGER] == "READY" && status[LIFECYCLE] == "STABLE",
        "CREATED" | "INITIALIZING" | "RECONCILING" => {
            OWN_FAULTS.iter().any(|fault| read::text(&status["error"]).contains(fault))
        }
        "RUNNING" | "RESTARTING" | "FAILING" | "FAILED" | "CANCELLING" | "CANCELED" | "SUSPENDED" | "FINISHED" => true,
        _ => false,
    }
}

/// The status of the member that fares worst, or of the last of several. A job that has ended without failing fares best.
fn aggregate(template: &Value, items: &[StatusItem], call: &Call) -> Result<Value, String> {
    let items = ending::deciding_items(items, &call.placement_state, has_ended);
    let just_created = json!({JOB_MANAGER: "MISSING", LIFECYCLE: "CREATED"});
    let statuses = items.iter().map(|item| if is_silent(item) { &just_created } else { status_of(item) });
    let worst = statuses.rev().min_by_key(|status| {
        let state = judge_status(status).verdict.state;
        let has_ended_well = has_ended(status) && state != State::Degraded;
        (has_ended_well, state)
    });
    let Some(worst) = worst else { return Ok(draft::unchanged(template)) };
    let mut draft = Draft::new(template, &items);
    draft.copy_from(worst, REFLECTED);
    draft.keep_undecided();
    CatchUp::new(Tracking::AtLeast, template, &items, &call.placement_state).renumber_status(draft.finish_like_lua())
}
