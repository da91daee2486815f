//! A Pod: the gravest phase, with the containers of one copy that is in it.

use serde_json::{Map, Value};

use super::{
    any_kind, conditions,
    members::{Member, Members},
};
use crate::{
    Call,
    builtin::container_statuses::{self, Entry},
    convention::generation::OBSERVED,
};

/// What `kubectl get` and other readers show of a Pod, besides its phase, conditions and containers.
const POD_FIELDS: &[&str] = &["reason", "message", "startTime", "podIP", "podIPs"];
/// The fields of a container's status that every API server stores, and does not check against the spec.
const CONTAINER_FIELDS: &[&str] =
    &["name", "state", "lastState", "ready", "started", "restartCount", "image", "imageID", "containerID"];

/// The template's status, given that of the built-in aggregation.
pub(super) fn merge(aggregated: &Value, members: &Members, template: &Value, call: &Call) -> Value {
    let mut status = only(aggregated, &["phase", "qosClass"]);
    let source = members.in_phase(&status["phase"]);

    let worst_conditions = members.worst().and_then(|worst| worst.status["conditions"].as_array());
    conditions::set(&mut status, worst_conditions.cloned().unwrap_or_default());
    conditions::merge(&mut status, members);
    // Few API servers store the generations of a pod's conditions.
    let listed = status.get_mut("conditions").and_then(Value::as_array_mut).into_iter().flatten();
    for condition in listed.filter_map(Value::as_object_mut) {
        condition.remove(OBSERVED);
    }
    any_kind::restrain_phase(&mut status, members, call);

    let Some(source) = source else { return status };
    if let Some(fields) = status.as_object_mut() {
        fields.extend(source.fields(POD_FIELDS));
    }
    container_statuses::add(&status, template, |list| containers(source, list))
}

fn containers(member: &Member, list: &str) -> Vec<Entry> {
    let entry = |container: &Value| {
        let mut shown = only(container, CONTAINER_FIELDS);
        // A termination message is the container's own output, which can hold secrets.
        for state in ["/state/terminated", "/lastState/terminated"] {
            if let Some(terminated) = shown.pointer_mut(state).and_then(Value::as_object_mut) {
                terminated.remove("message");
            }
        }
        Entry::new(member.cluster, container, shown)
    };
    member.status[list].as_array().into_iter().flatten().map(entry).collect()
}

/// An object with only these of a value's fields.
fn only(value: &Value, fields: &[&str]) -> Value {
    let mut kept: Map<_, _> = value.as_object().cloned().unwrap_or_default();
    kept.retain(|field, _| fields.contains(&field.as_str()));
    kept.into()
}
