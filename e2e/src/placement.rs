//! Playing Karmada for one object in one member: its Work, and the status that Karmada would reflect there.

use serde_json::{Value, json};

use crate::{
    document::without_nulls,
    kinds::{Kind, WORK},
    names::{execution_namespace, identifier, permanent_id, work_name},
    object::Object,
    server::Server,
};

/// One object in one member.
#[derive(Clone)]
pub struct Placement {
    /// The Cluster's name.
    pub cluster: String,
    /// The Work on the control plane.
    pub work: Object,
    /// The object in the member.
    pub member: Object,
}

/// Where a manifest is to go.
pub(crate) struct Destination<'a> {
    pub(crate) control_plane: &'a Server,
    /// The Cluster's name.
    pub(crate) cluster: &'a str,
    /// The API server that stands for that Cluster.
    pub(crate) member: &'a Server,
}

impl Placement {
    /// Creates a Work that is Applied, and its object in the member with this `status`. `links` has the labels and
    /// annotations that tie the Work to its binding, and is `Null` if it has none.
    #[track_caller]
    pub(crate) fn dispatch(to: &Destination, mut manifest: Value, links: &Value, status: Value) -> Self {
        let is_namespaced = to.member.resource(Kind::of(&manifest))["namespaced"] == true;
        if is_namespaced && manifest["metadata"]["namespace"].is_null() {
            manifest["metadata"]["namespace"] = json!("default");
        }
        let mut work = empty_work(&manifest, to.cluster, links);
        mark_as_managed(&mut manifest["metadata"], &work["metadata"]);
        work["spec"]["workload"] = json!({"manifests": [manifest]});

        let work = to.control_plane.apply(&work);
        let member = to.member.apply(&manifest);
        if !status.is_null() {
            member.set_status(status);
        }
        work.set_condition("Applied", true, "");
        Self { cluster: to.cluster.to_owned(), work, member }
    }

    /// Writes what Karmada's `workStatus` would on the Work: the member's whole status, and this health.
    pub fn reflect_as_karmada(&self, health: &str) {
        self.report_as_karmada(health, &self.member.status());
    }

    /// Like [`Self::reflect_as_karmada`], for a kind of which Karmada reflects something else than the whole status.
    pub fn report_as_karmada(&self, health: &str, status: &Value) {
        let entry = json!({"identifier": identifier(&self.member.get(), 0), "health": health, "status": status});
        self.work.update_status(|status| status["manifestStatuses"] = json!([without_nulls(entry.clone())]));
    }

    /// The item that Karmada's `bindingStatus` would give it, from the Work as it is.
    pub(crate) fn item(&self) -> Value {
        let entry = self.work.at("/status/manifestStatuses/0");
        let health = entry["health"].as_str().unwrap_or("Unknown");
        without_nulls(
            json!({"clusterName": self.cluster, "applied": true, "health": health, "status": entry["status"]}),
        )
    }
}

fn empty_work(manifest: &Value, cluster: &str, links: &Value) -> Value {
    let mut work = WORK.named(&work_name(manifest));
    let metadata = &mut work["metadata"];
    metadata["namespace"] = json!(execution_namespace(cluster));
    metadata["labels"] = links["labels"].clone();
    metadata["labels"]["work.karmada.io/permanent-id"] = json!(permanent_id());
    metadata["annotations"] = links["annotations"].clone();
    work
}

/// Gives a manifest's metadata the labels and annotations of its Work, and those that name that Work.
fn mark_as_managed(metadata: &mut Value, of_work: &Value) {
    for map in ["labels", "annotations"] {
        for (key, value) in of_work[map].as_object().into_iter().flatten() {
            metadata[map][key] = value.clone();
        }
    }
    metadata["labels"]["karmada.io/managed"] = json!("true");
    for key in ["name", "namespace"] {
        metadata["annotations"][format!("work.karmada.io/{key}")] = of_work[key].clone();
    }
}
