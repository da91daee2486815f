//! Playing Karmada for one template: its binding, and what Karmada does when the template changes.

use serde_json::{Value, json};

use crate::{
    document::{LONG_AGO, entries, put_condition, text, without_nulls},
    kinds::{BINDING, CLUSTER_BINDING},
    manifest::{is_current, refresh, render},
    names::{binding_key, binding_name, permanent_id},
    object::Object,
    placement::{Destination, Placement},
    server::Server,
    wait::{Background, eventually_eq, keep_doing},
};

/// A propagated template.
#[derive(Clone)]
pub struct Workload {
    /// The user's object on the control plane.
    pub template: Object,
    /// Its `ResourceBinding`, or `ClusterResourceBinding`.
    pub binding: Object,
    control_plane: Server,
    placements: Vec<Placement>,
}

/// What becomes of a member's status when Karmada applies the manifest again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reapply {
    /// A Retain hook keeps it.
    RetainingStatus,
    /// It is lost, unless the kind has a status subresource.
    ErasingStatus,
}

impl Workload {
    /// Creates a template, unless it has a UID and so is stored already, and a binding that is scheduled to these clusters.
    /// There is no Work yet.
    #[track_caller]
    pub(crate) fn bind(control_plane: &Server, template: &Value, clusters: &[&str]) -> Self {
        let is_stored = template["metadata"]["uid"].is_string();
        let template = if is_stored { control_plane.object(template) } else { control_plane.apply(template) };
        let binding = control_plane.apply(&binding_of(&template.get(), clusters));
        binding.update_status(|status| status["lastScheduledTime"] = json!(LONG_AGO));
        binding.set_condition("Scheduled", true, "");
        Self { template, binding, control_plane: control_plane.clone(), placements: Vec::new() }
    }

    /// Schedules it to one more cluster, whose API server is `member`.
    #[track_caller]
    pub fn place(&mut self, cluster: &str, member: &Server, status: Value) {
        if !entries(&self.binding.at("/spec/clusters")).iter().any(|scheduled| scheduled["name"] == cluster) {
            self.binding.update(|binding| {
                let mut clusters = entries(&binding["spec"]["clusters"]).to_vec();
                clusters.push(json!({"name": cluster}));
                binding["spec"]["clusters"] = json!(clusters);
            });
        }
        let binding = self.binding.get();
        let manifest = render(&self.template.get(), &binding, cluster);
        let destination = Destination { control_plane: &self.control_plane, cluster, member };
        self.placements.retain(|placement| placement.cluster != cluster);
        self.placements.push(Placement::dispatch(&destination, manifest, &links_to(&binding), status));
    }

    /// Says on its binding that each of its clusters runs this many replicas. The next [`Self::edit`] takes them there.
    pub fn duplicate(&self, replicas: i64) {
        self.binding.update(|binding| {
            let spec = &mut binding["spec"];
            spec["replicas"] = json!(replicas);
            spec["placement"] = json!({"replicaScheduling": {"replicaSchedulingType": "Duplicated"}});
            for cluster in spec["clusters"].as_array_mut().into_iter().flatten() {
                cluster["replicas"] = json!(replicas);
            }
        });
    }

    /// Asks for application failover on its binding.
    pub fn enable_failover(&self) {
        self.binding.update(|binding| {
            binding["spec"]["propagateDeps"] = json!(true);
            binding["spec"]["failover"] = json!({"application": {"decisionConditions": {"tolerationSeconds": 60}}});
        });
    }

    /// Its Works and member objects.
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// Its Work for a cluster.
    #[track_caller]
    pub fn work(&self, cluster: &str) -> &Object {
        &self.placement(cluster).work
    }

    /// Its object in a cluster.
    #[track_caller]
    pub fn member(&self, cluster: &str) -> &Object {
        &self.placement(cluster).member
    }

    /// The health of each item on the binding.
    pub fn health(&self) -> Vec<String> {
        let items = self.binding.at("/status/aggregatedStatus");
        entries(&items).iter().map(|item| text(&item["health"]).to_owned()).collect()
    }

    /// Waits until the items on the binding have this health.
    #[track_caller]
    pub fn wait_for_health<const N: usize>(&self, expected: [&str; N]) {
        eventually_eq(|| self.health(), expected);
    }

    /// Writes what Karmada's own status controllers would on the Works and the binding: each member's whole status,
    /// and this health.
    pub fn reflect_as_karmada(&self, health: &str) {
        for placement in &self.placements {
            placement.reflect_as_karmada(health);
        }
        self.collect_as_karmada();
    }

