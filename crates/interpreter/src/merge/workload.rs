//! Kubernetes' kinds that keep pods running. Their Works carry only counts, so the conditions come from the verdicts.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use vitals_core::{Kind, PlacementState, State, condition::UNDATED};

use super::{
    copies::{Copies, ExpectStatus},
    input::Merging,
};
use crate::{
    builtin::CountFields,
    generation::{OBSERVED, TemplateGenerations},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WorkloadKind {
    Deployment,
    ReplicaSet,
    StatefulSet,
    DaemonSet,
}

impl WorkloadKind {
    pub(super) fn of(kind: &Kind) -> Option<Self> {
        match (kind.api_version(), kind.name()) {
            ("apps/v1", "Deployment") => Some(Self::Deployment),
            ("apps/v1", "ReplicaSet") => Some(Self::ReplicaSet),
            ("apps/v1", "StatefulSet") => Some(Self::StatefulSet),
            ("apps/v1", "DaemonSet") => Some(Self::DaemonSet),
            _ => None,
        }
    }

    fn count_fields(self) -> CountFields {
        match self {
            Self::Deployment => CountFields::DEPLOYMENT,
            Self::ReplicaSet => CountFields::REPLICA_SET,
            Self::StatefulSet => CountFields::STATEFUL_SET,
            Self::DaemonSet => CountFields::DAEMON_SET,
        }
    }
}

/// The template's new status. Beside Karmada, which writes the counts and the generation, only the conditions change.
pub(super) fn merge(kind: WorkloadKind, merging: &Merging, placement_state: &PlacementState) -> Value {
    let copies = Copies::of(merging, placement_state, ExpectStatus::Always);
    let mut status = merging.stored().as_object().cloned().unwrap_or_default();
    if !merging.beside_karmada {
        // The API server does not let `collisionCount` fall.
        status.retain(|field, _| field == "collisionCount");
        let counts = PodCounts::of(kind, &copies, merging);
        status.extend(counts.to_fields());
        if let Some(generation) = observed_generation(&counts, &copies, merging.template) {
            status.insert(OBSERVED.to_owned(), generation.into());
        }
    }
    let conditions = conditions(kind, &copies);
    if !conditions.is_empty() {
        status.insert("conditions".to_owned(), conditions.into());
    }
    status.into()
}

/// The template's `observedGeneration`; `None` for a zero, which the API server leaves out.
///
/// Readers of these kinds go by counts alone, unless a condition tells them of a failure. So where the counts look
/// finished and the template is not sound, the generation is held back.
fn observed_generation(counts: &PodCounts, copies: &Copies, template: &Value) -> Option<i64> {
    let generations = TemplateGenerations::of(template, copies.are_current)?;
    let has_failure_condition =
        copies.have_failed() && matches!(counts.kind, WorkloadKind::Deployment | WorkloadKind::ReplicaSet);
    let would_mislead = !copies.are_sound() && !has_failure_condition && counts.look_finished(&template["spec"]);
    let generation = if would_mislead { generations.behind } else { generations.observed };
    (generation > 0).then_some(generation)
}

/// The counts in a template's status.
struct PodCounts {
    kind: WorkloadKind,
    by_field: BTreeMap<&'static str, i64>,
}

impl PodCounts {
    /// The copies' sums if each runs a share of the pods, or else the counts of one copy.
    fn of(kind: WorkloadKind, copies: &Copies, merging: &Merging) -> Self {
        let statuses: Vec<_> = if merging.divided || kind == WorkloadKind::DaemonSet {
            copies.statuses().collect()
        } else {
            Vec::from_iter(representative(copies))
        };
        // An override can make copies larger than the spec, and kstatus would wait for the excess to end.
        let most = copies.size_to_show().unwrap_or(i64::MAX).min(i32::MAX.into());
        let mut by_field = BTreeMap::new();
        for field in kind.count_fields().all {
            let total: i64 = statuses.iter().map(|status| count(status, field)).sum();
            by_field.insert(*field, total.min(most));
        }

        let mut counts = Self { kind, by_field };
        // The API server refuses a status that breaks these bounds.
        for field in ["updatedReplicas", "currentReplicas", "readyReplicas"] {
            counts.lower_to(field, counts.get("replicas"));
        }
        counts.lower_to("availableReplicas", counts.get("readyReplicas"));
        if kind == WorkloadKind::ReplicaSet {
            // No Work carries this count. A pod that a ReplicaSet made has all its labels.
            counts.by_field.insert("fullyLabeledReplicas", counts.get("replicas"));
        }
        counts
    }

    fn get(&self, field: &str) -> i64 {
        self.by_field.get(field).copied().unwrap_or(0)
    }

    fn lower_to(&mut self, field: &str, bound: i64) {
        if let Some(count) = self.by_field.get_mut(field) {
            *count = bound.min(*count);
        }
    }

    /// The counts as the API server writes them, which leaves most zeros out.
    fn to_fields(&self) -> Map<String, Value> {
        let required = self.kind.count_fields().required;
        let written = self.by_field.iter().filter(|(field, count)| **count != 0 || required.contains(field));
        written.map(|(field, count)| ((*field).to_owned(), Value::from(*count))).collect()
    }

    /// Whether `kubectl rollout status` or Argo CD could take these counts for a finished rollout.
    fn look_finished(&self, spec: &Value) -> bool {
        let wanted = spec["replicas"].as_i64().unwrap_or(1);
        let updated = self.get("updatedReplicas");
        let available = self.get("availableReplicas");
        match self.kind {
            WorkloadKind::Deployment => updated >= wanted && self.get("replicas") <= updated && available >= updated,
            WorkloadKind::ReplicaSet => available >= wanted,
            WorkloadKind::StatefulSet => {
                let held_back = spec["updateStrategy"]["rollingUpdate"]["partition"].as_i64().unwrap_or(wanted);
                self.get("readyReplicas") >= wanted && updated >= wanted.saturating_sub(held_back)
            }
            WorkloadKind::DaemonSet => {
                let desired = self.get("desiredNumberScheduled");
                spec["updateStrategy"]["type"] == "OnDelete"
                    || (self.get("updatedNumberScheduled") >= desired && self.get("numberAvailable") >= desired)
            }
        }
    }
}

/// A member's count, within the range that the API server takes.
fn count(status: &Value, field: &str) -> i64 {
    status[field].as_i64().unwrap_or(0).clamp(0, i32::MAX.into())
}

/// The status that stands for copies which each run all the replicas. Of those in the worst state, it is the one whose
/// size fits best, and then the one that serves least.
fn representative<'a>(copies: &Copies<'a>) -> Option<&'a Value> {
    let worst_state = copies.worst()?.state;
    let candidates = copies.all.iter().filter(|copy| copy.state == worst_state).map(|copy| copy.status);
    candidates.min_by_key(|status| {
        // A sound copy with no pods was asked for none, so it shows nothing of how the others serve.
        let is_idle = copies.are_sound() && count(status, "replicas") == 0;
        (copies.size_gap(status), is_idle, count(status, "availableReplicas"), count(status, "updatedReplicas"))
    })
}

