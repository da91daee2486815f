//! Whether the stored statuses are the right ones, so that a run cannot be fast by being wrong.

use serde_json::{Value, json};

use super::stage::Stage;
use crate::generator::{Content, Key, REPLICAS, Role, State, Workload, cluster_name};

const SAMPLE: usize = 1000;

/// Every object must have been written since its kind's last edit. The statuses must be right in a sample, and
/// wherever a member object was changed.
pub(super) fn all(stage: &Stage) -> Result<(), String> {
    let plan = stage.plan();
    for table in stage.api.generator.tables(None) {
        let behind = |key: &Key, state: &State| {
            let Key::Generated { number, .. } = *key else { return false };
            let Workload { family, family_index, .. } = plan.workload(number);
            let aggregated = family.scripted || plan.policy && family.has_status();
            (aggregated || table.resource.role != Role::Template) && state.written < Some(stage.edits[family_index].at)
        };
        let count = table.count(behind);
        if count > 0 {
            return Err(format!("{count} {} have not been written", table.resource.plural));
        }
    }
    let mut numbers = fastrand::Rng::with_seed(1).choose_multiple(0..plan.bindings(), SAMPLE);
    numbers.extend(&stage.changed);
    numbers.into_iter().try_for_each(|number| workload(stage, number))
}

pub(super) fn workload(stage: &Stage, number: usize) -> Result<(), String> {
    let workload = stage.plan().workload(number);
    let mut checked = match workload.family.content {
        Content::Deployment => check_deployment(stage, &workload),
        _ => check_other_kind(stage, &workload),
    };
    if stage.plan().policy {
        checked = checked.and_then(|()| check_states(stage, &workload));
    }
    checked.map_err(|problem| format!("{} {}: {problem}", workload.family.kind, workload.name()))
}

fn check_other_kind(stage: &Stage, workload: &Workload<'_>) -> Result<(), String> {
    let family = workload.family;
    let edit = stage.edits[workload.family_index];
    let policy = stage.plan().policy;
    let mut items = Vec::new();
    let mut sum = 0;
    let mut all_well = true;
    for cluster in workload.clusters() {
        let member = stage.status(Role::Member, workload, cluster);
        let work = stage.status(Role::Work, workload, cluster);
        let ready = member["ready"].as_u64().unwrap_or(1);
        let well = if family.scripted { edit.health(ready) } else { ready > 0 };
        // Without `failover`, a policy leaves Karmada's health as it is for a kind with no rule.
        let health = if well || !family.scripted { "Healthy" } else { "Unhealthy" };
        expect("a Work's status", &work["manifestStatuses"], json!([{"health": health, "status": member}]))?;
        if policy {
            verdict("a Work", &work, "Healthy", well)?;
        }
        items.push(json!({"clusterName": cluster_name(cluster), "applied": true, "health": health, "status": member}));
        sum += ready;
        all_well &= well;
    }

    let binding = stage.status(Role::Binding, workload, 0);
    let template = stage.status(Role::Template, workload, 0);
    expect("the binding's status", &binding["aggregatedStatus"], items.into())?;
    verdict("the binding", &binding, "FullyApplied", true)?;
    if policy {
        verdict("the binding", &binding, "Healthy", all_well)?;
    }
    if family.scripted {
        expect("the template's status", &template, json!({"ready": sum, "revision": edit.revision}))
    } else if policy && family.has_status() {
        expect("the template's status", &template, json!({"observedGeneration": 1}))?;
        verdict("the template", &template, "Ready", all_well)
    } else {
        expect("the template's status", &template, Value::Null)
    }
}

/// Each copy must have all its pods available, or have had none for long enough to be Degraded.
fn check_deployment(stage: &Stage, workload: &Workload<'_>) -> Result<(), String> {
    let mut items = Vec::new();
    let mut all_well = true;
    for cluster in workload.clusters() {
        let member = stage.status(Role::Member, workload, cluster);
        let work = stage.status(Role::Work, workload, cluster);
        let well = member["availableReplicas"] == REPLICAS;
        let health = if well { "Healthy" } else { "Unhealthy" };
        let counts = json!({"replicas": REPLICAS, "availableReplicas": member["availableReplicas"]});
        expect("a Work's status", &work["manifestStatuses"], json!([{"health": health, "status": counts}]))?;
        verdict("a Work", &work, "Healthy", well)?;
        items.push(json!({"clusterName": cluster_name(cluster), "health": health, "status": counts}));
        all_well &= well;
    }

    let binding = stage.status(Role::Binding, workload, 0);
    expect("the binding's status", &binding["aggregatedStatus"], items.into())?;
    verdict("the binding", &binding, "Healthy", all_well)?;
    let template = stage.status(Role::Template, workload, 0);
    let counts = json!({"observedGeneration": 1, "availableReplicas": all_well.then_some(REPLICAS)});
    expect("the template's status", &template, counts)?;
    verdict("the template", &template, "Available", all_well)
}

/// A copy that is not Healthy must have a condition for its state and one for serving, on its Work and on the
/// binding. There must be no others, such as one that an earlier state left behind.
fn check_states(stage: &Stage, workload: &Workload<'_>) -> Result<(), String> {
    let mut on_binding = Vec::new();
    for cluster in workload.clusters() {
        let work = stage.status(Role::Work, workload, cluster);
        let on_work = match condition(&work, "Healthy")["reason"].as_str().unwrap_or_default() {
            "Healthy" => Vec::new(),
            reason => vec![format!("vitals.dev/{reason}"), "vitals.dev/Serving".to_owned()],
        };
        on_binding.extend(on_work.iter().map(|name| format!("{}.{name}", cluster_name(cluster))));
        expect_states("a Work", &work, on_work)?;
    }
    expect_states("the binding", &stage.status(Role::Binding, workload, 0), on_binding)
}

fn conditions(status: &Value) -> impl Iterator<Item = &Value> {
    status["conditions"].as_array().into_iter().flatten()
}

/// A status's condition of this type, or null.
pub(super) fn condition<'a>(status: &'a Value, name: &str) -> &'a Value {
    conditions(status).find(|found| found["type"] == name).unwrap_or(&Value::Null)
}

/// The conditions of Vitals' that are no part of a verdict.
const NOT_STATES: [&str; 4] =
    ["vitals.dev/History", "vitals.dev/Running", "vitals.dev/Revisions", "vitals.dev/Application"];

fn expect_states(what: &str, status: &Value, mut wanted: Vec<String>) -> Result<(), String> {
    let types = conditions(status).filter_map(|condition| condition["type"].as_str());
    let mut found: Vec<_> = types.filter(|name| name.contains("vitals.dev/") && !NOT_STATES.contains(name)).collect();
    found.sort_unstable();
    wanted.sort_unstable();
    if found == wanted {
        Ok(())
    } else {
        Err(format!("{what} has the conditions {found:?}, and should have {wanted:?}"))
    }
}

fn verdict(what: &str, status: &Value, name: &str, well: bool) -> Result<(), String> {
    let what = format!("the condition {name} of {what}");
    expect(&what, condition(status, name), json!({"status": if well { "True" } else { "False" }}))
}

#[expect(clippy::needless_pass_by_value, reason = "every caller builds the value in place")]
fn expect(what: &str, found: &Value, wanted: Value) -> Result<(), String> {
    if holds(found, &wanted) { Ok(()) } else { Err(format!("{what} is {found}, and should hold {wanted}")) }
}

/// Whether `found` is `wanted`, but for further fields.
fn holds(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(key, field)| holds(&found[key], field)),
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(found, wanted)| holds(found, wanted))
        }
        _ => found == wanted,
    }
}
