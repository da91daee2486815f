//! What is fixed for the whole of one run.

use std::time::Duration;

use vitals_controller::Replace;
use vitals_core::{Kind, Name, Settings, mass_failover::Threshold};

use super::servers::{Cluster, Placement};

/// The name of the `ConfigMap` that holds the record of kinds.
pub(crate) const RECORD: &str = "vitals-kinds";

pub(crate) const BESIDE_KARMADA: Replace = Replace { work_status: false, binding_status: false };
pub(crate) const BINDING_STATUS: Replace = Replace { work_status: false, binding_status: true };
pub(crate) const BOTH: Replace = Replace { work_status: true, binding_status: true };

/// The kind that is propagated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Workload {
    /// A custom kind, whose replicas Karmada knows nothing of.
    Widget,
    /// Deployments, with all their replicas in each cluster.
    Duplicated,
    /// Deployments, with a share of their replicas in each cluster.
    Divided,
}

impl Workload {
    pub(super) fn kind(self) -> Kind {
        if self.is_deployment() { Kind::new("apps/v1", "Deployment") } else { Kind::new("example.com/v1", "Widget") }
    }

    pub(super) fn is_deployment(self) -> bool {
        self != Self::Widget
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup {
    pub(super) workload: Workload,
    /// How many templates there are. Each has application failover.
    pub(super) apps: usize,
    pub(super) clusters: &'static [Cluster],
    /// The member that is left to an agent.
    pub(super) pull: Option<Cluster>,
    pub(super) replace: Replace,
    /// Whether the agent replaces its member's `workStatus` although `vitals run` does not replace the others', or the
    /// reverse.
    pub(super) agent_differs: bool,
    pub(super) threshold: Threshold,
    /// How many bytes of whole objects a process keeps.
    pub(super) body_bytes: usize,
    /// How many bindings and Works a process leaves unpacked. With 0 it packs every group but the latest to change.
    pub(super) unpacked_objects: usize,
}

impl Setup {
    /// Thirty Widgets in three Push members, with both controllers replaced and the default hold.
    pub(super) const DEFAULT: Self = Self {
        workload: Workload::Widget,
        apps: 10,
        clusters: &["east", "north", "west"],
        pull: None,
        replace: BOTH,
        agent_differs: false,
        threshold: Threshold { placements: 10, fraction: 0.5 },
        body_bytes: 8 << 20,
        unpacked_objects: 0,
    };

    pub(super) fn placements(self) -> impl Iterator<Item = Placement> {
        (0..self.apps).flat_map(move |app| self.placements_of(app))
    }

    pub(super) fn placements_of(self, app: usize) -> impl Iterator<Item = Placement> {
        self.clusters.iter().map(move |cluster| Placement { app, cluster })
    }

    /// Whether Karmada's `workStatus` is off for a cluster.
    pub(super) fn replaces_work_status(self, cluster: Cluster) -> bool {
        self.replace.work_status != (self.agent_differs && self.pull == Some(cluster))
    }

    /// The flags of `vitals run`, or of the `agent`.
    pub(super) fn settings(self, agent: bool, release: u32) -> Settings {
        Settings {
            is_agent: agent,
            release: release.to_string(),
            record: Name::new("vitals", RECORD),
            replaces_work_status: self.replace.work_status != (agent && self.agent_differs),
            replaces_binding_status: !agent && self.replace.binding_status,
            grace: Duration::from_secs(3),
            threshold: if agent { None } else { Some(self.threshold) },
            ..Settings::default()
        }
    }
}
