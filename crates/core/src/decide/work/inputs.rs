//! What a Work's status is computed from, and so which of its results a change calls for again.

use std::hash::Hash;

use crate::{
    Work, condition,
    decide::snapshot::{Manifest, Presence, WatchedWork},
    json::digest_of,
};

/// Digests of all that a Work's status is computed from.
#[derive(Clone, Copy)]
pub(super) struct Inputs {
    /// Of its member objects, of what it has stored, and of any hold.
    objects: u64,
    pub(super) rules: ByResult<u64>,
}

/// One value for each of the three results of the stage.
#[derive(Clone, Copy, Hash)]
pub(super) struct ByResult<T> {
    pub(super) reflect: T,
    pub(super) health: T,
    pub(super) verdict: T,
}

impl ByResult<bool> {
    pub(super) const ALL: Self = Self { reflect: true, health: true, verdict: true };

    pub(super) fn any(self) -> bool {
        self.reflect || self.health || self.verdict
    }
}

impl Inputs {
    /// The inputs of `watched`, with the Work's own status as `work` has it. `held_change` identifies a change of
    /// rule that is held.
    pub(super) fn new(watched: &WatchedWork, work: &Work, held_change: Option<u64>, is_sweep_due: bool) -> Self {
        let members = digest_of_each(watched, |manifest| match manifest.presence {
            Presence::Present { digest, .. } => (true, Some(digest)),
            _ => (manifest.is_seen(), None),
        });
        // Only a verdict depends on the Work's generation.
        let has_conditions = !work.conditions().is_empty();
        let conditions = has_conditions.then(|| (condition::digest(work.conditions()), work.generation));
        // Turning failover on or off changes which rule a Work is to name, even if no result changes.
        let by_verdict = watched.manifests.iter().any(|manifest| manifest.plan.health_rule.is_verdict());
        Self {
            objects: digest_of(&(members, work.manifest_statuses(), conditions, held_change, by_verdict)),
            rules: ByResult {
                reflect: digest_of_each(watched, |manifest| manifest.plan.owned_now(is_sweep_due).reflect),
                health: digest_of_each(watched, |manifest| manifest.plan.owned_now(is_sweep_due).health),
                verdict: digest_of_each(watched, |manifest| manifest.plan.owned_now(is_sweep_due).verdict),
            },
        }
    }

    /// Whether only rules can have changed since the `earlier` inputs.
    pub(super) fn has_same_objects_as(self, earlier: Self) -> bool {
        self.objects == earlier.objects
    }

    /// The results whose rule has changed since the `earlier` inputs.
    pub(super) fn rules_changed_since(self, earlier: Self) -> ByResult<bool> {
        ByResult {
            reflect: earlier.rules.reflect != self.rules.reflect,
            health: earlier.rules.health != self.rules.health,
            verdict: earlier.rules.verdict != self.rules.verdict,
        }
    }
}

/// One digest of what `part` gives for each of the Work's manifests.
pub(super) fn digest_of_each<T: Hash>(watched: &WatchedWork, part: impl Fn(&Manifest) -> T) -> u64 {
    digest_of(&watched.manifests.iter().map(part).collect::<Vec<_>>())
}
