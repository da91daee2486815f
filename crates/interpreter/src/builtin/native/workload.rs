//! The kinds that keep a number of pods running.

use serde_json::Value;
use vitals_core::{Health, StatusItem};

use super::counts;
use crate::Call;
use crate::builtin::{
    Builtin,
    draft::Draft,
    generation::{OBSERVED, Tracking},
    judgement::Judgement,
    merge::{Merge, status_of},
    of_family,
    read::{self, Fields},
    rollout::Rollout,
    shape,
};

pub(super) const KINDS: &[Builtin] = &[
    of_family!(Builtin::native("apps/v1", "Deployment"), DEPLOYMENT),
    of_family!(Builtin::native("apps/v1", "ReplicaSet"), REPLICA_SET),
    of_family!(Builtin::native("apps/v1", "DaemonSet"), DAEMON_SET),
    of_family!(Builtin::native("apps/v1", "StatefulSet"), STATEFUL_SET),
];

const DEPLOYMENT: Workload = Workload {
    counts: &["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"],
    required: &[],
    rollout: Rollout::REPLICAS,
    tracking: Tracking::Native,
};

const REPLICA_SET: Workload = Workload {
    counts: &["replicas", "readyReplicas", "availableReplicas"],
    required: &["replicas"],
    rollout: Rollout { updated: None, failures: &["ReplicaFailure"], ..Rollout::REPLICAS },
    tracking: Tracking::Native,
};

const DAEMON_SET: Workload = Workload {
    counts: &[
        "currentNumberScheduled",
        "desiredNumberScheduled",
        "numberMisscheduled",
        "numberReady",
        "updatedNumberScheduled",
        "numberAvailable",
        "numberUnavailable",
    ],
    required: &["currentNumberScheduled", "desiredNumberScheduled", "numberMisscheduled", "numberReady"],
    rollout: Rollout::NODES,
    tracking: Tracking::Native,
};

const STATEFUL_SET: Workload = Workload {
    counts: &["replicas", "availableReplicas", "readyReplicas", "currentReplicas", "updatedReplicas"],
    required: &["replicas", "availableReplicas"],
    rollout: Rollout::REPLICAS,
    tracking: Tracking::Inferred(stateful_set_seems_current),
};

/// Health includes having observed the spec. So a member that is Unhealthy although all its pods are updated and
/// available is still describing its previous spec, and must not make the rollout look finished.
fn stateful_set_seems_current(item: &StatusItem) -> bool {
    let count = |field| read::count(status_of(item), field).unwrap_or(0);
    let pods = count("replicas");
    let looks_finished = pods > 0 && count("updatedReplicas") >= pods && count("availableReplicas") >= pods;
    !(looks_finished && item.health == Some(Health::Unhealthy))
}

struct Workload {
    /// What is reflected and summed.
    counts: Fields,
    /// The counts that are written even when zero.
    required: Fields,
    rollout: Rollout,
    tracking: Tracking,
}

impl Workload {
    fn reflect(&self, object: &Value) -> Result<Option<Value>, String> {
        let Some(status) = read::status(object)? else { return Ok(None) };
        let mut reflected = counts(status, self.counts)?;
        reflected.extend(counts(status, &[OBSERVED])?);
        self.tracking.reflect(object, &mut reflected);
        let mut reflected = shape::typed(reflected, self.required);
        if matches!(self.tracking, Tracking::Inferred(_)) {
            // Spelt out, or "nothing observed yet" would read as "left out by Karmada".
            reflected.entry(OBSERVED).or_insert(0.into());
        }
        Ok(Some(reflected.into()))
    }

    fn health(&self, object: &Value) -> Result<Judgement, String> {
        self.rollout.judge(object)
    }

    fn aggregate(&self, template: &Value, items: &[StatusItem], call: &Call) -> Result<Value, String> {
        let mut draft = Draft::new(template, items).merge(&[(Merge::Sum, self.counts)])?;
        draft.set(OBSERVED, self.tracking.of(template, items, &call.placement_state).observed()?);
        Ok(draft.typed_over_stored(self.required))
    }
}
