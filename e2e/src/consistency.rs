//! Whether the stored Works and bindings agree with each other.

use serde_json::Value;

use crate::{
    api::Api,
    document::{condition, entries, text},
    kinds::{BINDING, CLUSTER_BINDING, WORK},
    names::{binding_key, execution_namespace, identifier},
};

/// Checks that every Work's status describes its manifest, and that every binding's status is what its Works give.
#[track_caller]
pub(crate) fn check(control_plane: &Api) {
    let mut works = control_plane.list(WORK);
    works.sort_by_key(|work| work["metadata"]["namespace"].to_string());
    for work in &works {
        check_work(work);
    }
    for binding in [BINDING, CLUSTER_BINDING].into_iter().flat_map(|kind| control_plane.list(kind)) {
        let own: Vec<_> = works.iter().filter(|work| counts_towards(work, &binding)).collect();
        check_items(&binding, &own);
        check_conditions(&binding);
    }
}

fn counts_towards(work: &Value, binding: &Value) -> bool {
    let label = binding_key(binding, "permanent-id");
    work["metadata"]["labels"][&label] == binding["metadata"]["labels"][&label]
        && work["metadata"]["deletionTimestamp"].is_null()
}

#[track_caller]
fn check_work(work: &Value) {
    let manifests = entries(&work["spec"]["workload"]["manifests"]);
    for entry in entries(&work["status"]["manifestStatuses"]) {
        let described =
            manifests.iter().enumerate().any(|(at, manifest)| entry["identifier"] == identifier(manifest, at));
        assert!(described, "a status names no manifest of {work}");
        assert!(
            ["Healthy", "Unhealthy", "Unknown"].iter().any(|health| entry["health"] == *health),
            "no health in {work}"
        );
    }
}

#[track_caller]
fn check_items(binding: &Value, works: &[&Value]) {
    let name = &binding["metadata"]["name"];
    let items = entries(&binding["status"]["aggregatedStatus"]);
    assert_eq!(items.len(), works.len(), "binding {name} has one item for each Work");
    for (item, work) in items.iter().zip(works) {
        let cluster = text(&item["clusterName"]);
        assert_eq!(work["metadata"]["namespace"], execution_namespace(cluster), "binding {name} is in cluster order");
        let applied = condition(work, "Applied")["status"] == "True";
        let entry = if applied { &work["status"]["manifestStatuses"][0] } else { &Value::Null };
        assert_eq!(item["applied"] == true, applied, "applied, of {name} in {cluster}");
        assert_eq!(item["health"], entry["health"].as_str().unwrap_or("Unknown"), "health of {name} in {cluster}");
        assert_eq!(item["status"], entry["status"], "status of {name} in {cluster}");
    }
}

#[track_caller]
fn check_conditions(binding: &Value) {
    let name = &binding["metadata"]["name"];
    let items = entries(&binding["status"]["aggregatedStatus"]);
    assert_eq!(condition(binding, "Scheduled")["status"], "True", "binding {name} keeps the scheduler's condition");
    if condition(binding, "FullyApplied")["status"] == "True" {
        let applied = |cluster: &Value| {
            items.iter().any(|item| item["clusterName"] == cluster["name"] && item["applied"] == true)
        };
        assert!(entries(&binding["spec"]["clusters"]).iter().all(applied), "binding {name} is not fully applied");
    }
}
