//! The flags that decisions depend on.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Name, Operation, RuleId, mass_failover::Threshold, rules::RuleSet};

/// The flags that decisions depend on. The leader notes some beside the record, for the commands that explain it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    /// Whether Karmada's `workStatus` controller is off.
    #[serde(rename = "workStatus")]
    pub replaces_work_status: bool,
    /// Whether Karmada's `bindingStatus` controller is off.
    #[serde(rename = "bindingStatus")]
    pub replaces_binding_status: bool,
    /// The label selector for the members to watch; empty for all.
    pub cluster_selector: String,
    /// Tells this build of Vitals from any other whose rules may differ.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub release: String,
    /// The `ConfigMap` that holds the record of kinds.
    #[serde(skip)]
    pub record: Name,
    /// Whether this process runs only the Work stage.
    #[serde(skip)]
    pub is_agent: bool,
    /// How long Karmada gets first, on a stage that it still owns.
    #[serde(skip)]
    pub grace: Duration,
    /// When a change of rule is held; `None` for never.
    #[serde(skip)]
    pub threshold: Option<Threshold>,
}

impl Settings {
    /// The part that the leader notes beside the record.
    #[must_use]
    pub fn noted(&self) -> Self {
        // Beside Karmada no rule is named for a release, and a leader with default flags has nothing to note.
        let replaces_any = self.replaces_work_status || self.replaces_binding_status;
        Self {
            replaces_work_status: self.replaces_work_status,
            replaces_binding_status: self.replaces_binding_status,
            cluster_selector: self.cluster_selector.clone(),
            release: if replaces_any { self.release.clone() } else { String::new() },
            ..Self::default()
        }
    }

    /// Whether the Karmada controller that would write the result of `operation` is off.
    pub fn replaces(&self, operation: Operation) -> bool {
        match operation {
            Operation::AggregateStatus => self.replaces_binding_status,
            _ => self.replaces_work_status,
        }
    }

    /// Whether Karmada's `bindingStatus` is known to run. An agent cannot know, and judges for either case.
    pub fn is_beside_karmada(&self) -> bool {
        !self.replaces_binding_status && !self.is_agent
    }

    /// Names the one of `rules` that sets Karmada's health under these flags.
    pub(crate) fn health_rule(&self, rules: &RuleSet) -> RuleId {
        if let Some(digest) = &rules.health.digest {
            RuleId::new(digest)
        } else if let Some(failover) = rules.failover() {
            RuleId::of_verdict(&failover.digest, &self.release)
        } else if self.replaces_work_status {
            RuleId::of_builtin(&self.release)
        } else {
            RuleId::default()
        }
    }
}
