//! Which of the members that are left to agents have one.

use std::{collections::HashMap, sync::Arc, time::Instant};

/// What a look at the Lease of a member's agent has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentLease {
    /// An agent holds it.
    Live,
    /// No agent holds it, but one may be handing over to the next. The last finding stands.
    MissedOnce,
    /// The member has no agent.
    Missing,
}

#[derive(Default)]
pub(crate) struct Agents {
    /// For each member of which it is known, whether it has an agent.
    present: HashMap<Arc<str>, bool>,
    /// For each member that has none, since when that has been known.
    missing_since: HashMap<Arc<str>, Instant>,
}

impl Agents {
    pub(crate) fn present(&self) -> &HashMap<Arc<str>, bool> {
        &self.present
    }

    pub(super) fn is_present(&self, cluster: &str) -> Option<bool> {
        self.present.get(cluster).copied()
    }

    pub(super) fn missing_since(&self, cluster: &str) -> Option<Instant> {
        self.missing_since.get(cluster).copied()
    }

    /// Makes the next findings count as the first. The time that a member has been without an agent runs on.
    pub(super) fn forget_findings(&mut self) {
        self.present.clear();
    }

    /// Stores what was found of every member that is left to an agent. Returns the members whose time without an agent
    /// has just begun or ended.
    pub(super) fn update(&mut self, leases: &HashMap<Arc<str>, AgentLease>, now: Instant) -> Vec<Arc<str>> {
        let mut present = HashMap::new();
        for (cluster, lease) in leases {
            let finding = match lease {
                AgentLease::Live => Some(true),
                AgentLease::MissedOnce => self.is_present(cluster),
                AgentLease::Missing => Some(false),
            };
            if let Some(is_present) = finding {
                present.insert(cluster.clone(), is_present);
            }
        }
        if present == self.present {
            return Vec::new();
        }
        self.present = present;
        self.update_times(now)
    }

    fn update_times(&mut self, now: Instant) -> Vec<Arc<str>> {
        let ended = self.missing_since.extract_if(|cluster, _| self.present.get(cluster) != Some(&false));
        let mut changed: Vec<_> = ended.map(|(cluster, _)| cluster).collect();
        for (cluster, is_present) in &self.present {
            if !is_present && !self.missing_since.contains_key(cluster) {
                self.missing_since.insert(cluster.clone(), now);
                changed.push(cluster.clone());
            }
        }
        changed
    }
}