fn conditions(kind: WorkloadKind, copies: &Copies) -> Vec<Value> {
    match kind {
        WorkloadKind::Deployment => {
            let mut conditions = vec![deployment_available(copies), deployment_progressing(copies)];
            for condition in &mut conditions {
                condition["lastUpdateTime"] = UNDATED.into();
            }
            conditions
        }
        WorkloadKind::ReplicaSet if copies.have_failed() => {
            vec![copies.condition("ReplicaFailure", "True", copies.state.name())]
        }
        _ => Vec::from_iter(copies.reconciling()),
    }
}

/// As in one cluster, a rollout does not end a Deployment's availability.
fn deployment_available(copies: &Copies) -> Value {
    let available = |status, reason| copies.condition("Available", status, reason);
    let not_serving: Vec<_> = copies.all.iter().map(|copy| copy.verdict).filter(|verdict| !verdict.serving).collect();
    let awaits_a_cluster = copies.all.is_empty() && !copies.are_sound();
    if awaits_a_cluster || not_serving.iter().any(|verdict| verdict.state != State::Unknown) {
        available("False", "MinimumReplicasUnavailable")
    } else if not_serving.is_empty() {
        available("True", "MinimumReplicasAvailable")
    } else {
        available("Unknown", State::Unknown.name())
    }
}

fn deployment_progressing(copies: &Copies) -> Value {
    let progressing = |status, reason| copies.condition("Progressing", status, reason);
    match copies.state {
        State::Healthy => progressing("True", "NewReplicaSetAvailable"),
        State::Suspended => progressing("Unknown", "DeploymentPaused"),
        State::Unknown => progressing("Unknown", State::Unknown.name()),
        // This is the only failure that a Deployment's readers know.
        _ if copies.have_failed() => progressing("False", "ProgressDeadlineExceeded"),
        _ => progressing("True", "ReplicaSetUpdated"),
    }
}
