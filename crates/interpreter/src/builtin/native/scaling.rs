//! The kinds that decide how many pods may come and go.

use serde_json::{Map, Value};
use vitals_core::StatusItem;

use super::counts;
use crate::builtin::{
    Builtin,
    draft::Draft,
    merge::{Merge, status_of},
    read::{self, Fields},
    shape,
};

pub(super) const KINDS: &[Builtin] = &[
    Builtin::native("policy/v1", "PodDisruptionBudget")
        .with_reflect(reflect_budget)
        .with_health(|budget| {
            Ok(read::count(&budget["status"], "currentHealthy")? >= read::count(&budget["status"], "desiredHealthy")?)
        })
        .with_aggregate(|template, items, _| aggregate_budget(template, items)),
    Builtin::native("autoscaling/v2", "HorizontalPodAutoscaler").with_reflect(reflect_autoscaler).with_aggregate(
        |template, items, _| Ok(Draft::new(template, items).merge(&[(Merge::Sum, REPLICAS)])?.typed(DESIRED)),
    ),
];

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

fn aggregate_budget(template: &Value, items: &[StatusItem]) -> Result<Value, String> {
    let mut draft = Draft::new(template, items).merge(&[(Merge::Sum, BUDGET)])?;
    let disrupted = items.iter().flat_map(|item| {
        let pods = read::entries(&status_of(item)[DISRUPTED]);
        pods.map(|(pod, time)| (format!("{}/{pod}", item.cluster_name), time.clone()))
    });
    draft.set(DISRUPTED, disrupted.collect::<Map<_, _>>());
    Ok(draft.typed_fields(BUDGET).into())
}

fn reflect_autoscaler(autoscaler: &Value) -> Result<Option<Value>, String> {
    let Some(status) = read::status(autoscaler)? else { return Ok(None) };
    let mut reflected = shape::typed(counts(status, REPLICAS)?, DESIRED);
    reflected.insert("currentMetrics".to_owned(), Value::Null);
    Ok(Some(reflected.into()))
}
