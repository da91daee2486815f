//! Whether a workload has done what its spec asks.

use serde_json::Value;
use vitals_core::{State, Verdict};

use super::{
    conditions, generation,
    judgement::Judgement,
    read::{self, Fields},
};

/// The names under which a kind counts its pods.
pub(super) struct Rollout {
    /// Where the wanted number of pods is: `spec` or `status`, and the field.
    pub(super) wanted: (&'static str, &'static str),
    pub(super) existing: &'static str,
    /// `None` for a kind that never replaces a pod.
    pub(super) updated: Option<&'static str>,
    pub(super) available: &'static str,
    /// The conditions that make an unfinished rollout Degraded.
    pub(super) failures: Fields,
}

impl Rollout {
    pub(super) const REPLICAS: Self = Self {
        wanted: ("spec", "replicas"),
        existing: "replicas",
        updated: Some("updatedReplicas"),
        available: "availableReplicas",
        failures: &[],
    };
    pub(super) const NODES: Self = Self {
        wanted: ("status", "desiredNumberScheduled"),
        existing: "currentNumberScheduled",
        updated: Some("updatedNumberScheduled"),
        available: "numberAvailable",
        failures: &[],
    };

    pub(super) fn judge(&self, object: &Value) -> Result<Judgement, String> {
        let Some(status) = read::status(object)? else { return Ok(Judgement::unreported()) };
        if !generation::is_current(object)? {
            return Ok(Judgement::outdated());
        }
        let progress = conditions::get(status, "Progressing");
        if progress["reason"] == "ProgressDeadlineExceeded" {
            return Ok(Judgement::quoting(State::Degraded, progress));
        }
        let (existing, available) = (read::count(status, self.existing)?, read::count(status, self.available)?);
        let wanted = read::number(&object[self.wanted.0], self.wanted.1)?.unwrap_or(existing);
        let updated = self.updated.map_or(Ok(wanted), |field| read::count(status, field))?;
        let strategy = Strategy(&object["spec"]);
        if strategy.is_paused() {
            let message = format!("its rollout is paused, with {available} of {wanted} pods available");
            return Ok(Judgement::new(State::Suspended, "Paused", &message).passing(available >= wanted));
        }
        let (due, needed) = (strategy.due(wanted)?, wanted.max(updated));
        let availability = format!("{available} of {needed} pods are available");
        Ok(if updated < due {
            self.unfinished(status, "Updating", &format!("{updated} of {due} pods are updated"))
        } else if available < needed {
            self.unfinished(status, Verdict::PODS_UNAVAILABLE, &availability)
        } else if existing > wanted {
            // The available pods may all be old ones. They do serve, so this is no reason to fail over.
            let message = format!("it has {existing} pods, and wants {wanted}");
            Judgement::new(State::Progressing, "SurplusPods", &message).passing(true)
        } else {
            Judgement::new(State::Healthy, Verdict::AVAILABLE, &availability)
        })
    }

    fn unfinished(&self, status: &Value, reason: &str, message: &str) -> Judgement {
        if let Some(failure) = self.failures.iter().find_map(|kind| conditions::find(status, kind)) {
            return Judgement::quoting(State::Degraded, failure);
        }
        // A Deployment keeps trying until its deadline.
        let hindered = conditions::find(status, "ReplicaFailure");
        hindered.map_or_else(
            || Judgement::new(State::Progressing, reason, message),
            |cause| Judgement::quoting(State::Progressing, cause),
        )
    }
}

/// What a workload's spec says about replacing its pods.
#[derive(Clone, Copy)]
pub(super) struct Strategy<'a>(pub(super) &'a Value);

impl<'a> Strategy<'a> {
    /// Kinds and versions differ in whether a setting lies under `rollingUpdate` or beside it.
    fn setting(self, name: &str) -> &'a Value {
        let strategy = &self.0["updateStrategy"];
        strategy["rollingUpdate"].get(name).unwrap_or(&strategy[name])
    }

    pub(super) fn is_paused(self) -> bool {
        self.0["paused"] == true || self.setting("paused") == true
    }

    /// How many of the wanted pods must be updated. A status does not say how many a selector picks, so then none.
    pub(super) fn due(self, wanted: i64) -> Result<i64, String> {
        if read::is_any(self.setting("type"), &["OnDelete", "NotUpdate"]) || self.setting("selector").is_object() {
            return Ok(0);
        }
        let subsets = read::entries(&self.setting("manualUpdate")["partitions"]).map(|(_, partition)| partition);
        let mut partitions = subsets.chain([self.setting("partition")]);
        partitions.try_fold(wanted, |due, partition| Ok(due.saturating_sub(held_back(partition, wanted)?).max(0)))
    }
}

/// The pods that a partition keeps at their old revision.
fn held_back(partition: &Value, wanted: i64) -> Result<i64, String> {
    let percent = read::text(partition).strip_suffix('%').and_then(|percent| percent.parse::<i64>().ok());
    match (partition.as_i64(), percent) {
        (Some(pods), _) => Ok(pods.max(0)),
        (_, Some(percent)) => {
            // Kruise rounds up, but short of 100% it updates one of several pods.
            let pods = wanted.saturating_mul(percent).saturating_add(99) / 100;
            Ok(if percent < 100 && wanted > 1 { pods.min(wanted - 1) } else { pods })
        }
        _ if partition.is_null() => Ok(0),
        _ => Err("partition is neither a whole number nor a percentage".to_owned()),
    }
}