    /// Writes what Karmada's `bindingStatus` would on the binding, from the Works as they are. They must be Applied.
    pub fn collect_as_karmada(&self) {
        let items: Value = self.placements.iter().map(Placement::item).collect();
        let fully_applied = json!({
            "type": "FullyApplied",
            "status": "True",
            "reason": "FullyAppliedSuccess",
            "message": "All works have been successfully applied",
            "lastTransitionTime": LONG_AGO,
        });
        self.binding.update_status(|status| {
            put_condition(status, &fully_applied);
            status["aggregatedStatus"] = items.clone();
        });
    }

    /// Does what Karmada does when the template's generation has changed: notes its version on the binding, renders
    /// the Works again, and applies them. Otherwise does nothing.
    pub fn reapply(&self, mode: Reapply) {
        let template = self.template.get();
        for placement in &self.placements {
            if is_current(&placement.member.get(), &template) {
                continue;
            }
            let copy = self.render_work(&template, placement);
            placement.member.update(|object| {
                refresh(object, &copy);
                if mode == Reapply::ErasingStatus {
                    object["status"] = Value::Null;
                }
            });
        }
    }

    /// Like [`Self::reapply`], but no member gets the change, as when it refuses the Work or dispatching is suspended.
    pub fn render_works(&self) {
        let template = self.template.get();
        for placement in &self.placements {
            self.render_work(&template, placement);
        }
    }

    /// Changes the template's spec, and has the change reach every member.
    pub fn edit(&self, change: impl Fn(&mut Value)) {
        self.template.update(|template| change(&mut template["spec"]));
        self.reapply(Reapply::RetainingStatus);
    }

    /// Annotates the template, and has that reach every member.
    pub fn annotate(&self, key: &str, value: &str) {
        self.template.update(|template| template["metadata"]["annotations"][key] = json!(value));
        let template = self.template.get();
        for placement in &self.placements {
            let copy = self.render_work(&template, placement);
            let annotate = |object: &mut Value| {
                refresh(object, &copy);
                object["metadata"]["annotations"][key] = json!(value);
            };
            placement.work.update(|work| annotate(&mut work["spec"]["workload"]["manifests"][0]));
            placement.member.update(annotate);
        }
    }

    /// Says on its binding that Karmada propagates it as a dependency of `other`.
    pub fn require_by(&self, other: &Self) {
        let requiring = other.binding.get();
        let metadata = &requiring["metadata"];
        let snapshot = json!({"namespace": metadata["namespace"], "name": metadata["name"], "clusters": requiring["spec"]["clusters"]});
        self.binding.update(|binding| binding["spec"]["requiredBy"] = json!([snapshot]));
    }

    /// Keeps on with [`Self::reapply`] in the background.
    pub fn keep_reapplying(&self, mode: Reapply) -> Background {
        let workload = self.clone();
        keep_doing(move || workload.reapply(mode))
    }

    /// Brings the binding and one Work up to this version of the template, and gives what the member is to have.
    fn render_work(&self, template: &Value, placement: &Placement) -> Value {
        let copy = render(template, &self.binding.get(), &placement.cluster);
        self.binding.update(|binding| {
            binding["spec"]["resource"]["resourceVersion"] = template["metadata"]["resourceVersion"].clone();
        });
        placement.work.update(|work| refresh(&mut work["spec"]["workload"]["manifests"][0], &copy));
        copy
    }

    #[track_caller]
    fn placement(&self, cluster: &str) -> &Placement {
        self.placements.iter().find(|placement| placement.cluster == cluster).expect("a cluster that it is placed in")
    }
}

/// The binding that Karmada creates for a stored template.
fn binding_of(template: &Value, clusters: &[&str]) -> Value {
    let metadata = &template["metadata"];
    let kind = if metadata["namespace"].is_null() { CLUSTER_BINDING } else { BINDING };
    let mut binding = kind.named(&binding_name(template));
    binding["metadata"]["namespace"] = metadata["namespace"].clone();
    binding["metadata"]["labels"] = json!({binding_key(&binding, "permanent-id"): permanent_id()});
    binding["spec"]["resource"] = json!({"apiVersion": template["apiVersion"], "kind": template["kind"]});
    for key in ["name", "namespace", "uid", "resourceVersion"] {
        binding["spec"]["resource"][key] = metadata[key].clone();
    }
    binding["spec"]["clusters"] = clusters.iter().map(|name| json!({"name": name})).collect();
    without_nulls(binding)
}

/// The labels and annotations that tie a Work to this binding.
fn links_to(binding: &Value) -> Value {
    let mut links = json!({"labels": binding["metadata"]["labels"], "annotations": {}});
    for key in ["name", "namespace"] {
        links["annotations"][binding_key(binding, key)] = binding["metadata"][key].clone();
    }
    without_nulls(links)
}
