//! Ray's clusters and services, and what they share with its jobs.

use std::collections::BTreeMap;

use serde_json::Value;
use vitals_core::{
    Operation, State, StatusItem,
    condition::{ConditionView, Conditions},
};

use crate::{
    Call, Quantity,
    builtin::{
        conditions,
        draft::{self, Draft, rank},
        judgement::Judgement,
        rules::Builtin,
        spelling,
    },
    generation::{CatchUp, OBSERVED, Tracking},
    status::{
        members::{Members, error_in, status_of},
        read::{self, Fields},
    },
};

/// This version has no conditions, so the rules also read the state fields that came before those.
pub(super) const V1ALPHA1: &str = "ray.io/v1alpha1";

pub(in crate::builtin) const KINDS: &[Builtin] = &[CLUSTER, CLUSTER.also(V1ALPHA1), SERVICE, SERVICE.also(V1ALPHA1)];

const CLUSTER: Builtin = kind("RayCluster")
    .with_health(judge_cluster)
    .with_aggregate(|template, items, call| aggregate(template, items, call, combine_clusters));

const SERVICE: Builtin = kind("RayService")
    .with_health(|service| Ok(judge_service(&service["status"])))
    .with_aggregate(|template, items, call| aggregate(template, items, call, combine_services));

/// A kind of Ray's, with its reflection.
pub(super) const fn kind(name: &'static str) -> Builtin {
    Builtin::custom_resource("ray.io/v1", name).with_reflect(reflect).beyond_karmada(&[Operation::InterpretStatus])
}

/// The object's whole status, if it has one, and its generations.
fn reflect(object: &Value) -> Result<Option<Value>, String> {
    let Some(mut status) = read::status(object)?.and_then(Value::as_object).cloned() else { return Ok(None) };
    Tracking::AtLeast.reflect(object, &mut status);
    Ok(Some(status.into()))
}

/// Aggregates a kind of Ray's. `combine` decides the fields where there are several members.
pub(super) fn aggregate(
    template: &Value,
    items: &[StatusItem],
    call: &mut Call,
    combine: impl FnOnce(&mut Draft, &mut Call) -> Result<(), String>,
) -> Result<Value, String> {
    let status = if let Some(status) = draft::trivial(template, items) {
        status
    } else {
        let mut draft = Draft::new(template, items);
        combine(&mut draft, call)?;
        draft.keep_undecided();
        draft.finish_like_lua()
    };
    CatchUp::new(Tracking::AtLeast, template, items, &call.placement_state).renumber_status(status)
}

/// Gives the draft the worst conditions. The `awaited` ones are True only if they are in every member.
fn set_conditions(draft: &mut Draft, awaited: Fields, call: &mut Call) {
    let mut merged = conditions::worst_of_each_type(draft.members);
    if !merged.is_empty() {
        for r#type in awaited {
            conditions::wait_for_all(&mut merged, r#type, draft.members, draft.stored, call);
        }
    }
    draft.set("conditions", merged);
}

const HEAD_READY: &str = "HeadPodReady";
const PROVISIONED: &str = "RayClusterProvisioned";

fn judge_cluster(cluster: &Value) -> Result<Judgement, String> {
    let status = &cluster["status"];
    let conditions = Conditions::of(status);
    if cluster["spec"]["suspend"] == true {
        return Ok(Judgement::suspended());
    }
    if let Some(failure) = conditions.find_any_true(&["ReplicaFailure", "RayClusterReplicaFailure"]) {
        return Ok(Judgement::quoting(State::Degraded, failure));
    }
    let workers = Workers::of(status)?;
    let failed_by_state = read::is_any(&status["state"], &["failed", "unhealthy"])
        .then(|| Judgement::new(State::Degraded, "Failed", read::text(&status["reason"])));

    let Some(head) = conditions.find(HEAD_READY).filter(|head| head.fields["status"].is_string()) else {
        if status["state"] == "ready" {
            return Ok(workers.judge());
        }
        let provisioning = Judgement::new(State::Progressing, "Provisioning", &workers.message());
        return Ok(failed_by_state.unwrap_or(provisioning));
    };
    let provisioned = conditions.find(PROVISIONED).unwrap_or(ConditionView::new(&Value::Null));
    Ok(if provisioned.is_true() && head.is_true() {
        workers.judge()
    } else if provisioned.is_true() && head.is_false() {
        // The cluster was whole once, and has lost its head.
        Judgement::quoting(State::Degraded, head)
    } else {
        let awaited = if head.is_true() { provisioned } else { head };
        failed_by_state.unwrap_or_else(|| Judgement::quoting(State::Progressing, awaited))
    })
}

/// The worker pods of a cluster.
struct Workers {
    ready: i64,
    desired: i64,
}

impl Workers {
    fn of(status: &Value) -> Result<Self, String> {
        let mut ready = read::number(status, "readyWorkerReplicas")?;
        // Releases that have no conditions may count only the available workers.
        if Conditions::of(status).find(HEAD_READY).is_none() {
            ready = ready.or(read::number(status, "availableWorkerReplicas")?);
        }
        Ok(Self { ready: ready.unwrap_or(0), desired: read::count(status, "desiredWorkerReplicas")? })
    }

    fn message(&self) -> String {
        format!("{} of {} workers are ready", self.ready, self.desired)
    }

    /// The judgement of a cluster whose head is up.
    fn judge(&self) -> Judgement {
        if self.ready < self.desired {
            Judgement::new(State::Progressing, "WorkersUnavailable", &self.message()).passing()
        } else {
            Judgement::new(State::Healthy, "Ready", &self.message())
        }
    }
}

