//! Whether as many are ready as are wanted.

use serde_json::Value;

use super::{
    signal::{Says, Signal, Weight},
    words,
};

/// The stages that are counted, as in `readyReplicas`, and whether reaching one means serving.
const STAGES: &[(&str, bool)] = &[("ready", true), ("available", true), ("updatedReady", true), ("updated", false)];
/// Counts that are named otherwise, each with the count that it must reach.
const IRREGULAR: &[(&str, &str, bool)] = &[
    ("numberReady", "desiredNumberScheduled", true),
    ("numberAvailable", "desiredNumberScheduled", true),
    ("updatedNumberScheduled", "desiredNumberScheduled", false),
    ("currentHealthy", "desiredHealthy", true),
];

pub(super) fn signals<'a>(spec: &Value, status: &'a Value, found: &mut Vec<Signal<'a>>) {
    for (field, value) in status.as_object().into_iter().flatten() {
        let counted = match value {
            Value::Number(have) => have.as_i64().zip(wanted(field, spec, status)),
            Value::String(text) => ratio(field, text).map(|(have, want)| (have, (want, true))),
            _ => None,
        };
        match counted {
            Some((have, (want, _))) if have < want => found.push(short(format!("{field} is {have} of {want}"))),
            Some((_, (_, true))) => found.push(Signal::new(Weight::Detail, Says::Well, "", "")),
            _ => {}
        }
    }
    let count = |field: &str| status[field].as_i64();
    match (count("replicas"), count("updatedReplicas"), spec["replicas"].as_i64()) {
        (Some(all), Some(updated), _) if all > updated => {
            found.push(short(format!("{} old replicas are still running", all.saturating_sub(updated))));
        }
        (Some(0), _, Some(0)) => found.push(Signal::new(Weight::Detail, Says::Well, "", "")),
        (Some(all), _, Some(want)) if all < count("desiredReplicas").unwrap_or(want) => {
            found.push(Signal { weight: Weight::Detail, ..short(format!("replicas is {all} of {want}")) });
        }
        _ => {}
    }
    // A status that counts as a Deployment's does leaves out each count that is zero.
    let counts_ready =
        ["readyReplicas", "availableReplicas", "updatedReadyReplicas"].map(count).iter().any(Option::is_some);
    if let Some(all) = count("replicas").filter(|all| *all > 0 && count("updatedReplicas").is_some() && !counts_ready) {
        found.push(short(format!("none of {all} replicas is ready")));
    }
    if let Some(unavailable) = count("unavailableReplicas").filter(|count| *count > 0) {
        found.push(short(format!("{unavailable} replicas are unavailable")));
    }
}

fn short(message: String) -> Signal<'static> {
    Signal::new(Weight::Summary, Says::NotYet, "ReplicasNotReady", message)
}

/// The number that this count should reach, and whether it then shows that the object serves.
fn wanted(field: &str, spec: &Value, status: &Value) -> Option<(i64, bool)> {
    if let Some((_, goal, serves)) = IRREGULAR.iter().find(|(name, ..)| *name == field) {
        return Some((status[goal].as_i64()?, *serves));
    }
    let (things, serves) = STAGES.iter().find_map(|(stage, serves)| Some((field.strip_prefix(stage)?, *serves)))?;
    // The controller's own target comes first, since it may be an autoscaler's.
    let places = [(status, "desired"), (status, "expected"), (spec, ""), (status, ""), (status, "total")];
    let want = places.into_iter().find_map(|(section, prefix)| {
        let is_named = |name: &str| name.strip_prefix(prefix).is_some_and(|rest| rest.eq_ignore_ascii_case(things));
        section.as_object()?.iter().find(|(name, _)| is_named(name))?.1.as_i64()
    });
    Some((want?, serves))
}

/// The two numbers of a field such as `ready: 2/3`.
fn ratio(field: &str, text: &str) -> Option<(i64, i64)> {
    let (have, want) = text.split_once('/')?;
    let numbers = have.trim().parse().ok().zip(want.trim().parse().ok())?;
    words::split(field).any(|word| words::is_any(word, &["ready", "available", "replicas"])).then_some(numbers)
}
