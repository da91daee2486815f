//! The jobs of `OpenKruise`.

use serde_json::Value;
use vitals_core::{
    State, StatusItem,
    condition::{self, Conditions},
};

use super::kruise::{V1ALPHA1, V1BETA1};
use crate::{
    Call,
    builtin::{
        draft::{self, Draft},
        ending,
        judgement::Judgement,
        reflect,
        rules::Builtin,
    },
    status::{
        members::Members,
        read::{self, Fields},
    },
};

pub(in crate::builtin) const KINDS: &[Builtin] =
    &[BROADCAST_JOB, BROADCAST_JOB.also(V1BETA1), CRON_JOB, CRON_JOB.also(V1BETA1)];

const BROADCAST_JOB: Builtin = Builtin::custom_resource(V1ALPHA1, "BroadcastJob")
    .with_reflect(|job| reflect::fields(job, &[COUNTS, ALSO_REFLECTED].concat()))
    .with_health(judge_broadcast_job)
    .with_aggregate(|template, items, call| aggregate_broadcast_job(template, items, call));

const CRON_JOB: Builtin = Builtin::custom_resource(V1ALPHA1, "AdvancedCronJob")
    .with_own_health(|cron_job| Ok(judge_cron_job(cron_job)))
    .with_aggregate(|template, items, _| Ok(aggregate_cron_job(template, items)));

const COUNTS: Fields = &["active", "succeeded", "failed", "desired"];
const ALSO_REFLECTED: Fields = &["phase", "conditions", "startTime", "completionTime"];

fn has_failed(status: &Value) -> bool {
    Conditions::of(status).is_true("Failed") || status["phase"] == "failed"
}

fn is_complete(status: &Value) -> bool {
    Conditions::of(status).is_true("Complete") || status["phase"] == "completed"
}

fn judge_broadcast_job(job: &Value) -> Result<Judgement, String> {
    let Some(status) = read::status(job)? else { return Ok(Judgement::unreported()) };
    let active = read::count(status, "active")?;
    let succeeded = read::count(status, "succeeded")?;
    let failed = read::count(status, "failed")?;
    let desired = read::count(status, "desired")?;
    let counts = format!("of {desired} pods, {active} are active, {succeeded} succeeded and {failed} failed");
    Ok(if let Some(failure) = Conditions::of(status).find_true("Failed") {
        Judgement::quoting(State::Degraded, failure)
    } else if failed > 0 || has_failed(status) {
        Judgement::new(State::Degraded, "PodsFailed", &counts)
    } else if desired > 0 && succeeded >= desired {
        // Under the completion policy Never, the job gets no further than this.
        Judgement::new(State::Healthy, "Completed", &counts)
    } else if job["spec"]["paused"] == true {
        Judgement::suspended()
    } else {
        let has_begun = desired > 0 && (active > 0 || succeeded > 0);
        Judgement::new(State::Progressing, "Running", &counts).passing_if(has_begun)
    })
}

fn aggregate_broadcast_job(template: &Value, items: &[StatusItem], call: &Call) -> Result<Value, String> {
    let has_ended = |status: &Value| has_failed(status) || is_complete(status);
    let items = ending::deciding_items(items, &call.placement_state, has_ended);
    if items.is_empty() {
        return Ok(draft::unchanged(template));
    }
    let mut draft = Draft::new(template, &items);
    draft.sum(COUNTS)?;
    draft.set("phase", phase(draft.members));
    draft.set("conditions", Vec::from_iter(final_condition(draft.members)));
    draft.keep_undecided();
    Ok(draft.finish_like_lua())
}

fn phase(members: Members<'_>) -> &str {
    if members.any(has_failed) {
        "failed"
    } else if !members.any_reports("phase") {
        ""
    } else if members.all(is_complete) {
        "completed"
    } else {
        members.values("phase").map(read::text).filter(|phase| *phase != "completed").last().unwrap_or("running")
    }
}

fn final_condition(members: Members) -> Option<Value> {
    let failed = members.clusters_where(has_failed);
    if !failed.is_empty() {
        let message = format!("Job executed failed in member clusters: {}", failed.join(", "));
        Some(condition::compose("Failed", "True", "JobFailed", &message))
    } else if members.all(is_complete) {
        Some(condition::compose("Completed", "True", "Completed", "Job completed"))
    } else {
        None
    }
}

fn judge_cron_job(cron_job: &Value) -> Judgement {
    if cron_job["spec"]["paused"] == true {
        Judgement::suspended()
    } else {
        Judgement::new(State::Healthy, "Scheduled", "")
    }
}

fn aggregate_cron_job(template: &Value, items: &[StatusItem]) -> Value {
    let mut draft = Draft::new(template, items);
    draft.concatenate("active");
    draft.take_last(&["type", "lastScheduleTime"]);
    if draft.get("type").is_null() {
        draft.set("type", "");
    }
    draft.keep_undecided();
    draft.finish_like_lua()
}
