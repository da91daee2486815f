//! The starting points that many tests share.

use std::time::Duration;

use serde_json::{Value, json};
use vitals_e2e::*;

pub(crate) const HEALTHY: &str = "Healthy";
pub(crate) const UNHEALTHY: &str = "Unhealthy";
pub(crate) const UNKNOWN: &str = "Unknown";

pub(crate) const DEPLOYMENT: Kind = Kind::new("apps/v1", "Deployment");

/// A health script's body.
pub(crate) const IS_READY: &str = "return object.status.ready > 0";
/// Long enough to show that something does not happen.
pub(crate) const A_WHILE: Duration = Duration::from_secs(2);

/// A member's status, or a template's.
pub(crate) fn ready(count: i64) -> Value {
    json!({"ready": count})
}

/// A customization for a kind, named after it.
pub(crate) fn scripts(kind: Kind) -> Customization {
    Customization::new(&format!("{}s", kind.name.to_lowercase()), kind)
}

/// An object named `web` whose members have 2 and 3 ready.
pub(crate) fn web(fleet: &Fleet, kind: Kind) -> Workload {
    fleet.propagate(&kind.named("web"), [ready(2), ready(3)])
}

/// [`web`] with scripts that judge and sum `ready`, once a Vitals that replaces both controllers has served it.
pub(crate) fn served(fleet: &Fleet) -> (Workload, Vitals) {
    let web = web(fleet, WIDGET);
    fleet.customize(scripts(WIDGET).health(IS_READY).sum("ready"));
    let vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health([HEALTHY, HEALTHY]);
    web.template.wait_for("/status", ready(5));
    (web, vitals)
}

/// This many Widgets in all, in both members, with the statuses that Karmada gives a kind with no script.
pub(crate) fn crowd(fleet: &Fleet, size: usize) -> Workload {
    let original = fleet.propagate(&WIDGET.named("original"), [ready(2), ready(3)]);
    original.reflect_as_karmada(HEALTHY);
    fleet.copy(&original, size - 1);
    original
}

/// How many placements have this health on their binding.
pub(crate) fn placements(fleet: &Fleet, health: &str) -> usize {
    let bindings = fleet.control_plane().list(BINDING);
    let items = bindings.iter().filter_map(|binding| binding["status"]["aggregatedStatus"].as_array()).flatten();
    items.filter(|item| item["health"] == health).count()
}

/// The attempted writes to Works, bindings and templates.
pub(crate) fn status_writes(fleet: &Fleet) -> usize {
    fleet
        .writes()
        .iter()
        .filter(|write| !["events", "configmaps", "statuspolicies"].contains(&write.resource.as_str()))
        .count()
}

/// Lets Works and bindings hold anything, as the CRDs of another Karmada release might.
pub(crate) fn loosen_karmada_crds(fleet: &Fleet) {
    for kind in [WORK, BINDING] {
        fleet.control_plane().install(&kind.crd());
        let dry_run = format!("{}?dryRun=All", fleet.control_plane().collection(kind, Some("default")));
        let mut probe = kind.named("probe");
        probe["spec"] = json!({"anything": true});
        eventually("the new schema to apply", || {
            fleet.control_plane().request("POST", &dry_run, &probe).is_ok_and(|stored| stored["spec"] == probe["spec"])
        });
    }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from: {text}");
    }
}

/// The attempted writes to one object on the control plane.
pub(crate) fn writes_about(fleet: &Fleet, object: &Object) -> usize {
    fleet.control_plane().proxy().requests(Requests::writes().about(object)).len()
}

/// A Deployment or a `StatefulSet`.
pub(crate) fn pods(kind: Kind, name: &str, replicas: i64) -> Value {
    let mut workload = kind.named(name);
    let labels = json!({"app": name});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": "web"}]}});
    workload["spec"] = json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": pod});
    workload
}

/// The status of [`pods`] that all run the first generation.
pub(crate) fn rolled_out(count: i64) -> Value {
    let counts = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"].map(|field| (field, count));
    counts.into_iter().chain([("observedGeneration", 1)]).collect()
}
