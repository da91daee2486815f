//! Spark's applications.

use serde_json::{Value, json};
use vitals_core::{State, StatusItem};

use crate::{
    Call,
    builtin::{
        draft::{self, Draft, first_max_by_key, rank},
        ending,
        judgement::Judgement,
        reflect,
        rules::Builtin,
        spelling,
    },
    status::read::{self, Fields},
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[SPARK_APPLICATION];

const SPARK_APPLICATION: Builtin = Builtin::custom_resource("sparkoperator.k8s.io/v1beta2", "SparkApplication")
    .with_reflect(|application| reflect::fields(application, REFLECTED))
    .with_health(judge)
    .with_aggregate(|template, items, call| aggregate(template, items, call));

const APPLICATION_STATE: &str = "applicationState";
const DRIVER_INFO: &str = "driverInfo";
const TERMINATION_TIME: &str = "terminationTime";
const REFLECTED: Fields = &[
    APPLICATION_STATE,
    DRIVER_INFO,
    "executionAttempts",
    "executorState",
    "lastSubmissionAttemptTime",
    "sparkApplicationId",
    "submissionAttempts",
    "submissionID",
    TERMINATION_TIME,
];

/// Of the members' states, the template shows the one that comes last in this list.
const STATES: &[Fields] = &[
    &["SUBMITTED", "PENDING_RERUN"],
    &["SUSPENDING", "SUSPENDED"],
    &["RUNNING", "RESUMING", "SUCCEEDING"],
    &["INVALIDATING"],
    &["FAILING", "SUBMISSION_FAILED"],
    &["FAILED"],
];

fn application_state(status: &Value) -> &Value {
    &status[APPLICATION_STATE]["state"]
}

fn is_completed(status: &Value) -> bool {
    application_state(status) == "COMPLETED"
}

fn has_ended(status: &Value) -> bool {
    is_completed(status) || application_state(status) == "FAILED"
}

fn judge(application: &Value) -> Result<Judgement, String> {
    let status = &application["status"];
    let Some(reason) = application_state(status).as_str() else { return Ok(Judgement::unreported()) };
    let state = match reason {
        "COMPLETED" => State::Healthy,
        "FAILED" | "FAILING" | "SUBMISSION_FAILED" => State::Degraded,
        "SUSPENDED" => State::Suspended,
        // A streaming application never completes, so running at strength is all that it can show.
        "RUNNING" if has_its_executors(&application["spec"], status)? => State::Healthy,
        _ => State::Progressing,
    };
    let message = read::text(&status[APPLICATION_STATE]["errorMessage"]);
    Ok(Judgement::new(state, reason, message).passing_if(state != State::Degraded))
}

fn has_its_executors(spec: &Value, status: &Value) -> Result<bool, String> {
    let wanted = if spec["dynamicAllocation"]["enabled"] == true {
        read::count(&spec["dynamicAllocation"], "minExecutors")?
    } else if spec["sparkConf"]["spark.dynamicAllocation.enabled"] == "true" {
        read::text(&spec["sparkConf"]["spark.dynamicAllocation.minExecutors"]).parse().unwrap_or(0)
    } else {
        read::number(&spec["executor"], "instances")?.unwrap_or(1)
    };
    let running = read::entries(&status["executorState"]).filter(|(_, state)| *state == "RUNNING").count();
    Ok(running >= usize::try_from(wanted).unwrap_or(0))
}

fn aggregate(template: &Value, items: &[StatusItem], call: &Call) -> Result<Value, String> {
    let items = ending::deciding_items(items, &call.placement_state, has_ended);
    let mut status = match draft::trivial(template, &items) {
        Some(status) => status,
        None => aggregate_several(Draft::new(template, &items))?,
    };
    spelling::add_required(&mut status, &json!({DRIVER_INFO: {}}));
    Ok(status)
}

fn aggregate_several(mut draft: Draft) -> Result<Value, String> {
    draft.sum(&["executionAttempts", "submissionAttempts"])?;
    draft.take_latest(&["lastSubmissionAttemptTime", TERMINATION_TIME]);
    draft.unite("executorState");

    // A member that has completed has no say until all have.
    let all_completed = draft.members.all(is_completed);
    let statuses = draft.members.statuses().filter(|status| all_completed || !is_completed(status));
    let worst = first_max_by_key(statuses, |status| rank(application_state(status), STATES));
    draft.copy_from(worst.unwrap_or(&Value::Null), &[APPLICATION_STATE, DRIVER_INFO]);
    if !worst.is_some_and(has_ended) {
        draft.remove(TERMINATION_TIME);
    }
    draft.keep_undecided();
    Ok(draft.finish_like_lua())
}
