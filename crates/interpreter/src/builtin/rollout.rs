//! Whether a workload has done what its spec asks.

use serde_json::Value;
use vitals_core::{State, Verdict, condition::Conditions};

use super::judgement::Judgement;
use crate::{
    generation,
    status::read::{self, Fields},
};

/// What decides how many pods a workload wants.
pub(super) enum Scale {
    /// `spec.replicas`.
    Replicas,
    /// The number of nodes, which `status.desiredNumberScheduled` has.
    Nodes,
}

/// The fields of the status under which a kind counts its pods.
pub(super) struct Rollout {
    pub(super) scale: Scale,
    pub(super) existing: &'static str,
    /// `None` for a kind that never replaces a pod.
    pub(super) updated: Option<&'static str>,
    pub(super) available: &'static str,
    /// The types of the conditions that make an unfinished rollout Degraded.
    pub(super) failures: Fields,
}

/// A workload's pods, by those fields.
struct RolloutCounts {
    wanted: i64,
    existing: i64,
    updated: i64,
    available: i64,
}

impl Rollout {
    pub(super) const REPLICAS: Self = Self {
        scale: Scale::Replicas,
        existing: "replicas",
        updated: Some("updatedReplicas"),
        available: "availableReplicas",
        failures: &[],
    };
    pub(super) const NODES: Self = Self {
        scale: Scale::Nodes,
        existing: "currentNumberScheduled",
        updated: Some("updatedNumberScheduled"),
        available: "numberAvailable",
        failures: &[],
    };

    pub(super) fn judge(&self, object: &Value) -> Result<Judgement, String> {
        let Some(status) = read::status(object)? else { return Ok(Judgement::unreported()) };
        if !generation::is_exactly_observed(object)? {
            return Ok(Judgement::outdated());
        }
        let conditions = Conditions::of(status);
        if let Some(progressing) = conditions.find("Progressing")
            && progressing.reason() == "ProgressDeadlineExceeded"
        {
            return Ok(Judgement::quoting(State::Degraded, progressing));
        }

        let RolloutCounts { wanted, existing, updated, available } = self.counts(object)?;
        let strategy = UpdateStrategy::of(object);
        if strategy.is_paused() {
            let message = format!("its rollout is paused, with {available} of {wanted} pods available");
            return Ok(Judgement::new(State::Suspended, "Paused", &message).passing_if(available >= wanted));
        }
        let due = strategy.pods_to_update(wanted)?;
        let needed = wanted.max(updated);
        let availability = format!("{available} of {needed} pods are available");
        Ok(if updated < due {
            self.unfinished(conditions, "Updating", &format!("{updated} of {due} pods are updated"))
        } else if available < needed {
            self.unfinished(conditions, Verdict::PODS_UNAVAILABLE, &availability)
        } else if existing > wanted {
            // The available pods may all be old ones. They do serve, so this is no reason to fail over.
            let message = format!("it has {existing} pods, and wants {wanted}");
            Judgement::new(State::Progressing, "SurplusPods", &message).passing()
        } else {
            Judgement::new(State::Healthy, Verdict::AVAILABLE, &availability)
        })
    }

    fn counts(&self, object: &Value) -> Result<RolloutCounts, String> {
        let status = &object["status"];
        let existing = read::count(status, self.existing)?;
        let available = read::count(status, self.available)?;
        let stated = match self.scale {
            Scale::Replicas => read::number(&object["spec"], "replicas")?,
            Scale::Nodes => read::number(status, "desiredNumberScheduled")?,
        };
        let wanted = stated.unwrap_or(existing);
        let updated = match self.updated {
            Some(field) => read::count(status, field)?,
            None => wanted,
        };
        Ok(RolloutCounts { wanted, existing, updated, available })
    }

    /// The judgement of a rollout that is not over. A condition that tells why goes before this reason and message.
    fn unfinished(&self, conditions: Conditions, reason: &str, message: &str) -> Judgement {
        if let Some(failure) = conditions.find_any_true(self.failures) {
            Judgement::quoting(State::Degraded, failure)
        } else if let Some(hindrance) = conditions.find_true("ReplicaFailure") {
            // A Deployment keeps trying until its deadline.
            Judgement::quoting(State::Progressing, hindrance)
        } else {
            Judgement::new(State::Progressing, reason, message)
        }
    }
}

/// What a workload's spec says about replacing its pods.
#[derive(Clone, Copy)]
pub(super) struct UpdateStrategy<'a> {
    spec: &'a Value,
}

impl<'a> UpdateStrategy<'a> {
    pub(super) fn of(workload: &'a Value) -> Self {
        Self { spec: &workload["spec"] }
    }

    /// Kinds and versions differ in whether a setting lies under `rollingUpdate` or beside it.
    fn setting(self, name: &str) -> &'a Value {
        let strategy = &self.spec["updateStrategy"];
        strategy["rollingUpdate"].get(name).unwrap_or(&strategy[name])
    }

    pub(super) fn is_paused(self) -> bool {
        self.spec["paused"] == true || self.setting("paused") == true
    }

    /// How many of the wanted pods must be updated. With a selector none must, since no status says how many it picks.
    pub(super) fn pods_to_update(self, wanted: i64) -> Result<i64, String> {
        if read::is_any(self.setting("type"), &["OnDelete", "NotUpdate"]) || self.setting("selector").is_object() {
            return Ok(0);
        }
        let of_subsets = read::entries(&self.setting("manualUpdate")["partitions"]).map(|(_, partition)| partition);
        let mut due = wanted;
        for partition in of_subsets.chain([self.setting("partition")]) {
            due = due.saturating_sub(held_back(partition, wanted)?).max(0);
        }
        Ok(due)
    }
}

/// How many pods a partition keeps at their old revision.
fn held_back(partition: &Value, wanted: i64) -> Result<i64, String> {
    if partition.is_null() {
        return Ok(0);
    }
    if let Some(pods) = partition.as_i64() {
        return Ok(pods.max(0));
    }
    let percent = read::text(partition).strip_suffix('%').and_then(|percent| percent.parse::<i64>().ok());
    let percent = percent.ok_or("partition is neither a whole number nor a percentage")?;
    // Kruise rounds up, but short of 100% it updates at least one of several pods.
    let pods = wanted.saturating_mul(percent).saturating_add(99) / 100;
    Ok(if percent < 100 && wanted > 1 { pods.min(wanted - 1) } else { pods })
}
