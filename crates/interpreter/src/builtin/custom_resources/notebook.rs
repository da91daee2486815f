//! Kubeflow's Notebook, whose status is that of its one container.

use serde_json::{Value, json};
use vitals_core::{
    State, StatusItem,
    condition::{ConditionView, Conditions},
};

use crate::{
    Call,
    builtin::{
        conditions, container,
        draft::{self, Draft, first_max_by_key},
        judgement::Judgement,
        reflect,
        rules::Builtin,
        spelling,
    },
    convention::KUBEFLOW_STOPPED,
    status::read::{self, TimeOrder},
};

pub(in crate::builtin) const KINDS: &[Builtin] =
    &[NOTEBOOK, NOTEBOOK.also("kubeflow.org/v1beta1"), NOTEBOOK.also("kubeflow.org/v1alpha1")];

const NOTEBOOK: Builtin = Builtin::custom_resource("kubeflow.org/v1", "Notebook")
    .with_reflect(reflect)
    .with_health(|notebook| Ok(judge(notebook)))
    .with_aggregate(aggregate);

const CONTAINER_STATE: &str = "containerState";
const READY_REPLICAS: &str = "readyReplicas";

fn reflect(notebook: &Value) -> Result<Option<Value>, String> {
    reflect::chosen(notebook, |status| {
        let mut reflected = read::pick(status, &[READY_REPLICAS, CONTAINER_STATE, "conditions"]);
        reflected.entry(READY_REPLICAS).or_insert(0.into());
        reflected
    })
}

fn judge(notebook: &Value) -> Judgement {
    let status = &notebook["status"];
    let state = &status[CONTAINER_STATE];
    if notebook["metadata"]["annotations"][KUBEFLOW_STOPPED].is_string() {
        Judgement::new(State::Suspended, "Stopped", "it is stopped")
    } else if is_running(status) {
        judge_running(status)
    } else if !state["waiting"].is_null() {
        judge_waiting(&state["waiting"], read::text(&notebook["spec"]["template"]["spec"]["containers"][0]["image"]))
    } else if !state["terminated"].is_null() {
        judge_terminated(&state["terminated"])
    } else if let Some(scheduled) = Conditions::of(status).find("PodScheduled") {
        Judgement::quoting(State::Progressing, scheduled)
    } else {
        Judgement::unreported()
    }
}

fn judge_running(status: &Value) -> Judgement {
    if status[READY_REPLICAS] == 0 {
        Judgement::new(State::Progressing, "NotReady", "its container runs, and is not ready").passing()
    } else {
        Judgement::new(State::Healthy, "Running", "")
    }
}

fn judge_waiting(waiting: &Value, image: &str) -> Judgement {
    container::stuck(waiting, image).unwrap_or_else(|| {
        let is_starting = read::is_any(&waiting["reason"], &["ContainerCreating", "PodInitializing"]);
        // A waiting state has a reason and a message, as a condition does.
        Judgement::quoting(State::Progressing, ConditionView::new(waiting)).passing_if(is_starting)
    })
}

fn judge_terminated(terminated: &Value) -> Judgement {
    container::failure(terminated)
        .unwrap_or_else(|| Judgement::new(State::Healthy, read::text(&terminated["reason"]), "its container has ended"))
}

fn is_running(status: &Value) -> bool {
    !status[CONTAINER_STATE]["running"].is_null()
}

fn is_down(status: &Value) -> bool {
    let state = &status[CONTAINER_STATE];
    read::is_empty(state) || !state["waiting"].is_null() || !state["terminated"].is_null()
}

fn aggregate(template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value, String> {
    let mut status = match draft::trivial(template, items) {
        Some(status) => status,
        None => aggregate_several(Draft::new(template, items), call)?,
    };
    spelling::add_required(&mut status, &json!({"conditions": [], CONTAINER_STATE: {}, READY_REPLICAS: 0}));
    Ok(status)
}

fn aggregate_several(mut draft: Draft, call: &mut Call) -> Result<Value, String> {
    draft.sum(&[READY_REPLICAS])?;
    match draft.members.statuses().filter(|status| is_down(status)).last() {
        Some(down) => show_down(&mut draft, &down[CONTAINER_STATE], call),
        None => show_running(&mut draft, call),
    }
    Ok(draft.finish_like_lua())
}

/// Shows the container `state` of a member that is down.
fn show_down(draft: &mut Draft, state: &Value, call: &mut Call) {
    if read::is_empty(state) {
        // A pod that is not scheduled has no container state.
        draft.set(CONTAINER_STATE, json!({"waiting": {"reason": "Unschedulable"}}));
    } else {
        draft.set(CONTAINER_STATE, state.clone());
    }
    let clusters = draft.members.clusters_where(is_down).join(", ");
    let message = format!("Notebook executed failed in member clusters: {clusters}");
    draft.set("conditions", vec![conditions::announce("Failed", "NotebookFailed", &message, draft.stored, call)]);
}

/// Shows the container that started last.
fn show_running(draft: &mut Draft, call: &mut Call) {
    let running = draft.members.statuses().filter(|status| is_running(status));
    let starts = running.map(|status| &status[CONTAINER_STATE]["running"]["startedAt"]);
    if let Some(start) = first_max_by_key(starts, |start| TimeOrder::of(start)) {
        draft.set(CONTAINER_STATE, json!({"running": {"startedAt": start}}));
    }
    if draft.members.all(is_running) {
        let ready = conditions::announce("Ready", "Ready", "All notebooks are ready", draft.stored, call);
        draft.set("conditions", vec![ready]);
    }
}
