//! Kubernetes' kinds whose built-in aggregation is the start of their merge, and what their readers need on top of it.

use serde_json::{Map, Value, json};
use vitals_core::{State, StatusItem};

use super::{Merging, conditions, members::Members, pod, scaling, storage};
use crate::{Call, builtin::Aggregate, convention};

/// An error is that of the aggregation.
pub(super) fn merge(name: &str, aggregate: Aggregate, merging: &Merging, call: &mut Call) -> Result<Value, String> {
    let template = merging.template;
    let members = Members::of(merging, &call.placement_state, false);
    // A phase is a state, which a cluster that the template leaves has no say in. Its pods and addresses still count.
    let has_phase = matches!(name, "Pod" | "PersistentVolume" | "PersistentVolumeClaim");
    let counts = |item: &&StatusItem| !(has_phase && call.placement_state.leaving.contains(&item.cluster_name));
    let mut items: Vec<_> = merging.items.iter().filter(counts).cloned().collect();
    items.sort_by(|a, b| a.cluster_name.cmp(&b.cluster_name));
    let mut status = aggregate(template, &items, call)?;
    if !status.is_object() {
        status = Map::new().into();
    }
    match name {
        "Job" => suspend_job(&mut status, &members),
        "CronJob" => time_cron_job(&mut status, &members),
        "Ingress" => withhold_first_addresses(&mut status, &members, template),
        "Service" => {
            withhold_first_addresses(&mut status, &members, template);
            conditions::set(&mut status, members.reconciling());
        }
        "HorizontalPodAutoscaler" => scaling::complete_autoscaler(&mut status, &members),
        "PodDisruptionBudget" => scaling::complete_budget(&mut status, &members, template),
        "Pod" => status = pod::merge(&status, &members, template, call),
        "PersistentVolume" => storage::complete_volume(&mut status, &members, call),
        "PersistentVolumeClaim" => storage::complete_claim(&mut status, &members, call),
        _ => {}
    }
    let none_reported = members.worst().is_none_or(|worst| worst.status.is_null());
    let has_none = convention::is_blank(&status) && none_reported && template["status"].is_null();
    Ok(if has_none { Value::Null } else { status })
}

fn suspend_job(status: &mut Value, members: &Members) {
    if status["conditions"].as_array().is_none_or(Vec::is_empty) && members.state == State::Suspended {
        conditions::set(status, [members.condition("Suspended", "True", "JobSuspended")]);
    }
}

/// Readers compare the two times, so both must be one copy's.
fn time_cron_job(status: &mut Value, members: &Members) {
    let Some(fields) = status.as_object_mut() else { return };
    fields.retain(|field, _| field == "active" && members.state != State::Degraded);
    if let Some(worst) = members.worst() {
        fields.extend(worst.fields(&["lastScheduleTime", "lastSuccessfulTime"]));
    }
}

/// Readers take any address for ready, so the first ones wait for every cluster. Later, none is taken away for another
/// cluster's trouble: DNS records are made from them.
fn withhold_first_addresses(status: &mut Value, members: &Members, template: &Value) {
    let has_address = |status: &Value| !status["loadBalancer"]["ingress"][0].is_null();
    if !members.is_sound() && has_address(status) && !has_address(&template["status"]) {
        status["loadBalancer"] = json!({});
    }
}
