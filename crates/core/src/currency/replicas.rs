//! Where a manifest has its replicas, and when a member may have others.

use serde_json::Value;

use crate::{Kind, annotations};

/// The field of a kind's spec in which Karmada puts a cluster's share of the replicas.
pub(crate) fn replicas_field(kind: &Kind) -> &'static str {
    if kind.group() == "batch" && kind.name() == "Job" { "parallelism" } else { "replicas" }
}

/// That field as a JSON Pointer.
pub(super) fn replicas_pointer(kind: &Kind) -> String {
    format!("/spec/{}", replicas_field(kind))
}

/// Whether Karmada leaves the replicas of this `member` object as they are, whatever the manifest has.
pub(super) fn retains_replicas(kind: &Kind, member: &Value) -> bool {
    kind.name() == "Deployment" && annotations::retains_replicas(&member["metadata"])
}
