//! A Pod: the gravest phase, with the containers of one copy that is in that phase.

use serde_json::Value;
use vitals_core::{PlacementState, condition};

use super::{
    conditions,
    copies::{Copies, MemberCopy},
    restraint,
};
use crate::{
    builtin::container_statuses::{self, ListedContainer},
    generation::OBSERVED,
    status::read,
};

/// What `kubectl get` and other readers show of a Pod, besides its phase, conditions and containers.
const POD_FIELDS: &[&str] = &["reason", "message", "startTime", "podIP", "podIPs"];
/// The fields of a container's status that every API server stores, and does not check against the spec.
const CONTAINER_FIELDS: &[&str] =
    &["name", "state", "lastState", "ready", "started", "restartCount", "image", "imageID", "containerID"];

/// The template's status, given that of the built-in aggregation.
pub(super) fn merge(aggregated: &Value, copies: &Copies, template: &Value, placement_state: &PlacementState) -> Value {
    let mut status = Value::from(read::pick(aggregated, &["phase", "qosClass"]));
    add_conditions(&mut status, copies);
    restraint::restrain_native_phase(&mut status, copies, placement_state);

    let Some(source) = copies.worst_in_phase(&aggregated["phase"]) else { return status };
    source.copy_fields(POD_FIELDS, &mut status);
    container_statuses::add(&status, template, |list| containers(source, list))
}

fn add_conditions(status: &mut Value, copies: &Copies) {
    let Some(worst) = copies.worst() else { return };
    condition::replace_all(status, read::list(&worst.status["conditions"]).to_vec());
    conditions::merge(status, copies);
    // Few API servers store the generations of a pod's conditions.
    for fields in condition::list_mut(status).into_iter().flatten().filter_map(Value::as_object_mut) {
        fields.remove(OBSERVED);
    }
}

/// The containers in one of a copy's lists, such as `containerStatuses`.
fn containers(copy: &MemberCopy, list: &str) -> Vec<ListedContainer> {
    let listed = |container: &Value| ListedContainer::new(copy.cluster, container, safe_to_show(container));
    read::list(&copy.status[list]).iter().map(listed).collect()
}

fn safe_to_show(container: &Value) -> Value {
    let mut fields = container.as_object().cloned().unwrap_or_default();
    fields.retain(|field, _| CONTAINER_FIELDS.contains(&field.as_str()));
    let mut shown = Value::from(fields);
    // A termination message is the container's own output, which can hold secrets.
    for state in ["/state/terminated", "/lastState/terminated"] {
        if let Some(terminated) = shown.pointer_mut(state).and_then(Value::as_object_mut) {
            terminated.remove("message");
        }
    }
    shown
}
