//! How the controller is told what to do.

use std::{net::SocketAddr, time::Duration};

use vitals_client::Kubeconfig;
use vitals_core::{Name, Settings, mass_failover::Threshold, record};
use vitals_interpreter::Limits;

/// Everything that a controller process needs to know.
#[derive(Clone, Debug)]
pub struct Options {
    /// The Karmada API server.
    pub control_plane: Kubeconfig,
    /// Whether this is the central controller or an agent.
    pub role: Role,
    /// The Karmada controllers that are turned off.
    pub replace: Replace,
    /// How long Karmada gets first, on a stage that it still owns.
    pub grace: Duration,
    /// How many bindings of one kind are worked on at once, in each lane.
    pub concurrency: usize,
    /// A limit on writes a second to the control plane.
    pub qps: Option<f64>,
    /// The sandbox's limits.
    pub limits: Limits,
    /// The namespace of the Lease and of the record of kinds.
    pub namespace: String,
    /// The Lease's name. The record of kinds is this with `-kinds`.
    pub name: String,
    /// The timing of leader election; `None` to lead at once.
    pub election: Option<Election>,
    /// Where to serve `/metrics`.
    pub metrics: Option<SocketAddr>,
    /// Where to serve `/healthz` and `/readyz`.
    pub probes: Option<SocketAddr>,
}

/// The name of an agent's Lease, in its cluster's execution namespace.
pub const AGENT_LEASE: &str = "vitals-agent";

/// Which part of the pipeline a process runs.
#[derive(Clone, Debug)]
pub enum Role {
    /// Every stage, with the Work stage for Push members.
    Central {
        /// A label selector for the members to watch; empty for all.
        cluster_selector: String,
        /// When a sweep is held; `None` for never.
        hold: Option<Threshold>,
    },
    /// The Work stage for one member.
    Agent {
        /// The member's name on the control plane.
        cluster: String,
        /// The member's own API server.
        member: Kubeconfig,
    },
}

/// Which of Karmada's status controllers Vitals stands in for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replace {
    /// `workStatus`: member object to Work.
    pub work_status: bool,
    /// `bindingStatus`: Work to binding and template.
    pub binding_status: bool,
}

/// The timing of leader election.
#[derive(Clone, Copy, Debug)]
pub struct Election {
    /// How long others wait before they take a Lease that is not renewed.
    pub lease_duration: Duration,
    /// How long a leader goes on writing without a renewal.
    pub renew_deadline: Duration,
    /// The pause between attempts.
    pub retry_period: Duration,
}

impl Options {
    /// The part of the options that decisions depend on.
    pub(crate) fn settings(&self) -> Settings {
        let mut settings = Settings {
            replaces_work_status: self.replace.work_status,
            replaces_binding_status: self.replace.binding_status,
            release: env!("VITALS_RELEASE").into(),
            record: record::config_map_name(&Name::new(&self.namespace, &self.name)),
            grace: self.grace,
            ..Settings::default()
        };
        match &self.role {
            Role::Central { cluster_selector, hold } => {
                settings.cluster_selector.clone_from(cluster_selector);
                settings.threshold = *hold;
            }
            Role::Agent { .. } => settings.is_agent = true,
        }
        settings
    }

    /// How many status writes each kind may have in flight in each lane. Under a rate limit, each write holds a turn
    /// that the other lane has to wait for, so a quarter of a second's worth is enough.
    pub(crate) fn writers(&self) -> usize {
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast is to round down")]
        let within_limit = self.qps.map_or(u16::MAX, |qps| (qps / 4.0) as u16);
        self.concurrency.min(within_limit.into()).max(1)
    }
}
