//! What lies between Vitals and the servers.

use std::collections::BTreeSet;

use super::servers::{Cluster, Collection};

#[derive(Default)]
pub(crate) struct Network {
    /// The members that Vitals cannot reach, though Karmada can.
    pub(super) cut_off: BTreeSet<Cluster>,
    /// The members whose API server is down.
    pub(super) dead: BTreeSet<Cluster>,
    /// Whether no process of Vitals can reach the control plane.
    pub(super) control_plane_cut_off: bool,
    /// Whether a watch that has failed must list again. Otherwise it resumes.
    pub(super) expires_watches: bool,
    /// Whether some writes land with no reply.
    pub(super) loses_replies: bool,
    /// A collection whose watches fall behind, with no sign of it.
    pub(super) stalled: Option<Collection>,
}

impl Network {
    /// Whether Vitals can reach a member, or with none, the control plane.
    pub(super) fn reaches(&self, cluster: Option<Cluster>) -> bool {
        match cluster {
            Some(cluster) => !self.cut_off.contains(cluster) && !self.dead.contains(cluster),
            None => !self.control_plane_cut_off,
        }
    }
}
