//! What is read of a workload: an object of a kind that keeps a number of pods running.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::{
    OutageCause, Pod, Reach, Surroundings,
    cause::DEADLINE_EXCEEDED,
    counts::{self, Counts},
    field,
};
use crate::{
    Kind, Verdict,
    condition::{ConditionView, Conditions},
    generation,
};

/// The conditions by which a workload says that it cannot create pods.
const CANNOT_CREATE: [&str; 3] = ["ReplicaFailure", "FailedScale", "FailedCreatePod"];

/// Whether objects of this kind keep a number of pods running, and are judged by those pods.
pub fn is_workload(kind: &Kind) -> bool {
    match kind.group() {
        "apps" => matches!(kind.name(), "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet"),
        "apps.kruise.io" => matches!(kind.name(), "CloneSet" | "StatefulSet" | "DaemonSet" | "UnitedDeployment"),
        _ => false,
    }
}

#[derive(Debug)]
pub(super) struct Workload {
    pub(super) reach: Reach,
    pub(super) counts: Counts,
    /// How many pods its update strategy may take away.
    max_unavailable: i64,
    /// Whether its status is about its spec as that is now.
    pub(super) is_observed: bool,
    /// What marks the pods of its current revision.
    revision: Box<str>,
    /// The message of a Deployment's `Progressing` condition, which names the current `ReplicaSet`.
    pub(super) progress_message: Box<str>,
    /// Whether a Deployment says that it has finished a rollout.
    pub(super) is_rolled_out: bool,
    /// Its `spec.progressDeadlineSeconds`.
    pub(super) deadline: Option<Duration>,
    /// When a Deployment said that its deadline had passed, if it says so now.
    pub(super) timed_out: Option<String>,
    pub(super) creation_failure: Option<CreationFailure>,
}

/// A workload's own word that it cannot create pods.
#[derive(Debug)]
pub(super) struct CreationFailure {
    pub(super) cause: OutageCause,
    /// By the member's clock.
    pub(super) since: Option<Timestamp>,
}

impl Workload {
    pub(super) fn of(kind: &Kind, object: &Value) -> Self {
        let spec = &object["spec"];
        let status = &object["status"];
        let counts = counts(kind, spec, status);
        let progress = Conditions::of(status).find("Progressing").unwrap_or(ConditionView::new(&Value::Null));
        let has_timed_out = progress.reason() == DEADLINE_EXCEEDED;
        Self {
            reach: match kind.name() {
                "Deployment" => Reach::ReplicaSets,
                "UnitedDeployment" => Reach::AnyOwner,
                _ => Reach::Pods,
            },
            counts,
            max_unavailable: max_unavailable(kind, spec, counts.wanted),
            is_observed: generation::has_caught_up(object),
            revision: current_revision(object).into(),
            progress_message: progress.message().into(),
            is_rolled_out: progress.reason() == "NewReplicaSetAvailable",
            deadline: spec["progressDeadlineSeconds"].as_u64().map(Duration::from_secs),
            timed_out: has_timed_out.then(|| progress.text("lastUpdateTime").to_owned()),
            creation_failure: creation_failure(status),
        }
    }

    /// Whether so many `available` pods are enough to serve. `healthy_pods` is the most that the workload has had since
    /// it was last Healthy, if it ever was.
    pub(super) fn has_enough(&self, available: i64, healthy_pods: Option<i64>) -> bool {
        let wanted = self.counts.wanted;
        // A scale-up that stalls leaves the workload as able to serve as it was.
        let expected = healthy_pods.map_or(wanted, |healthy| healthy.min(wanted));
        wanted == 0 || counts::is_enough(available, expected, self.max_unavailable)
    }

