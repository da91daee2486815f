//! The scripts of the test, and what they must give, worked out from what the API servers hold and without Vitals.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use vitals_e2e::*;

pub(super) const KINDS: [Kind; 3] = [WIDGET, VIRTUAL_SERVICE, BEACON];
/// A member's `ready` is below this.
pub(super) const READY_LIMIT: u64 = 10;

/// Each script has one number in it. An annotation repeats it, since an edit during an outage may or may not be stored.
const PARAMETER: &str = "example.com/parameter";

/// A status operation. Each has a customization of its own for each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Script {
    Health,
    Reflect,
    Aggregate,
}

impl Script {
    pub(super) const ALL: [Self; 3] = [Self::Health, Self::Reflect, Self::Aggregate];

    pub(super) fn name(self, kind: Kind) -> String {
        format!("{}-{self:?}", kind.name).to_lowercase()
    }

    pub(super) fn customization(self, kind: Kind, parameter: u64) -> Customization {
        let empty = Customization::new(&self.name(kind), kind);
        let mut customization = match self {
            Self::Health => empty.health(&format!("return object.status.ready >= {parameter}")),
            Self::Reflect => empty.reflect(&format!("return {{ready = object.status.ready + {parameter}}}")),
            Self::Aggregate => empty.retain_status().aggregate(&format!(
                r#"template.status = {{ready = 0, healthy = 0, revision = {parameter}}}
                for _, item in ipairs(items or {{}}) do
                  template.status.ready = template.status.ready + (item.status and item.status.ready or 0)
                  if item.health == "Healthy" then template.status.healthy = template.status.healthy + 1 end
                end"#
            )),
        };
        customization.0["metadata"]["annotations"] = json!({PARAMETER: parameter.to_string()});
        customization
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn by_name(objects: Vec<Value>) -> BTreeMap<String, Value> {
    objects.into_iter().map(|object| (text(&object["metadata"]["name"]).to_owned(), object)).collect()
}

/// One line for each Work, binding and template whose status is not what a from-scratch evaluation gives.
pub(super) fn mistakes(fleet: &Fleet) -> Vec<String> {
    let control_plane = fleet.control_plane();
    let customizations = by_name(control_plane.list(CUSTOMIZATION));
    let bindings = by_name([BINDING, CLUSTER_BINDING].into_iter().flat_map(|kind| control_plane.list(kind)).collect());
    let works = control_plane.list(WORK);
    let mut mistakes = Vec::new();
    let mut compare = |what: String, stored: &Value, right: &Value| {
        mistakes.extend((stored != right).then(|| format!("{what} has {stored}, not {right}")));
    };

    for kind in KINDS {
        let [floor, offset, revision] = Script::ALL.map(|script| {
            text(&customizations.get(&script.name(kind))?["metadata"]["annotations"][PARAMETER]).parse::<u64>().ok()
        });
        let members: Vec<_> =
            fleet.members().iter().map(|member| (member.name(), by_name(member.list(kind)))).collect();
        for (name, template) in by_name(control_plane.list(kind)) {
            let (mut items, mut sum, mut healthy) = (Vec::new(), 0, 0);
            for (cluster, objects) in &members {
                let Some(work) = work_for(&works, cluster, &name) else { continue };
                let whole = &objects[&name]["status"];
                let ready = whole["ready"].as_u64().unwrap();
                let status = offset.map_or_else(|| whole.clone(), |offset| json!({"ready": ready + offset}));
                let is_healthy = floor.is_none_or(|floor| ready >= floor);
                let health = if is_healthy { "Healthy" } else { "Unhealthy" };
                sum += ready + offset.unwrap_or(0);
                healthy += u64::from(is_healthy);

                let entries = work["status"]["manifestStatuses"].as_array().into_iter().flatten();
                let stored = entries.map(|entry| json!([entry["health"], entry["status"]])).collect();
                compare(format!("the Work of {name} in {cluster}"), &stored, &json!([[health, status]]));
                items.push(json!({"clusterName": cluster, "applied": true, "health": health, "status": status}));
            }

            let binding = &bindings[&format!("{name}-{}", kind.name.to_lowercase())]["status"];
            let conditions = binding["conditions"].as_array().into_iter().flatten();
            let conditions: Value = conditions.map(|each| (text(&each["type"]), each["status"].clone())).collect();
            compare(
                format!("the binding of {name}"),
                &json!([binding["aggregatedStatus"], conditions]),
                &json!([items, {"Scheduled": "True", "FullyApplied": "True"}]),
            );
            let status = json!({"ready": sum, "healthy": healthy, "revision": revision});
            compare(format!("the template {name}"), &template["status"], &status);
        }
    }
    mistakes
}

fn work_for<'a>(works: &'a [Value], cluster: &str, name: &str) -> Option<&'a Value> {
    let namespace = execution_namespace(cluster);
    works.iter().find(|work| {
        work["metadata"]["namespace"] == namespace
            && work["spec"]["workload"]["manifests"][0]["metadata"]["name"] == name
    })
}
