//! The scripts and the policy of the test, and what they must give, worked out from what the API servers hold and without Vitals.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use vitals_e2e::*;

/// Gadgets have no script, so only the policy judges and merges them.
pub(super) const KINDS: [Kind; 4] = [WIDGET, VIRTUAL_SERVICE, BEACON, GADGET];
const UNDER_POLICY: [Kind; 2] = [WIDGET, GADGET];
pub(super) const POLICY_NAME: &str = "floor";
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

/// Degraded below `floor`, unless a health script says otherwise.
pub(super) fn policy(floor: u64) -> Policy {
    let mut policy = Policy::new(POLICY_NAME, &UNDER_POLICY).healthy_if(&format!("status.ready >= {floor}"));
    policy.0["metadata"]["annotations"] = json!({PARAMETER: floor.to_string()});
    policy
}

fn parameter(rules: &BTreeMap<String, Value>, name: &str) -> Option<u64> {
    text(&rules.get(name)?["metadata"]["annotations"][PARAMETER]).parse().ok()
}

/// The status of each condition by its type, and for `Healthy` its reason too.
fn conditions(status: &Value) -> Value {
    let summary = |each: &Value| match text(&each["type"]) {
        "Healthy" => json!([each["status"], each["reason"]]),
        _ => each["status"].clone(),
    };
    status["conditions"].as_array().into_iter().flatten().map(|each| (text(&each["type"]), summary(each))).collect()
}

/// `others`, and under a policy the `Healthy` condition.
fn with_verdict(mut others: Value, sound: Option<bool>) -> Value {
    if let Some(sound) = sound {
        others["Healthy"] = if sound { json!(["True", "Healthy"]) } else { json!(["False", "Degraded"]) };
    }
    others
}

/// Adds the conditions that tell of a Degraded copy. `prefix` is empty on a Work, and names the cluster on a binding.
fn add_failure(conditions: &mut Value, prefix: &str) {
    conditions[format!("{prefix}vitals.dev/Degraded")] = json!("True");
    conditions[format!("{prefix}vitals.dev/Serving")] = json!("False");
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
    let policies = by_name(control_plane.list(POLICY));
    let bindings = by_name([BINDING, CLUSTER_BINDING].into_iter().flat_map(|kind| control_plane.list(kind)).collect());
    let works = works_of_members(fleet);
    let mut mistakes = Vec::new();
    let mut compare = |what: String, stored: &Value, right: &Value| {
        mistakes.extend((stored != right).then(|| format!("{what} has {stored}, not {right}")));
    };

    for kind in KINDS {
        let [floor, offset, revision] = Script::ALL.map(|script| parameter(&customizations, &script.name(kind)));
        let verdict_floor =
            parameter(&policies, POLICY_NAME).filter(|_| UNDER_POLICY.contains(&kind)).map(|own| floor.unwrap_or(own));
        let members: Vec<_> =
            fleet.members().iter().map(|member| (member.name(), by_name(member.list(kind)))).collect();
        for (name, template) in by_name(control_plane.list(kind)) {
            let (mut items, mut sum, mut healthy) = (Vec::new(), 0, 0);
            let mut notes = Vec::new();
            let mut on_binding = json!({"Scheduled": "True", "FullyApplied": "True"});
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
                let sound = verdict_floor.map(|floor| ready >= floor);
                let mut on_work = json!({"Applied": "True"});
                if sound.is_some() {
                    on_work["vitals.dev/Running"] = json!("True");
                    on_binding["vitals.dev/Revisions"] = json!("True");
                }
                if sound == Some(false) {
                    add_failure(&mut on_work, "");
                    add_failure(&mut on_binding, &format!("{cluster}."));
                }
                compare(
                    format!("the conditions of the Work of {name} in {cluster}"),
                    &conditions(&work["status"]),
                    &with_verdict(on_work, sound),
                );
                notes.extend(sound.map(|sound| (sound, &whole["note"])));
                items.push(json!({"clusterName": cluster, "applied": true, "health": health, "status": status}));
            }

            let binding = &bindings[&format!("{name}-{}", kind.name.to_lowercase())]["status"];
            let worst = notes.iter().map(|(sound, _)| *sound).min();
            compare(
                format!("the binding of {name}"),
                &json!([binding["aggregatedStatus"], conditions(binding)]),
                &json!([items, with_verdict(on_binding, worst)]),
            );
            if revision.is_some() {
                let status = json!({"ready": sum, "healthy": healthy, "revision": revision});
                compare(format!("the template {name}"), &template["status"], &status);
            } else {
                // The merge starts from a worst copy, which its note tells. With no policy there is none.
                notes.retain(|(sound, _)| Some(*sound) == worst);
                let stored = &template["status"]["note"];
                let right = notes.iter().find(|(_, note)| *note == stored).or(notes.first());
                compare(
                    format!("the note of the template {name}"),
                    stored,
                    right.map_or(&Value::Null, |right| right.1),
                );
            }
        }
    }
    mistakes
}

/// Leaves out the Works of the wide bindings, which are most of all there are.
fn works_of_members(fleet: &Fleet) -> Vec<Value> {
    let control_plane = fleet.control_plane();
    let list = |member: &Server| {
        let path = control_plane.collection(WORK, Some(&execution_namespace(member.name())));
        control_plane.request("GET", &path, &Value::Null).unwrap()["items"].as_array().unwrap().clone()
    };
    fleet.members().iter().flat_map(list).collect()
}

fn work_for<'a>(works: &'a [Value], cluster: &str, name: &str) -> Option<&'a Value> {
    let namespace = execution_namespace(cluster);
    works.iter().find(|work| {
        work["metadata"]["namespace"] == namespace
            && work["spec"]["workload"]["manifests"][0]["metadata"]["name"] == name
    })
}