    /// The pods that are meant to stay, oldest first. `ruled` is what the kind's rule says of the workload.
    pub(super) fn current_pods<'a>(&self, surroundings: &'a Surroundings, ruled: &Verdict) -> Vec<&'a Pod> {
        // `OnDelete` or a partition keeps pods at an earlier revision on purpose. The rule then awaits no update.
        let awaits_no_update = matches!(ruled.reason.as_str(), Verdict::PODS_UNAVAILABLE | Verdict::AVAILABLE);
        let keeps_old_pods = awaits_no_update && self.counts.updated < self.counts.wanted;
        let has_only_new_pods = self.counts.outdated == 0 && self.counts.updated > 0;
        let pods = surroundings.pods.iter().map(AsRef::as_ref);
        if keeps_old_pods || has_only_new_pods {
            return pods.collect();
        }
        pods.filter(|pod| self.is_of_current_revision(pod, surroundings)).collect()
    }

    fn is_of_current_revision(&self, pod: &Pod, surroundings: &Surroundings) -> bool {
        let mut marks = pod.revision_marks.iter();
        if self.reach != Reach::ReplicaSets {
            // A label has either the revision's whole name, or only the hash that the name ends in.
            return marks.any(|mark| self.revision == *mark || self.revision.ends_with(&format!("-{mark}")));
        }
        match surroundings.replica_sets.iter().find(|replica_set| pod.owner == Some(replica_set.id)) {
            Some(replica_set) => replica_set.revision == self.revision,
            None => marks.any(|replica_set| self.progress_message.contains(&format!("\"{replica_set}\""))),
        }
    }
}

/// The fields of a status in which a kind counts its pods.
struct CountFields {
    existing: &'static str,
    updated: &'static str,
    available: &'static str,
}

fn counts(kind: &Kind, spec: &Value, status: &Value) -> Counts {
    let usual = CountFields { existing: "replicas", updated: "updatedReplicas", available: "availableReplicas" };
    let fields = match kind.name() {
        "DaemonSet" => CountFields {
            existing: "currentNumberScheduled",
            updated: "updatedNumberScheduled",
            available: "numberAvailable",
        },
        "ReplicaSet" => CountFields { updated: "replicas", ..usual },
        "UnitedDeployment" => CountFields { available: "readyReplicas", ..usual },
        _ => usual,
    };
    let wanted = if kind.name() == "DaemonSet" { &status["desiredNumberScheduled"] } else { &spec["replicas"] };
    let existing = field::count(&status[fields.existing]);
    let updated = field::count(&status[fields.updated]);
    Counts {
        wanted: wanted.as_i64().unwrap_or(existing),
        updated,
        outdated: (existing - updated).max(0),
        available: field::count(&status[fields.available]),
    }
}

/// The workload's current revision, from the one of these places that its kind uses.
fn current_revision(object: &Value) -> &str {
    let status = &object["status"];
    let annotations = &object["metadata"]["annotations"];
    let places = [
        &status["updateRevision"],
        &status["daemonSetHash"],
        &status["updateStatus"]["updatedRevision"],
        &annotations["deployment.kubernetes.io/revision"],
        &annotations["deprecated.daemonset.template.generation"],
    ];
    places.into_iter().find_map(Value::as_str).unwrap_or_default()
}

fn creation_failure(status: &Value) -> Option<CreationFailure> {
    let mut conditions = CANNOT_CREATE.iter().filter_map(|r#type| Conditions::of(status).find(r#type));
    let failure = conditions.find(|condition| condition.is_true())?;
    let cause = OutageCause::quoting(failure.reason_or_type(), failure.message());
    Some(CreationFailure { cause, since: failure.transition_time() })
}

/// The strategy's `maxUnavailable` as a number of pods, of so many that are `wanted`.
fn max_unavailable(kind: &Kind, spec: &Value, wanted: i64) -> i64 {
    let strategy = spec.get("strategy").unwrap_or(&spec["updateStrategy"]);
    let allowed = strategy["rollingUpdate"].get("maxUnavailable").unwrap_or(&strategy["maxUnavailable"]);
    let percent = field::text(allowed).strip_suffix('%').and_then(|percent| percent.parse::<i64>().ok());
    let Some(percent) = percent else { return field::count(allowed) };
    // A Deployment rounds down, and the other kinds round up.
    let rounding = if kind.name() == "Deployment" { 0 } else { 99 };
    wanted.saturating_mul(percent).saturating_add(rounding) / 100
}
