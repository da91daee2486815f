//! Whether a workload has finished rolling out.

use serde_json::Value;

use super::{
    generation,
    read::{self, Fields},
};

/// The counts that pods pass through on their way to serving. Each must have reached the one before it.
pub(super) struct Rollout {
    /// Where the wanted number of pods is: `spec` or `status`, and the field.
    pub(super) wanted: (&'static str, &'static str),
    pub(super) stages: Fields,
}

impl Rollout {
    pub(super) const REPLICAS: Self =
        Self { wanted: ("spec", "replicas"), stages: &["updatedReplicas", "availableReplicas"] };
    pub(super) const NODES: Self =
        Self { wanted: ("status", "desiredNumberScheduled"), stages: &["updatedNumberScheduled", "numberAvailable"] };

    /// Whether the latest spec is observed and every stage is complete. `count` decides what an absent stage means.
    pub(super) fn is_finished(
        &self,
        object: &Value,
        count: fn(&Value, &str) -> Result<i64, String>,
    ) -> Result<bool, String> {
        if !generation::is_current(object)? {
            return Ok(false);
        }
        let (section, field) = self.wanted;
        let mut needed = read::count(&object[section], field)?;
        for stage in self.stages {
            let reached = count(&object["status"], stage)?;
            if reached < needed {
                return Ok(false);
            }
            needed = reached;
        }
        Ok(true)
    }
}
