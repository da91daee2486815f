//! Kubernetes' kinds whose built-in aggregation is the right merge, and what their readers need on top of it.

use serde_json::Value;
use vitals_core::{State, StatusItem};

use super::{Merging, any_kind, conditions, generation::Generations, members::Members};
use crate::{
    Call,
    builtin::Builtin,
    convention::{self, generation::OBSERVED},
};

/// `None` if the kind has no aggregation.
pub(super) fn merge(name: &str, rules: &Builtin, merging: &Merging, call: &mut Call) -> Option<Value> {
    let aggregate = rules.aggregate?;
    let (template, members) = (merging.template, Members::of(merging, &call.outlook, false));
    // A phase is a state, which a cluster that the template leaves has no say in. Its pods and addresses still count.
    let has_phase = matches!(name, "Pod" | "PersistentVolume" | "PersistentVolumeClaim");
    let counts = |item: &&StatusItem| !(has_phase && call.outlook.leaving.contains(&item.cluster_name));
    let mut items: Vec<_> = merging.items.iter().filter(counts).cloned().collect();
    items.sort_by(|a, b| a.cluster_name.cmp(&b.cluster_name));
    let mut status = match aggregate(template, &items, call) {
        Ok(status @ Value::Object(_)) => status,
        Ok(_) => Value::Object(serde_json::Map::new()),
        Err(error) => {
            call.warnings.push(format!("the status stays as it is: {error}"));
            template["status"].as_object().cloned().unwrap_or_default().into()
        }
    };
    let generations = Generations::of(template, &members);
    let worst = members.worst().map_or(&Value::Null, |worst| worst.status);
    let unsound = (!members.is_sound()).then(|| members.reconciling());
    match name {
        "Job" => {
            let mut listed = status["conditions"].as_array().cloned().unwrap_or_default();
            if listed.is_empty() && members.state == State::Suspended {
                listed.push(members.condition("Suspended", "True", "JobSuspended"));
                set_conditions(&mut status, listed);
            }
        }
        // Readers compare the two times, so both must be one copy's.
        "CronJob" => {
            let fields = status.as_object_mut()?;
            fields.retain(|field, _| field == "active" && members.state != State::Degraded);
            let times = ["lastScheduleTime", "lastSuccessfulTime"].into_iter().filter(|time| worst[time].is_string());
            fields.extend(times.map(|time| (time.to_owned(), worst[time].clone())));
        }
        "Service" => set_conditions(&mut status, unsound),
        "HorizontalPodAutoscaler" => {
            // The API server writes this one even when it is zero.
            status.as_object_mut()?.entry("desiredReplicas").or_insert(0.into());
            let able = affirm(&members, "AbleToScale", "True", "ReadyForNewScale");
            set_conditions(&mut status, [able].into_iter().chain(unsound));
        }
        "PodDisruptionBudget" => {
            let everywhere = members.all.iter().all(|member| member.status["disruptionsAllowed"].as_i64() > Some(0));
            let (holds, reason) = if everywhere { ("True", "SufficientPods") } else { ("False", "InsufficientPods") };
            set_conditions(
                &mut status,
                [affirm(&members, "DisruptionAllowed", holds, reason)].into_iter().chain(unsound),
            );
            if let Some(generations) = generations.filter(|generations| generations.observed > 0) {
                status[OBSERVED] = generations.observed.into();
            }
        }
        "Pod" => {
            set_conditions(&mut status, worst["conditions"].as_array().cloned().unwrap_or_default());
            conditions::merge(&mut status, &members);
            // Few API servers store the generations of a pod's conditions.
            for condition in status.get_mut("conditions").and_then(Value::as_array_mut).into_iter().flatten() {
                condition.as_object_mut().map(|fields| fields.remove(OBSERVED));
            }
        }
        _ => {}
    }
    if has_phase && !members.is_sound() {
        let shown = convention::shown(&Value::Null, &status).state;
        any_kind::restrain(&mut status, &members, shown, false, call);
    }
    let has_none = convention::is_blank(&status) && worst.is_null() && template["status"].is_null();
    Some(if has_none { Value::Null } else { status })
}

/// The condition as given while the template is sound, and denied while it is not.
fn affirm(members: &Members, name: &str, holds: &str, reason: &str) -> Value {
    if members.is_sound() {
        members.condition(name, holds, reason)
    } else {
        members.condition(name, members.denial(), members.state.name())
    }
}

fn set_conditions(status: &mut Value, conditions: impl IntoIterator<Item = Value>) {
    let Some(fields) = status.as_object_mut() else { return };
    let conditions: Vec<_> = conditions.into_iter().collect();
    if conditions.is_empty() {
        fields.remove("conditions");
    } else {
        fields.insert("conditions".to_owned(), conditions.into());
    }
}
