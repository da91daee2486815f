//! What a binding asks of Karmada's scheduler, and what the scheduler has made of that.

use serde::{Deserialize, Serialize};

use super::read::{BindingSpec, Share, StatusHead};
use crate::{
    annotations,
    condition::{self, Condition},
    object::Metadata,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scheduling {
    /// The replicas to place. This is also zero for a kind that has none.
    pub(crate) replicas: i64,
    /// Whether a policy has given the binding a placement of its own.
    pub(crate) has_placement: bool,
    /// Whether the binding has ever been scheduled.
    pub(crate) has_succeeded: bool,
    /// Whether the scheduler has seen the binding's spec, as far as is known.
    pub(crate) is_current: bool,
    /// The `Scheduled` condition, if that is False and still holds.
    pub(crate) refusal: Option<Condition>,
    /// The clusters of the eviction tasks, whatever their purge mode.
    pub(super) evicted_from: Vec<Box<str>>,
    /// Each cluster's share of the replicas, if Karmada takes the template for a workload.
    shares: Vec<Share>,
}

impl Scheduling {
    pub(super) fn new(metadata: &Metadata, spec: &BindingSpec, status: &StatusHead) -> Self {
        let mut scheduling = Self {
            replicas: spec.replicas,
            has_placement: spec.placement.is_some(),
            has_succeeded: status.last_scheduled_time.is_some(),
            is_current: true,
            refusal: None,
            evicted_from: spec.graceful_eviction_tasks.iter().map(|task| task.from_cluster.clone()).collect(),
            shares: if spec.is_workload() { spec.clusters.clone() } else { Vec::new() },
        };
        if needs_scheduler(metadata, spec) {
            scheduling.is_current = status.scheduler_observed_generation.is_none_or(|seen| seen >= metadata.generation);
            scheduling.refusal = refusal(metadata, spec, status).cloned();
        }
        scheduling
    }

    /// The replicas that the scheduler has given to `cluster`.
    pub(crate) fn share(&self, cluster: &str) -> Option<i64> {
        self.shares.iter().find(|share| *share.cluster == *cluster).map(|share| share.replicas)
    }
}

/// A dependency goes wherever what requires it goes, unless a policy places it as well.
fn needs_scheduler(metadata: &Metadata, spec: &BindingSpec) -> bool {
    spec.required_by.is_empty() || (spec.placement.is_some() && annotations::is_claimed(&metadata.labels))
}

/// The scheduler's refusal of the spec as that is now.
fn refusal<'a>(metadata: &Metadata, spec: &BindingSpec, status: &'a StatusHead) -> Option<&'a Condition> {
    // When an edit that the scheduler has refused is taken back, it has nothing to do, and leaves its refusal in place.
    let placed = spec.clusters.iter().map(|share| share.replicas).fold(0, i64::saturating_add);
    let has_seen_spec = status.scheduler_observed_generation == Some(metadata.generation);
    let is_left_over = spec.is_divided() && placed == spec.replicas && has_seen_spec;
    if is_left_over {
        return None;
    }
    condition::find(&status.conditions, "Scheduled").filter(|scheduled| &*scheduled.status == "False")
}
