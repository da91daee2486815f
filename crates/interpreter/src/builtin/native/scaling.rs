//! The kinds that decide how many pods may come and go: disruption budgets and autoscalers.

use serde_json::{Map, Value};
use vitals_core::{State, StatusItem, condition::Conditions, outage::autoscaler_status};

use crate::{
    builtin::{draft::Draft, judgement::Judgement, reflect, rules::Builtin, spelling},
    generation,
    status::{
        members::status_of,
        read::{self, Fields},
    },
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[
    Builtin::native("policy/v1", "PodDisruptionBudget")
        .with_reflect(reflect_budget)
        .with_health(judge_budget)
        .with_aggregate(|template, items, _| aggregate_budget(template, items)),
    autoscaler("autoscaling/v2")
        .with_reflect(reflect_autoscaler)
        .with_aggregate(|template, items, _| aggregate_autoscaler(template, items)),
    // Karmada has no rule for these versions, so their whole status is reflected.
    autoscaler("autoscaling/v1"),
    autoscaler("autoscaling/v2beta2"),
];

const fn autoscaler(api_version: &'static str) -> Builtin {
    Builtin::native(api_version, "HorizontalPodAutoscaler")
        .with_own_health(|autoscaler| Ok(judge_autoscaler(autoscaler).passing()))
}

const BUDGET_COUNTS: Fields = &["disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods"];
const DISRUPTED_PODS: &str = "disruptedPods";
const AUTOSCALER_COUNTS: Fields = &["currentReplicas", "desiredReplicas"];
const REQUIRED_AUTOSCALER_COUNTS: Fields = &["desiredReplicas"];

fn reflect_budget(budget: &Value) -> Result<Option<Value>, String> {
    let Some(status) = read::status(budget)? else { return Ok(None) };
    let mut reflected = reflect::counts(status, BUDGET_COUNTS)?;
    reflected.extend(read::pick(status, &[DISRUPTED_PODS]));
    Ok(Some(spelling::like_go(reflected, BUDGET_COUNTS).into()))
}

fn judge_budget(budget: &Value) -> Result<Judgement, String> {
    let status = &budget["status"];
    let healthy = read::count(status, "currentHealthy")?;
    let desired = read::count(status, "desiredHealthy")?;
    let counts = format!("{healthy} pods are healthy, and it asks for {desired}");
    let judgement = if !generation::is_exactly_observed(budget)? {
        Judgement::outdated()
    } else if let Some(allowed) = Conditions::of(status).find("DisruptionAllowed")
        && allowed.reason() == "SyncFailed"
    {
        Judgement::quoting(State::Degraded, allowed)
    } else if healthy < desired {
        Judgement::new(State::Progressing, "InsufficientPods", &counts)
    } else {
        Judgement::new(State::Healthy, "SufficientPods", &counts)
    };
    Ok(judgement.passing_if(healthy >= desired))
}

fn aggregate_budget(template: &Value, items: &[StatusItem]) -> Result<Value, String> {
    let mut disrupted = Map::new();
    for item in items {
        for (pod, time) in read::entries(&status_of(item)[DISRUPTED_PODS]) {
            disrupted.insert(format!("{}/{pod}", item.cluster_name), time.clone());
        }
    }
    let mut draft = Draft::new(template, items);
    draft.sum(BUDGET_COUNTS)?;
    draft.set(DISRUPTED_PODS, disrupted);
    Ok(spelling::like_go(draft.into_fields(), BUDGET_COUNTS).into())
}

fn reflect_autoscaler(autoscaler: &Value) -> Result<Option<Value>, String> {
    let Some(status) = read::status(autoscaler)? else { return Ok(None) };
    let mut reflected = spelling::like_go(reflect::counts(status, AUTOSCALER_COUNTS)?, REQUIRED_AUTOSCALER_COUNTS);
    reflected.insert("currentMetrics".to_owned(), Value::Null);
    Ok(Some(reflected.into()))
}

/// An autoscaler that is held at a bound (`ScalingLimited`) does as its spec asks.
fn judge_autoscaler(autoscaler: &Value) -> Judgement {
    let status = autoscaler_status(autoscaler);
    let able = Conditions::of(&status).find("AbleToScale");
    let active = Conditions::of(&status).find("ScalingActive");
    match [able, active].into_iter().flatten().find(|condition| condition.is_false()) {
        Some(disabled) if disabled.reason() == "ScalingDisabled" => Judgement::quoting(State::Suspended, disabled),
        Some(failure) => Judgement::quoting(State::Degraded, failure),
        None => able.map_or_else(Judgement::unreported, |able| Judgement::quoting(State::Healthy, able)),
    }
}

fn aggregate_autoscaler(template: &Value, items: &[StatusItem]) -> Result<Value, String> {
    let mut draft = Draft::new(template, items);
    draft.sum(AUTOSCALER_COUNTS)?;
    Ok(draft.finish_like_go(REQUIRED_AUTOSCALER_COUNTS))
}
