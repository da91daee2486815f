//! A Deployment's spec, and its status in a member, as JSON text.

use std::fmt::Write;

use super::{
    container::container,
    plan::{Use, Workload},
    timestamps::CREATED,
};

/// The pods of each copy.
pub(crate) const REPLICAS: u64 = 2;
/// Every copy has finished its second rollout.
pub(super) const REVISION: &str = "2";
/// What `managedFields` says of [`body`].
pub(super) const FIELDS: &str = concat!(
    r#""f:spec":{"f:progressDeadlineSeconds":{},"f:replicas":{},"f:revisionHistoryLimit":{},"f:selector":{},"#,
    r#""f:strategy":{"f:rollingUpdate":{".":{},"f:maxSurge":{},"f:maxUnavailable":{}},"f:type":{}},"#,
    r#""f:template":{"f:metadata":{"f:labels":{".":{},"f:app":{}}},"f:spec":{"f:containers":{},"f:dnsPolicy":{},"#,
    r#""f:restartPolicy":{},"f:schedulerName":{},"f:serviceAccountName":{},"f:terminationGracePeriodSeconds":{}}}}"#
);

/// Writes the spec, with its leading comma.
pub(super) fn body(out: &mut String, workload: &Workload<'_>) {
    let labels = format!(r#"{{"app":"{}"}}"#, workload.name());
    _ = write!(out, r#","spec":{{"progressDeadlineSeconds":600,"replicas":{REPLICAS},"revisionHistoryLimit":10,"#);
    _ = write!(out, r#""selector":{{"matchLabels":{labels}}},"#);
    out.push_str(r#""strategy":{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"},"#);
    _ = write!(out, r#""template":{{"metadata":{{"labels":{labels}}},"spec":{{"#);
    pod_spec(out, workload);
    out.push_str("}}}");
}

/// Writes the fields of the pod template's spec.
pub(super) fn pod_spec(out: &mut String, workload: &Workload<'_>) {
    let name = workload.word();
    _ = write!(out, r#""containers":[{{"name":"{name}","#);
    container(out, workload);
    out.push_str(r#"}],"dnsPolicy":"ClusterFirst","restartPolicy":"Always","schedulerName":"default-scheduler","#);
    _ = write!(out, r#""serviceAccountName":"{name}","terminationGracePeriodSeconds":30"#);
}

/// The `pod-template-hash` of a revision.
pub(super) fn template_hash(workload: &Workload<'_>, revision: &str) -> String {
    format!("{revision}{:09x}", workload.random(Use::Name, 2).u64(..1 << 36))
}

/// The status after a finished rollout, with this many pods available. Counts of zero are left out.
pub(super) fn status(workload: &Workload<'_>, available: u64) -> String {
    let times = format!(r#""lastTransitionTime":"{CREATED}","lastUpdateTime":"{CREATED}""#);
    let replica_set = format!("{}-{}", workload.name(), template_hash(workload, REVISION));
    let mut out = String::with_capacity(600);
    _ = write!(out, r#"{{"conditions":[{{{times},"message":"ReplicaSet \"{replica_set}\" has successfully "#);
    _ = write!(out, r#"progressed.","reason":"NewReplicaSetAvailable","status":"True","type":"Progressing"}},"#);
    _ = write!(out, r#"{{{times},"type":"Available","#);
    if available == REPLICAS {
        out.push_str(r#""message":"Deployment has minimum availability.","#);
        out.push_str(r#""reason":"MinimumReplicasAvailable","status":"True"}]"#);
    } else {
        out.push_str(r#""message":"Deployment does not have minimum availability.","#);
        out.push_str(r#""reason":"MinimumReplicasUnavailable","status":"False"}]"#);
        _ = write!(out, r#","unavailableReplicas":{}"#, REPLICAS - available);
    }
    if available > 0 {
        _ = write!(out, r#","availableReplicas":{available},"readyReplicas":{available}"#);
    }
    _ = write!(out, r#","observedGeneration":1,"replicas":{REPLICAS},"updatedReplicas":{REPLICAS}}}"#);
    out
}
