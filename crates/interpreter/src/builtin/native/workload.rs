//! The kinds that keep a number of pods running.

use serde_json::Value;
use vitals_core::{Health, StatusItem};

use crate::{
    Call,
    builtin::{
        draft::Draft,
        judgement::Judgement,
        reflect,
        rollout::Rollout,
        rules::{Builtin, of_family},
        spelling,
    },
    generation::{CatchUp, OBSERVED, Tracking},
    status::{
        members::status_of,
        read::{self, Fields},
    },
};

pub(in crate::builtin) const KINDS: &[Builtin] = &[
    of_family!(Builtin::native("apps/v1", "Deployment"), DEPLOYMENT),
    of_family!(Builtin::native("apps/v1", "ReplicaSet"), REPLICA_SET),
    of_family!(Builtin::native("apps/v1", "DaemonSet"), DAEMON_SET),
    of_family!(Builtin::native("apps/v1", "StatefulSet"), STATEFUL_SET),
];

/// The counts in a workload's status that its Works carry.
#[derive(Clone, Copy)]
pub(crate) struct CountFields {
    pub(crate) all: Fields,
    /// Those that the API server writes even when they are zero.
    pub(crate) required: Fields,
}

impl CountFields {
    pub(crate) const DEPLOYMENT: Self = Self {
        all: &["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"],
        required: &[],
    };
    pub(crate) const REPLICA_SET: Self =
        Self { all: &["replicas", "readyReplicas", "availableReplicas"], required: &["replicas"] };
    pub(crate) const DAEMON_SET: Self = Self {
        all: &[
            "currentNumberScheduled",
            "desiredNumberScheduled",
            "numberMisscheduled",
            "numberReady",
            "updatedNumberScheduled",
            "numberAvailable",
            "numberUnavailable",
        ],
        required: &["currentNumberScheduled", "desiredNumberScheduled", "numberMisscheduled", "numberReady"],
    };
    pub(crate) const STATEFUL_SET: Self = Self {
        all: &["replicas", "availableReplicas", "readyReplicas", "currentReplicas", "updatedReplicas"],
        required: &["replicas", "availableReplicas"],
    };
}

const DEPLOYMENT: NativeWorkload =
    NativeWorkload { counts: CountFields::DEPLOYMENT, rollout: Rollout::REPLICAS, tracking: Tracking::AtLeast };

const REPLICA_SET: NativeWorkload = NativeWorkload {
    counts: CountFields::REPLICA_SET,
    rollout: Rollout { updated: None, failures: &["ReplicaFailure"], ..Rollout::REPLICAS },
    tracking: Tracking::AtLeast,
};

const DAEMON_SET: NativeWorkload =
    NativeWorkload { counts: CountFields::DAEMON_SET, rollout: Rollout::NODES, tracking: Tracking::AtLeast };

const STATEFUL_SET: NativeWorkload = NativeWorkload {
    counts: CountFields::STATEFUL_SET,
    rollout: Rollout::REPLICAS,
    tracking: Tracking::AtLeastOrInferred(stateful_set_seems_current),
};

/// Health includes having observed the spec. So a member that is Unhealthy although all its pods are updated and
/// available is still describing its previous spec, and must not make the rollout look finished.
fn stateful_set_seems_current(item: &StatusItem) -> bool {
    let count = |field| read::count(status_of(item), field).unwrap_or(0);
    let pods = count("replicas");
    let looks_finished = pods > 0 && count("updatedReplicas") >= pods && count("availableReplicas") >= pods;
    !(looks_finished && item.health == Some(Health::Unhealthy))
}

struct NativeWorkload {
    /// These are reflected and summed.
    counts: CountFields,
    rollout: Rollout,
    tracking: Tracking,
}

impl NativeWorkload {
    fn reflect(&self, object: &Value) -> Result<Option<Value>, String> {
        let Some(status) = read::status(object)? else { return Ok(None) };
        let mut reflected = reflect::counts(status, self.counts.all)?;
        reflected.extend(reflect::counts(status, &[OBSERVED])?);
        self.tracking.reflect(object, &mut reflected);
        let mut reflected = spelling::like_go(reflected, self.counts.required);
        if matches!(self.tracking, Tracking::AtLeastOrInferred(_)) {
            // The zero is spelt out, or "nothing observed yet" would read as "left out by Karmada".
            reflected.entry(OBSERVED).or_insert(0.into());
        }
        Ok(Some(reflected.into()))
    }

    fn health(&self, object: &Value) -> Result<Judgement, String> {
        self.rollout.judge(object)
    }

    fn aggregate(&self, template: &Value, items: &[StatusItem], call: &Call) -> Result<Value, String> {
        let mut draft = Draft::new(template, items);
        draft.sum(self.counts.all)?;
        let catch_up = CatchUp::new(self.tracking, template, items, &call.placement_state);
        draft.set(OBSERVED, catch_up.observed_generation()?);
        Ok(draft.finish_like_go_over_stored(self.counts.required))
    }
}
