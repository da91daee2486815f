//! Whether a copy is the current one, where no generation says so.
//!
//! ```text
//! template --is_rendered_from--> Work --lag--> member object
//! ```
//!
//! Karmada stamps each copy with its template's generation. But some kinds have none, and it renders a Work again under
//! the same stamp when its replicas or overrides change. These modules compare the contents instead.

mod compare;
mod member;
mod outline;
mod overrides;
mod template;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use serde_json::Value;

pub(crate) use member::{Comparison, Past};
pub(crate) use outline::{Outline, users_metadata};
pub(crate) use template::{Allowed, has_metadata_of, is_rendered_from};

pub(crate) use crate::annotations::template_generation as stamp;
use crate::{Kind, annotations};

fn retains_replicas(kind: &Kind, member: &Value) -> bool {
    kind.name() == "Deployment" && annotations::retains_replicas(&member["metadata"])
}

/// Whether a label or an annotation of a template is the user's, rather than Karmada's or one that each server keeps.
fn is_users(key: &str) -> bool {
    const OF_SERVERS: [&str; 6] = [
        "deprecated.daemonset.template.generation",
        "deployment.kubernetes.io/revision",
        "deployment.kubernetes.io/revision-history",
        "kubectl.kubernetes.io/last-applied-configuration",
        "kubernetes.io/service-account.uid",
        "volume.kubernetes.io/selected-node",
    ];
    !annotations::has_karmada_key(key) && !OF_SERVERS.contains(&key)
}

/// The field of a kind's spec in which Karmada puts a cluster's share of the replicas.
pub(crate) fn replicas_field(kind: &Kind) -> &'static str {
    if (kind.group(), kind.name()) == ("batch", "Job") { "parallelism" } else { "replicas" }
}

/// The entries of an object's `managedFields` for writes to anything but its status.
fn writes(object: &Value) -> impl Iterator<Item = &Value> {
    object["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|write| write["subresource"] != "status")
}

/// The time of the last of these `writes`, in whole seconds by the API server's clock.
fn last_time<'a>(writes: impl Iterator<Item = &'a Value>) -> Option<Timestamp> {
    writes.filter_map(|write| write["time"].as_str()?.parse().ok()).max()
}

/// When the spec of a whole object was last written. For a Work, that is when it was rendered.
pub(crate) fn spec_written_at(object: &Value) -> Option<Timestamp> {
    last_time(writes(object).filter(|write| write["fieldsV1"].get("f:spec").is_some()))
}

/// The manifest of a whole Work that has a binding.
pub(crate) fn manifest(work: &Value) -> &Value {
    &work["spec"]["workload"]["manifests"][0]
}
