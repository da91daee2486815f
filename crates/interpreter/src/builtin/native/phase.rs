//! The kinds whose status comes down to a phase.

use serde_json::{Value, json};
use vitals_core::{State, StatusItem};

use super::whole_status;
use crate::builtin::{
    Builtin, conditions, container,
    container_statuses::{self, Entry},
    draft::Draft,
    ending,
    judgement::Judgement,
    merge::status_of,
    read::{self, Fields},
    shape,
};

pub(super) const KINDS: &[Builtin] = &[
    Builtin::native("v1", "Pod")
        .with_reflect(whole_status)
        .with_health(|pod| Ok(judge_pod(&pod["status"])))
        .with_aggregate(|template, items, call| {
            let has_ended = |status: &Value| read::is_any(&status["phase"], &["Succeeded", "Failed"]);
            Ok(aggregate_pod(template, &ending::evidence(items, &call.placement_state, has_ended)))
        }),
    Builtin::native("v1", "PersistentVolume")
        .with_reflect(whole_status)
        .with_own_health(|volume| Ok(judge_storage(&volume["status"]).passing(true)))
        .with_aggregate(|template, items, _| {
            Ok(only_phase(template, gravest(items, &["Failed", PENDING, "Available", "Bound", "Released"])))
        }),
    Builtin::native("v1", "PersistentVolumeClaim")
        .with_reflect(whole_status)
        .with_health(|claim| Ok(judge_storage(&claim["status"])))
        .with_aggregate(|template, items, _| Ok(only_phase(template, gravest(items, &["Lost", PENDING, "Bound"])))),
];

const PENDING: &str = "Pending";

/// The first of the phases that some member is in. One that is in none of them, or has no status, is Pending.
fn gravest(items: &[StatusItem], phases: Fields) -> &'static str {
    let is_in = |own: &Value, phase: &str| own == phase || (phase == PENDING && !read::is_any(own, phases));
    phases.iter().find(|phase| items.iter().any(|item| is_in(&status_of(item)["phase"], phase))).unwrap_or(&PENDING)
}

fn judge_storage(status: &Value) -> Judgement {
    let phase = status["phase"].as_str().unwrap_or(PENDING);
    let state = match phase {
        "Bound" | "Available" | "Released" => State::Healthy,
        "Lost" | "Failed" => State::Degraded,
        _ => State::Progressing,
    };
    Judgement::new(state, phase, status["message"].as_str().unwrap_or(&format!("it is {phase}")))
}

fn only_phase(template: &Value, phase: &str) -> Value {
    let mut draft = Draft::new(template, &[]);
    draft.set("phase", phase);
    // The API server keeps this time on a volume, and moves it with the phase.
    draft.copy(Some(draft.stored), &["lastPhaseTransitionTime"]);
    draft.typed(&[])
}

fn judge_pod(status: &Value) -> Judgement {
    let phase = status["phase"].as_str().unwrap_or(PENDING);
    let in_phase =
        |state| Judgement::new(state, status["reason"].as_str().unwrap_or(phase), read::text(&status["message"]));
    let mut containers =
        ["initContainerStatuses", "containerStatuses"].iter().flat_map(|field| read::list(&status[field]));
    match phase {
        "Succeeded" => in_phase(State::Healthy),
        "Running" if conditions::holds(status, "Ready") => in_phase(State::Healthy),
        "Unknown" => in_phase(State::Unknown),
        "Failed" => match containers.find_map(|it| container::failure(&it["state"]["terminated"])) {
            Some(failure) if status["reason"].is_null() => failure,
            _ => in_phase(State::Degraded),
        },
        _ => containers
            .find_map(|it| {
                container::stuck(&it["state"]["waiting"], read::text(&it["image"])).or_else(|| container::crash(it))
            })
            .unwrap_or_else(|| {
                let steps = ["PodScheduled", "Initialized", "Ready"].map(|kind| conditions::get(status, kind));
                let awaited = steps.into_iter().find(|step| step["status"] == "False");
                awaited
                    .map_or_else(|| in_phase(State::Progressing), |step| Judgement::quoting(State::Progressing, step))
            }),
    }
}

fn aggregate_pod(template: &Value, items: &[StatusItem]) -> Value {
    if items.is_empty() {
        return template["status"].clone();
    }
    // The API server sets the class, and does not let it change.
    let mut status = read::pick(&template["status"], &["qosClass"]);
    status.insert("phase".to_owned(), gravest(items, &["Failed", "Pending", "Running", "Succeeded"]).into());
    container_statuses::add(&status.into(), template, |list| {
        let mut entries = Vec::new();
        for item in items {
            for container in read::list(&status_of(item)[list]) {
                entries.push(Entry::new(&item.cluster_name, container, anonymous_container(container)));
            }
        }
        entries
    })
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
