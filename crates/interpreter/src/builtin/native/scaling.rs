//! The kinds that decide how many pods may come and go.

use serde_json::{Map, Value};
use vitals_core::{State, StatusItem, outage::autoscaler_status};

use super::counts;
use crate::builtin::{
    Builtin, conditions,
    draft::Draft,
    generation,
    judgement::Judgement,
    merge::{Merge, status_of},
    read::{self, Fields},
    shape,
};

pub(super) const KINDS: &[Builtin] = &[
    Builtin::native("policy/v1", "PodDisruptionBudget")
        .with_reflect(reflect_budget)
        .with_health(judge_budget)
        .with_aggregate(|template, items, _| aggregate_budget(template, items)),
    Builtin::native("autoscaling/v2", "HorizontalPodAutoscaler")
        .with_reflect(reflect_autoscaler)
        .with_own_health(|autoscaler| Ok(judge_autoscaler(autoscaler).passing(true)))
        .with_aggregate(|template, items, _| {
            Ok(Draft::new(template, items).merge(&[(Merge::Sum, REPLICAS)])?.typed(DESIRED))
        }),
    health_of_autoscaler("autoscaling/v1"),
    health_of_autoscaler("autoscaling/v2beta2"),
];

/// Karmada has no rule for these versions, so their whole status is reflected.
const fn health_of_autoscaler(api_version: &'static str) -> Builtin {
    Builtin::native(api_version, "HorizontalPodAutoscaler")
        .with_own_health(|autoscaler| Ok(judge_autoscaler(autoscaler).passing(true)))
}

const BUDGET: Fields = &["disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods"];
const DISRUPTED: &str = "disruptedPods";
const REPLICAS: Fields = &["currentReplicas", "desiredReplicas"];
const DESIRED: Fields = &["desiredReplicas"];

fn reflect_budget(budget: &Value) -> Result<Option<Value>, String> {
    let Some(status) = read::status(budget)? else { return Ok(None) };
    let mut reflected = counts(status, BUDGET)?;
    reflected.extend(read::pick(status, &[DISRUPTED]));
    Ok(Some(shape::typed(reflected, BUDGET).into()))
}

fn judge_budget(budget: &Value) -> Result<Judgement, String> {
    let status = &budget["status"];
    let (healthy, desired) = (read::count(status, "currentHealthy")?, read::count(status, "desiredHealthy")?);
    let counts = format!("{healthy} pods are healthy, and it asks for {desired}");
    let allowed = conditions::get(status, "DisruptionAllowed");
    let judgement = if !generation::is_current(budget)? {
        Judgement::outdated()
    } else if allowed["reason"] == "SyncFailed" {
        Judgement::quoting(State::Degraded, allowed)
    } else if healthy < desired {
        Judgement::new(State::Progressing, "InsufficientPods", &counts)
    } else {
        Judgement::new(State::Healthy, "SufficientPods", &counts)
    };
    Ok(judgement.passing(healthy >= desired))
}

fn aggregate_budget(template: &Value, items: &[StatusItem]) -> Result<Value, String> {
    let mut draft = Draft::new(template, items).merge(&[(Merge::Sum, BUDGET)])?;
    let disrupted = items.iter().flat_map(|item| {
        let pods = read::entries(&status_of(item)[DISRUPTED]);
        pods.map(|(pod, time)| (format!("{}/{pod}", item.cluster_name), time.clone()))
    });
    draft.set(DISRUPTED, disrupted.collect::<Map<_, _>>());
    Ok(draft.typed_fields(BUDGET).into())
}

/// An autoscaler that is held at a bound (`ScalingLimited`) does as its spec asks.
fn judge_autoscaler(autoscaler: &Value) -> Judgement {
    let status = &autoscaler_status(autoscaler);
    let [able, active] = ["AbleToScale", "ScalingActive"].map(|kind| conditions::get(status, kind));
    match [able, active].into_iter().find(|condition| condition["status"] == "False") {
        Some(off) if off["reason"] == "ScalingDisabled" => Judgement::quoting(State::Suspended, off),
        Some(failure) => Judgement::quoting(State::Degraded, failure),
        None if able.is_null() => Judgement::unreported(),
        None => Judgement::quoting(State::Healthy, able),
    }
}

fn reflect_autoscaler(autoscaler: &Value) -> Result<Option<Value>, String> {
    let Some(status) = read::status(autoscaler)? else { return Ok(None) };
    let mut reflected = shape::typed(counts(status, REPLICAS)?, DESIRED);
    reflected.insert("currentMetrics".to_owned(), Value::Null);
    Ok(Some(reflected.into()))
}
