//! For how long each member has been unseen.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use crate::servers::Cluster;

/// The default `staleAfter`, and some seconds to act on it.
const STALE_AFTER: Duration = Duration::from_secs(120 + 10);

#[derive(Default)]
pub(crate) struct Unseen {
    since: BTreeMap<Cluster, Instant>,
    stale: BTreeSet<Cluster>,
}

impl Unseen {
    /// Notes that Vitals has found a member, or its agent, to be away.
    pub(crate) fn note_away(&mut self, cluster: Cluster, now: Instant) {
        self.since.entry(cluster).or_insert(now);
    }

    pub(crate) fn note_back(&mut self, cluster: Cluster) {
        self.since.remove(cluster);
        self.stale.remove(cluster);
    }

    /// Unseen time runs only while Vitals is up and can read the control plane. What is stale already stays so.
    pub(crate) fn note_interruption(&mut self) {
        self.since.clear();
    }

    pub(super) fn note_rest(&mut self, now: Instant) {
        self.stale.extend(self.since.iter().filter(|(_, since)| now > **since + STALE_AFTER).map(|(name, _)| *name));
    }

    /// Whether Vitals has had the time to find that the member is stale, and has not seen it since.
    pub(super) fn is_stale(&self, cluster: Cluster) -> bool {
        self.stale.contains(cluster)
    }
}
