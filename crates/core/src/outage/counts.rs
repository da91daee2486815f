//! A workload's counts of pods, and which changes of them are progress.

use serde::{Deserialize, Serialize};

/// A workload's pods, by its status. A history stores this, so fields may be added and never renamed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Counts {
    pub(super) wanted: i64,
    /// The pods of the current revision.
    pub(super) updated: i64,
    /// The pods of earlier revisions.
    pub(super) outdated: i64,
    pub(super) available: i64,
}

impl Counts {
    /// Whether a rollout has made any progress since it had the counts `before`.
    pub(super) fn have_moved_on_from(self, before: Self) -> bool {
        self.available > before.available || self.updated > before.updated || self.outdated < before.outdated
    }

    /// Whether a rollout that had `stalled` at these counts is going again. Scaling alone must not end that failure.
    pub(super) fn have_recovered_from(self, stalled: Self) -> bool {
        let has_gained_pods = self.available > stalled.available && self.lacking() < stalled.lacking();
        let has_replaced_pods = self.outdated < stalled.outdated && self.wanted >= stalled.wanted;
        has_gained_pods || has_replaced_pods
    }

    fn lacking(self) -> i64 {
        self.wanted.saturating_sub(self.available)
    }
}

/// Whether so many `available` pods serve in place of the `expected` ones. There must be one, and they may lack a
/// quarter, or one, or what the workload itself allows to be unavailable.
pub(super) fn is_enough(available: i64, expected: i64, max_unavailable: i64) -> bool {
    let may_lack = (expected / 4).max(1).max(max_unavailable);
    available > 0 && expected.saturating_sub(available) <= may_lack
}
