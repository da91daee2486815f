//! What the counts in a status say: whether as many are ready as are wanted.

use serde_json::Value;

use super::signal::{Says, Signal, Weight};
use crate::status::{read, words};

/// The first words of counts of what serves, as in `readyReplicas` and `availableNodes`.
const SERVING_STAGES: &[&str] = &["ready", "available", "updatedReady"];

/// A count, beside the number that it should reach.
struct Tally {
    have: i64,
    want: i64,
    /// Whether reaching that number shows that the object serves. Being updated does not.
    shows_serving: bool,
}

pub(super) fn signals(spec: &Value, status: &Value) -> Vec<Signal<'static>> {
    let mut signals = Vec::new();
    for (field, value) in read::entries(status) {
        let Some(Tally { have, want, shows_serving }) = tally(field, value, spec, status) else { continue };
        if have < want {
            signals.push(shortfall(Weight::Summary, format!("{field} is {have} of {want}")));
        } else if shows_serving {
            signals.push(Signal::well(Weight::Detail));
        }
    }
    signals.extend(total_replicas(spec, status));
    signals.extend(no_replica_ready(status));
    signals.extend(unavailable_replicas(status));
    signals
}

fn shortfall(weight: Weight, message: String) -> Signal<'static> {
    Signal::new(Says::NotYet.weighing(weight), "ReplicasNotReady", message)
}

/// `None` if the field is no count, or nothing says what it should reach.
fn tally(field: &str, value: &Value, spec: &Value, status: &Value) -> Option<Tally> {
    if let Some(text) = value.as_str() {
        return ratio(field, text);
    }
    let have = value.as_i64()?;
    let want = match field {
        "numberReady" | "numberAvailable" | "updatedNumberScheduled" => status["desiredNumberScheduled"].as_i64()?,
        "currentHealthy" => status["desiredHealthy"].as_i64()?,
        _ => {
            let things = SERVING_STAGES.iter().chain(&["updated"]).find_map(|stage| field.strip_prefix(stage))?;
            wanted(things, spec, status)?
        }
    };
    let only_counts_updates = field.starts_with("updated") && !field.starts_with("updatedReady");
    Some(Tally { have, want, shows_serving: !only_counts_updates })
}

/// How many `things`, such as `Replicas`, are wanted. The controller's own target comes first, since it may be an
/// autoscaler's.
fn wanted(things: &str, spec: &Value, status: &Value) -> Option<i64> {
    let find = |section: &Value, prefix: &str| {
        let is_named = |field: &str| field.strip_prefix(prefix).is_some_and(|rest| rest.eq_ignore_ascii_case(things));
        let (_, count) = section.as_object()?.iter().find(|(field, _)| is_named(field))?;
        count.as_i64()
    };
    find(status, "desired")
        .or_else(|| find(status, "expected"))
        .or_else(|| find(spec, ""))
        .or_else(|| find(status, ""))
        .or_else(|| find(status, "total"))
}

/// The two numbers of a field such as `ready: 2/3`.
fn ratio(field: &str, text: &str) -> Option<Tally> {
    let (have, want) = text.split_once('/')?;
    if !words::has_any(field, &["ready", "available", "replicas"]) {
        return None;
    }
    Some(Tally { have: have.trim().parse().ok()?, want: want.trim().parse().ok()?, shows_serving: true })
}

/// What `replicas` says, which counts the old and the unready too.
fn total_replicas(spec: &Value, status: &Value) -> Option<Signal<'static>> {
    let total = status["replicas"].as_i64()?;
    if let Some(updated) = status["updatedReplicas"].as_i64()
        && total > updated
    {
        let old = total.saturating_sub(updated);
        return Some(shortfall(Weight::Summary, format!("{old} old replicas are still running")));
    }
    let asked = spec["replicas"].as_i64()?;
    if total == 0 && asked == 0 {
        return Some(Signal::well(Weight::Detail));
    }
    let desired = status["desiredReplicas"].as_i64().unwrap_or(asked);
    (total < desired).then(|| shortfall(Weight::Detail, format!("replicas is {total} of {asked}")))
}

/// A status like a Deployment's leaves out counts that are zero, so with no ready count, none is ready.
fn no_replica_ready(status: &Value) -> Option<Signal<'static>> {
    let total = status["replicas"].as_i64()?;
    let counts_like_deployment = status["updatedReplicas"].is_i64();
    let counts_any_ready =
        ["readyReplicas", "availableReplicas", "updatedReadyReplicas"].iter().any(|field| status[field].is_i64());
    (total > 0 && counts_like_deployment && !counts_any_ready)
        .then(|| shortfall(Weight::Summary, format!("none of {total} replicas is ready")))
}

fn unavailable_replicas(status: &Value) -> Option<Signal<'static>> {
    let unavailable = status["unavailableReplicas"].as_i64()?;
    (unavailable > 0).then(|| shortfall(Weight::Summary, format!("{unavailable} replicas are unavailable")))
}
