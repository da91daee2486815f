//! Kubernetes' kinds whose merge is their built-in aggregation, with what their readers need on top of it.

use serde_json::{Value, json};
use vitals_core::{
    Kind, PlacementState, State, StatusItem,
    condition::{self, Conditions},
};

use super::{
    copies::{Copies, ExpectStatus},
    input::Merging,
    pod, scaling, storage,
};
use crate::{
    Call,
    builtin::Aggregate,
    status::{members::is_staying, read},
};

/// The template's new status; null for none. Only the aggregation can fail.
pub(super) fn merge(kind: &Kind, aggregate: Aggregate, merging: &Merging, call: &mut Call) -> Result<Value, String> {
    let template = merging.template;
    let items = items_to_aggregate(kind, merging, &call.placement_state);
    let mut status = aggregate(template, &items, call)?;
    if !status.is_object() {
        status = json!({});
    }

    let placement_state = &call.placement_state;
    let copies = Copies::of(merging, placement_state, ExpectStatus::IfAnyCopyHasOne);
    match kind.name() {
        "Job" => complete_job(&mut status, &copies),
        "CronJob" => complete_cron_job(&mut status, &copies),
        "Ingress" => withhold_first_addresses(&mut status, &copies, merging.stored()),
        "Service" => {
            withhold_first_addresses(&mut status, &copies, merging.stored());
            condition::replace_all(&mut status, Vec::from_iter(copies.reconciling()));
        }
        "HorizontalPodAutoscaler" => scaling::complete_autoscaler(&mut status, &copies),
        "PodDisruptionBudget" => scaling::complete_budget(&mut status, &copies, template),
        "Pod" => status = pod::merge(&status, &copies, template, placement_state),
        "PersistentVolume" => storage::complete_volume(&mut status, &copies, placement_state),
        "PersistentVolumeClaim" => storage::complete_claim(&mut status, &copies, placement_state),
        _ => {}
    }

    let worst_has_no_status = copies.worst().is_none_or(|worst| worst.status.is_null());
    let has_nothing_to_say = read::has_no_fields(&status) && worst_has_no_status && merging.stored().is_null();
    Ok(if has_nothing_to_say { Value::Null } else { status })
}

/// The items, sorted by cluster. A cluster that the template leaves has no say in a phase, but its pods and addresses
/// still count.
fn items_to_aggregate(kind: &Kind, merging: &Merging, placement_state: &PlacementState) -> Vec<StatusItem> {
    let mut items = merging.items.to_vec();
    if matches!(kind.name(), "Pod" | "PersistentVolume" | "PersistentVolumeClaim") {
        items.retain(|item| is_staying(item, placement_state));
    }
    items.sort_by(|one, other| one.cluster_name.cmp(&other.cluster_name));
    items
}

/// Says that a Job is suspended, unless it has ended.
fn complete_job(status: &mut Value, copies: &Copies) {
    let has_conditions = Conditions::of(status).listed().next().is_some();
    if copies.state == State::Suspended && !has_conditions {
        condition::replace_all(status, vec![copies.condition("Suspended", "True", "JobSuspended")]);
    }
}

/// Readers compare the two times of a `CronJob`, so both must be one copy's. An active Job would hide a failed run.
fn complete_cron_job(status: &mut Value, copies: &Copies) {
    if let Some(fields) = status.as_object_mut() {
        fields.retain(|field, _| field == "active" && copies.state != State::Degraded);
    }
    if let Some(worst) = copies.worst() {
        worst.copy_fields(&["lastScheduleTime", "lastSuccessfulTime"], status);
    }
}

/// Readers take any address for ready, so the first ones wait for every cluster. Later, none is taken away for another
/// cluster's trouble: DNS records are made from them.
fn withhold_first_addresses(status: &mut Value, copies: &Copies, stored: &Value) {
    let has_address =
        |status: &Value| read::load_balancer_entries(status).first().is_some_and(|entry| !entry.is_null());
    if !copies.are_sound() && has_address(status) && !has_address(stored) {
        status["loadBalancer"] = json!({});
    }
}
