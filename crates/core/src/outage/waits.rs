//! How long each sign must last before it is a failure, and how often pods are read meanwhile.

use std::time::Duration;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

/// A policy's settings of time. A setting that is `None` has its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Waits {
    /// The shortest wait, of which the others are multiples.
    pub degraded_after: Option<Duration>,
    /// How long a copy may make no progress.
    pub progress_deadline: Option<Duration>,
}

impl Waits {
    const DEGRADED_AFTER: Duration = Duration::from_mins(1);
    const PROGRESS_DEADLINE: Duration = Duration::from_mins(10);

    pub(crate) fn are_default(&self) -> bool {
        *self == Self::default()
    }

    /// What the waits add to the digest of a policy's settings: nothing, unless one is set. The record of kinds and
    /// histories store this text, so its form must never change.
    pub fn suffix(self) -> String {
        if self.are_default() {
            return String::new();
        }
        let milliseconds = |wait: Option<Duration>| wait.unwrap_or_default().as_millis();
        format!(":{}:{}", milliseconds(self.degraded_after), milliseconds(self.progress_deadline))
    }

    /// The wait for an error that a retry may cure, such as a registry's.
    pub(crate) fn for_error(self) -> Duration {
        self.degraded_after.unwrap_or(Self::DEGRADED_AFTER)
    }

    /// The wait for a refusal by Karmada's scheduler or by a member. Its cause is often an object that is on its way.
    pub(crate) fn for_refusal(self) -> Duration {
        self.for_error().saturating_mul(2)
    }

    /// How long pods that kept crashing must stay up to be believed.
    pub(super) fn for_recovery(self) -> Duration {
        self.for_error().saturating_mul(2)
    }

    /// The wait for what takes time when all is well: a new node, a pod's start, its first metrics.
    pub(super) fn for_start(self) -> Duration {
        self.for_error().saturating_mul(5)
    }

    /// The progress deadline of a workload or a Job that has none of its own.
    pub(super) fn for_progress(self) -> Duration {
        self.progress_deadline.unwrap_or(Self::PROGRESS_DEADLINE)
    }

    /// The pause between two reads of a copy's pods, when the copy has only just stopped being sound.
    pub(crate) fn shortest_pause(self) -> Duration {
        (self.for_error() / 12).max(Duration::from_secs(1))
    }

    /// What that pause grows to while the pods may yet make the copy Degraded.
    pub(super) fn longest_pause_when_undecided(self) -> Duration {
        (self.for_error() / 2).max(self.shortest_pause())
    }

    /// What that pause grows to once the copy is Degraded.
    pub(super) fn longest_pause_when_degraded(self) -> Duration {
        self.for_recovery().max(self.shortest_pause())
    }

    /// What that pause grows to for a kind whose pods give only the cause.
    pub(super) fn longest_pause_for_cause(self) -> Duration {
        self.for_error().saturating_mul(10)
    }
}

/// The length of a wait as a message has it, such as `10m`.
pub(super) fn in_words(length: Duration) -> String {
    format!("{:#}", SignedDuration::try_from(length).unwrap_or(SignedDuration::MAX))
}
