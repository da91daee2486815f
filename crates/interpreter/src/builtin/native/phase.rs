//! The kinds whose status comes down to a phase.

use serde_json::{Value, json};
use vitals_core::StatusItem;

use super::whole_status;
use crate::builtin::{
    Builtin, conditions,
    draft::Draft,
    merge::{Members, status_of},
    read::{self, Fields},
    shape,
};

pub(super) const KINDS: &[Builtin] = &[
    Builtin::native("v1", "Pod")
        .with_reflect(whole_status)
        .with_health(|pod| Ok(pod_is_healthy(&pod["status"])))
        .with_aggregate(|template, items, _| Ok(aggregate_pod(template, items))),
    Builtin::native("v1", "PersistentVolume").with_reflect(whole_status).with_aggregate(|template, items, _| {
        Ok(only_phase(template, gravest(items, &["Failed", "Pending", "Available", "Bound", "Released"])))
    }),
    Builtin::native("v1", "PersistentVolumeClaim")
        .with_reflect(whole_status)
        .with_health(|claim| Ok(claim["status"]["phase"] == "Bound"))
        .with_aggregate(|template, items, _| Ok(only_phase(template, claim_phase(Members(items))))),
];

/// The first of the phases that some member is in. One that has no status yet is Pending.
fn gravest(items: &[StatusItem], phases: Fields) -> &'static str {
    let is_in =
        |status: &Value, phase: &str| if status.is_null() { phase == "Pending" } else { status["phase"] == phase };
    phases.iter().find(|phase| items.iter().any(|item| is_in(status_of(item), phase))).unwrap_or(&"")
}

fn claim_phase(members: Members<'_>) -> &str {
    let unbound = members.statuses().map(|status| read::text(&status["phase"])).filter(|phase| *phase != "Bound");
    // Of equal keys, the last is the greatest.
    unbound.max_by_key(|phase| *phase == "Lost").unwrap_or("Bound")
}

fn only_phase(template: &Value, phase: &str) -> Value {
    let mut draft = Draft::new(template, &[]);
    draft.set("phase", phase);
    draft.typed(&[])
}

fn pod_is_healthy(status: &Value) -> bool {
    status["phase"] == "Succeeded" || (status["phase"] == "Running" && conditions::holds(status, "Ready"))
}

fn aggregate_pod(template: &Value, items: &[StatusItem]) -> Value {
    if items.is_empty() {
        return template["status"].clone();
    }
    let phase = ("phase", gravest(items, &["Failed", "Pending", "Running", "Succeeded"]).into());
    let containers = ["containerStatuses", "initContainerStatuses"]
        .map(|field| (field, Members(items).listed(field).map(anonymous_container).collect()));
    let fields = containers.into_iter().chain([phase]).map(|(field, value)| (field.to_owned(), value));
    shape::typed(fields.collect(), &[]).into()
}

/// A container's readiness and state, with the other fields that the API requires left blank.
fn anonymous_container(container: &Value) -> Value {
    let typed = |(name, details): (&String, &Value)| {
        let required: Fields = if name == "terminated" { &["exitCode"] } else { &[] };
        (name.clone(), Value::from(shape::typed(details.as_object().cloned().unwrap_or_default(), required)))
    };
    let state: Value = read::entries(&container["state"]).map(typed).collect();
    json!({
        "ready": container["ready"] == true, "state": state,
        "name": "", "image": "", "imageID": "", "restartCount": 0, "lastState": {},
    })
}
