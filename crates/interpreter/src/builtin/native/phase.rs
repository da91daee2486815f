//! The kinds whose status comes down to a phase: pods, volumes and claims.

use serde_json::{Map, Value, json};
use vitals_core::{State, StatusItem, condition::Conditions};

use crate::{
    Call,
    builtin::{
        container,
        container_statuses::{self, ListedContainer},
        draft::Draft,
        ending,
        judgement::Judgement,
        reflect,
        rules::Builtin,
        spelling,
    },
    status::{
        members::status_of,
        read::{self, Fields},
    },
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[
    Builtin::native("v1", "Pod")
        .with_reflect(reflect::whole_status)
        .with_health(|pod| Ok(judge_pod(&pod["status"])))
        .with_aggregate(|template, items, call| Ok(aggregate_pod(template, items, call))),
    Builtin::native("v1", "PersistentVolume")
        .with_reflect(reflect::whole_status)
        .with_own_health(|volume| Ok(judge_storage(&volume["status"]).passing()))
        .with_aggregate(|template, items, _| Ok(aggregate_storage(template, items, VOLUME_PHASES))),
    Builtin::native("v1", "PersistentVolumeClaim")
        .with_reflect(reflect::whole_status)
        .with_health(|claim| Ok(judge_storage(&claim["status"])))
        .with_aggregate(|template, items, _| Ok(aggregate_storage(template, items, CLAIM_PHASES))),
];

const PENDING: &str = "Pending";

// Each kind's phases, gravest first.
const POD_PHASES: Fields = &["Failed", PENDING, "Running", "Succeeded"];
const VOLUME_PHASES: Fields = &["Failed", PENDING, "Available", "Bound", "Released"];
const CLAIM_PHASES: Fields = &["Lost", PENDING, "Bound"];

/// The first of the phases that some member is in. A member that is in none of them, or has no status, is Pending.
fn gravest_phase(items: &[StatusItem], phases: Fields) -> &'static str {
    let is_in = |item: &StatusItem, phase: &str| {
        let own = &status_of(item)["phase"];
        if read::is_any(own, phases) { own == phase } else { phase == PENDING }
    };
    phases.iter().find(|phase| items.iter().any(|item| is_in(item, phase))).unwrap_or(&PENDING)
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

fn aggregate_storage(template: &Value, items: &[StatusItem], phases: Fields) -> Value {
    let mut draft = Draft::new(template, items);
    draft.set("phase", gravest_phase(items, phases));
    // The API server keeps this time on a volume, and moves it with the phase.
    draft.copy_from(draft.stored, &["lastPhaseTransitionTime"]);
    draft.finish_like_go(&[])
}

fn judge_pod(status: &Value) -> Judgement {
    match read::text(&status["phase"]) {
        "Succeeded" => by_phase(State::Healthy, status),
        "Running" if Conditions::of(status).is_true("Ready") => by_phase(State::Healthy, status),
        "Unknown" => by_phase(State::Unknown, status),
        "Failed" => judge_failed_pod(status),
        _ => judge_unready_pod(status),
    }
}

/// A judgement in the words of the pod's status, or else of its phase.
fn by_phase(state: State, status: &Value) -> Judgement {
    let reason = status["reason"].as_str().or(status["phase"].as_str()).unwrap_or(PENDING);
    Judgement::new(state, reason, read::text(&status["message"]))
}

/// The pod's own reason, such as `Evicted`, goes before a container's.
fn judge_failed_pod(status: &Value) -> Judgement {
    if status["reason"].is_null()
        && let Some(failure) = containers(status).find_map(|found| container::failure(&found["state"]["terminated"]))
    {
        return failure;
    }
    by_phase(State::Degraded, status)
}

fn judge_unready_pod(status: &Value) -> Judgement {
    for found in containers(status) {
        let stuck = container::stuck(&found["state"]["waiting"], read::text(&found["image"]));
        if let Some(trouble) = stuck.or_else(|| container::crashed_again(found)) {
            return trouble;
        }
    }
    let steps = ["PodScheduled", "Initialized", "Ready"].map(|r#type| Conditions::of(status).find(r#type));
    match steps.into_iter().flatten().find(|step| step.is_false()) {
        Some(awaited) => Judgement::quoting(State::Progressing, awaited),
        None => by_phase(State::Progressing, status),
    }
}

fn containers(status: &Value) -> impl Iterator<Item = &Value> {
    read::list(&status["initContainerStatuses"]).iter().chain(read::list(&status["containerStatuses"]))
}

fn aggregate_pod(template: &Value, items: &[StatusItem], call: &Call) -> Value {
    let has_ended = |status: &Value| read::is_any(&status["phase"], &["Succeeded", "Failed"]);
    let items = ending::deciding_items(items, &call.placement_state, has_ended);
    if items.is_empty() {
        return template["status"].clone();
    }
    // The API server sets the class, and does not let it change.
    let mut status = read::pick(&template["status"], &["qosClass"]);
    status.insert("phase".to_owned(), gravest_phase(&items, POD_PHASES).into());
    container_statuses::add(&status.into(), template, |list| containers_of_all(&items, list))
}

/// The containers in one list, such as `containerStatuses`, of every member.
fn containers_of_all(items: &[StatusItem], list: &str) -> Vec<ListedContainer> {
    let mut listed = Vec::new();
    for item in items {
        for container in read::list(&status_of(item)[list]) {
            listed.push(ListedContainer::new(&item.cluster_name, container, anonymous_container(container)));
        }
    }
    listed
}

/// A container's readiness and state, with the other fields that the API requires left blank.
fn anonymous_container(container: &Value) -> Value {
    let mut state = Map::new();
    for (name, details) in read::entries(&container["state"]) {
        let required: Fields = if name == "terminated" { &["exitCode"] } else { &[] };
        let details = spelling::like_go(details.as_object().cloned().unwrap_or_default(), required);
        state.insert(name.clone(), details.into());
    }
    json!({
        "ready": container["ready"] == true, "state": state,
        "name": "", "image": "", "imageID": "", "restartCount": 0, "lastState": {},
    })
}