fn combine_clusters(draft: &mut Draft, call: &mut Call) -> Result<(), String> {
    let members = draft.members;
    draft.sum(&[
        "readyWorkerReplicas",
        "availableWorkerReplicas",
        "desiredWorkerReplicas",
        "minWorkerReplicas",
        "maxWorkerReplicas",
    ])?;
    draft.take_latest(&["lastUpdateTime"]);
    draft.take_first(&["endpoints", "head"]);
    for field in ["desiredCPU", "desiredMemory", "desiredGPU", "desiredTPU"] {
        draft.set(field, total_quantity(members, field)?);
    }
    set_conditions(draft, &[HEAD_READY, PROVISIONED], call);

    // A member that is ready has no say in the state until all are.
    let all_ready = members.all(|status| status["state"] == "ready");
    let shown =
        members.statuses().find(|status| status["state"].is_string() && (all_ready || status["state"] != "ready"));
    draft.copy_from(shown.unwrap_or(&Value::Null), &["state", "stateTransitionTimes"]);
    Ok(())
}

/// The running total is kept as text, since its spelling at each step decides the notation of the result.
fn total_quantity(members: Members, field: &str) -> Result<String, String> {
    let add = |total: &str, amount: &str| total.parse::<Quantity>()?.plus(amount.parse()?);
    let mut total = "0".to_owned();
    for item in members.items {
        let amount = &status_of(item)[field];
        if spelling::is_zero(amount) {
            continue;
        }
        let amount = amount.as_str().map_or_else(|| amount.to_string(), str::to_owned);
        let sum = add(&total, &amount).map_err(|error| error_in(item, &format!("{field}: {error}")))?;
        total = sum.to_string();
    }
    Ok(total)
}

const ACTIVE_SERVICE: &str = "activeServiceStatus";
const PENDING_SERVICE: &str = "pendingServiceStatus";
const APPLICATIONS: &str = "applicationStatuses";
const SERVICE_STATUS: &str = "serviceStatus";

/// Whatever else is amiss, a service passes as long as it serves.
fn judge_service(status: &Value) -> Judgement {
    let readiness = judge_readiness(status);
    let serves = readiness.verdict.state == State::Healthy;
    let change = Conditions::of(status).find_any_true(&["UpgradeInProgress", "RollbackInProgress"]);
    let judgement = if let Some(broken) = broken_application(status) {
        broken
    } else if let Some(change) = change
        && readiness.verdict.state != State::Degraded
    {
        Judgement::quoting(State::Progressing, change)
    } else {
        readiness
    };
    judgement.passing_if(serves)
}

/// How a service fares by its `Ready` condition, or else by its `serviceStatus`.
fn judge_readiness(status: &Value) -> Judgement {
    let service_status = read::text(&status[SERVICE_STATUS]);
    let if_not_serving = if service_status.starts_with("Failed") { State::Degraded } else { State::Progressing };
    match Conditions::of(status).find("Ready") {
        Some(ready) if ready.is_true() => Judgement::quoting(State::Healthy, ready),
        Some(ready) if matches!(ready.reason(), "InitializingTimeout" | "ValidationFailed") => {
            Judgement::quoting(State::Degraded, ready)
        }
        Some(ready) => Judgement::quoting(if_not_serving, ready),
        None if service_status == "Running" => Judgement::new(State::Healthy, service_status, ""),
        None => Judgement::new(if_not_serving, service_status, ""),
    }
}

fn broken_application(status: &Value) -> Option<Judgement> {
    for side in [ACTIVE_SERVICE, PENDING_SERVICE] {
        for (name, application) in read::entries(&status[side][APPLICATIONS]) {
            let state = read::text(&application["status"]);
            if matches!(state, "UNHEALTHY" | "DEPLOY_FAILED") {
                let message = format!("application {name}: {}", read::text(&application["message"]));
                return Some(Judgement::new(State::Degraded, state, &message));
            }
        }
    }
    None
}

fn combine_services(draft: &mut Draft, call: &mut Call) -> Result<(), String> {
    let members = draft.members;
    draft.sum_if_reported(&["numServeEndpoints"])?;
    draft.take_largest(OBSERVED)?;
    draft.take_latest(&["lastUpdateTime"]);
    set_conditions(draft, &["Ready"], call);

    // A member that is running has no say in the state until all are.
    let all_running = members.all(|status| status[SERVICE_STATUS] == "Running");
    let shown = members.values(SERVICE_STATUS).find(|state| all_running || *state != "Running");
    draft.set(SERVICE_STATUS, shown.map_or("", read::text));

    if let Some(mut active) = members.values(ACTIVE_SERVICE).find_map(Value::as_object).cloned() {
        active.insert(APPLICATIONS.to_owned(), worst_applications(members));
        draft.set(ACTIVE_SERVICE, active);
    }
    if members.any_reports(PENDING_SERVICE) {
        draft.take_first(&[PENDING_SERVICE]);
    }
    Ok(())
}

/// Each application as it is in the member where it fares worst.
fn worst_applications(members: Members) -> Value {
    const TROUBLES: &[Fields] = &[&["NOT_STARTED"], &["DEPLOYING"], &["DELETING"], &["UNHEALTHY"], &["DEPLOY_FAILED"]];
    let mut worst = BTreeMap::new();
    for (name, application) in members.values(ACTIVE_SERVICE).flat_map(|active| read::entries(&active[APPLICATIONS])) {
        let so_far = worst.entry(name).or_insert(application);
        if rank(&application["status"], TROUBLES) > rank(&so_far["status"], TROUBLES) {
            *so_far = application;
        }
    }
    worst.into_iter().map(|(name, application)| (name, application.clone())).collect()
}
