//! Kubeflow's training jobs.

use serde_json::{Map, Value};
use vitals_core::{
    State, StatusItem,
    condition::{self, ConditionView, Conditions, LAST_TRANSITION_TIME},
};

use crate::{
    Call,
    builtin::{
        conditions,
        draft::{self, Draft},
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

pub(in crate::builtin) const KINDS: &[Builtin] = &[
    Builtin::custom_resource("kubeflow.org/v1", "PyTorchJob")
        .with_health(judge)
        .with_aggregate(|template, items, call| PYTORCH.aggregate(template, items, call)),
    Builtin::custom_resource("kubeflow.org/v1", "TFJob")
        .with_health(judge)
        .with_aggregate(|template, items, call| TENSORFLOW.aggregate(template, items, call)),
    Builtin::custom_resource("kubeflow.org/v2beta1", "MPIJob")
        .with_reflect(reflect_mpi)
        .with_health(judge)
        .with_aggregate(|template, items, call| aggregate_mpi(template, items, call)),
];

const PYTORCH: TrainingKind = TrainingKind { roles: &["Master", "Worker"], conditions: pytorch_conditions };
const TENSORFLOW: TrainingKind =
    TrainingKind { roles: &["PS", "Worker", "Chief", "Master", "Evaluator"], conditions: tensorflow_conditions };

const PODS_BY_ROLE: &str = "replicaStatuses";
const START_TIME: &str = "startTime";
const COMPLETION_TIME: &str = "completionTime";
const LAST_UPDATE_TIME: &str = "lastUpdateTime";

fn judge(job: &Value) -> Result<Judgement, String> {
    let conditions = Conditions::of(read::status(job)?.unwrap_or(&Value::Null));
    let latest = conditions.listed().rfind(|condition| condition.is_true()).or(conditions.listed().next_back());
    Ok(if let Some(failed) = conditions.find_true("Failed") {
        Judgement::quoting(State::Degraded, failed)
    } else if let Some(succeeded) = conditions.find_true("Succeeded") {
        Judgement::quoting(State::Healthy, succeeded)
    } else if job["spec"]["runPolicy"]["suspend"] == true {
        Judgement::suspended()
    } else if let Some(latest) = latest {
        Judgement::quoting(State::Progressing, latest).passing()
    } else {
        Judgement::unreported()
    })
}

fn has_ended(status: &Value) -> bool {
    Conditions::of(status).find_any_true(&["Succeeded", "Failed"]).is_some()
}

enum TrainingOutcome {
    Undecided,
    Succeeded,
    Failed { clusters: String },
}

impl TrainingOutcome {
    fn of(members: Members) -> Self {
        let failed = members.clusters_where(|status| Conditions::of(status).is_true("Failed"));
        if !failed.is_empty() {
            Self::Failed { clusters: failed.join(", ") }
        } else if members.all(|status| Conditions::of(status).is_true("Succeeded")) {
            Self::Succeeded
        } else {
            Self::Undecided
        }
    }
}

/// Gives the draft the members' times, and the pods of each role over all members.
fn set_times_and_pods<'r>(draft: &mut Draft, roles: impl IntoIterator<Item = &'r str>) -> Result<(), String> {
    draft.take_earliest(START_TIME);
    draft.take_latest(&[COMPLETION_TIME, "lastReconcileTime"]);
    let mut pods_by_role = Map::new();
    for role in roles {
        let pods = draft.members.sums(&[PODS_BY_ROLE, role], ["active", "succeeded", "failed"])?;
        pods_by_role.insert(role.to_owned(), pods.into());
    }
    draft.set(PODS_BY_ROLE, pods_by_role);
    Ok(())
}

/// A kind of job that has fixed roles.
struct TrainingKind {
    roles: Fields,
    /// The template's conditions, given a draft that has the members' times.
    conditions: fn(&TrainingOutcome, &Draft, &mut Call) -> Vec<Value>,
}

impl TrainingKind {
    fn aggregate(&self, template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value, String> {
        let items = ending::deciding_items(items, &call.placement_state, has_ended);
        let mut draft = Draft::new(template, &items);
        if items.is_empty() {
            draft.remove(START_TIME);
            draft.remove(COMPLETION_TIME);
            // These are emptied and not removed, so that the status is `{}` where nothing else is left.
            draft.set(PODS_BY_ROLE, Map::new());
            draft.set("conditions", Map::new());
            draft.keep_undecided();
            return Ok(draft.finish_like_lua());
        }
        set_times_and_pods(&mut draft, self.roles.iter().copied())?;
        let outcome = TrainingOutcome::of(draft.members);
        draft.set("conditions", (self.conditions)(&outcome, &draft, call));
        match outcome {
            TrainingOutcome::Undecided => draft.remove(COMPLETION_TIME),
            TrainingOutcome::Failed { .. } => draft.copy_from(draft.stored, &[COMPLETION_TIME]),
            TrainingOutcome::Succeeded => {}
        }
        draft.keep_undecided();
        Ok(spelling::without_zeros(draft.into_fields().into()))
    }
}

fn tensorflow_conditions(outcome: &TrainingOutcome, draft: &Draft, call: &mut Call) -> Vec<Value> {
    let mut ended = match outcome {
        TrainingOutcome::Undecided => return Vec::new(),
        TrainingOutcome::Succeeded => {
            conditions::announce("Succeeded", "Completed", "TFJob completed successfully", draft.stored, call)
        }
        TrainingOutcome::Failed { clusters } => {
            let message = format!("TFJob executed failed in member clusters: {clusters}");
            conditions::announce("Failed", "TFJobFailed", &message, draft.stored, call)
        }
    };
    // The kind's schema has no such field.
    ended["lastProbeTime"] = Value::Null;
    vec![ended]
}

/// `Created`, `Running` and the end, with times that come from the members.
fn pytorch_conditions(outcome: &TrainingOutcome, draft: &Draft, _: &mut Call) -> Vec<Value> {
    let mut listed = Vec::new();
    if draft.members.any(|status| Conditions::of(status).is_true("Created")) {
        listed.push(pytorch_condition("Created", "is created.", draft.get(START_TIME)));
    }
    if let Some(seen) = conditions::of_all(draft.members).filter(|seen| seen.r#type == "Running").last() {
        let mut running = pytorch_condition("Running", "is running.", &seen.fields[LAST_TRANSITION_TIME]);
        running[LAST_UPDATE_TIME] = seen.fields[LAST_UPDATE_TIME].clone();
        if !matches!(outcome, TrainingOutcome::Undecided) {
            running["status"] = "False".into();
        }
        listed.push(running);
    }
    let completion = draft.get(COMPLETION_TIME);
    match outcome {
        TrainingOutcome::Undecided => {}
        TrainingOutcome::Succeeded => {
            listed.push(pytorch_condition("Succeeded", "is successfully completed.", completion));
        }
        TrainingOutcome::Failed { clusters } => {
            let what = format!("executed failed in member clusters: {clusters}");
            listed.push(pytorch_condition("Failed", &what, completion));
        }
    }
    listed
}

/// A True condition that says `what` of the job since this `time`.
fn pytorch_condition(r#type: &str, what: &str, time: &Value) -> Value {
    let mut condition = condition::compose(r#type, "True", &format!("PyTorchJob{type}"), &format!("PyTorchJob {what}"));
    condition[LAST_UPDATE_TIME] = time.clone();
    condition[LAST_TRANSITION_TIME] = time.clone();
    condition
}

fn reflect_mpi(job: &Value) -> Result<Option<Value>, String> {
    reflect::chosen(job, |status| {
        let mut pods_by_role = Map::new();
        for (role, pods) in read::entries(&status[PODS_BY_ROLE]) {
            pods_by_role.insert(role.clone(), read::pick(pods, &["active", "succeeded", "failed", "selector"]).into());
        }
        let mut reflected = read::pick(status, &["conditions", START_TIME, COMPLETION_TIME, "lastReconcileTime"]);
        reflected.insert(PODS_BY_ROLE.to_owned(), pods_by_role.into());
        reflected
    })
}

fn aggregate_mpi(template: &Value, items: &[StatusItem], call: &Call) -> Result<Value, String> {
    let items = ending::deciding_items(items, &call.placement_state, has_ended);
    if let Some(status) = draft::trivial(template, &items) {
        return Ok(status);
    }
    let mut draft = Draft::new(template, &items);
    let members = draft.members;
    set_times_and_pods(&mut draft, members.keys(&[PODS_BY_ROLE]))?;
    let outcome = TrainingOutcome::of(members);
    draft.set("conditions", mpi_conditions(&outcome, members));
    if matches!(outcome, TrainingOutcome::Undecided) {
        draft.remove(COMPLETION_TIME);
    }
    Ok(spelling::without_empty(draft.into_fields().into()))
}

/// The newest condition of each type, among those that are true of the template.
fn mpi_conditions(outcome: &TrainingOutcome, members: Members) -> Vec<Value> {
    let is_running = members.any(|status| Conditions::of(status).is_true("Running"));
    let is_true_of_template = |condition: &ConditionView| match condition.r#type {
        "Succeeded" => condition.is_true() == matches!(outcome, TrainingOutcome::Succeeded),
        "Failed" => condition.is_true() == matches!(outcome, TrainingOutcome::Failed { .. }),
        "Running" => condition.is_true() == is_running,
        _ => true,
    };
    condition::newest_by_key(conditions::of_all(members).filter(is_true_of_template), "type", last_updated)
}

fn last_updated(condition: ConditionView<'_>) -> TimeOrder<'_> {
    let field = if condition.fields[LAST_UPDATE_TIME].is_null() { LAST_TRANSITION_TIME } else { LAST_UPDATE_TIME };
    TimeOrder::of(&condition.fields[field])
}
