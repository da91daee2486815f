//! `vitals run`: the controller.

use std::{path::PathBuf, process::ExitCode};

use clap::ArgAction;
use vitals_client::Kubeconfig;
use vitals_controller::{Replace, Role};
use vitals_core::mass_failover::Threshold;

use crate::serve::{Placement, ServeFlags, boolean, positive};

/// Run the controller against a Karmada control plane
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Karmada API server's kubeconfig [default: KUBECONFIG, else the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The Karmada controllers that are turned off: none, bindingStatus, or workStatus,bindingStatus
    #[arg(long, value_name = "CONTROLLERS", value_parser = replace, default_value = "none")]
    replace: Replace,
    /// Watch only the Push members whose Cluster has these labels, and leave the others to agents
    #[arg(long, value_name = "SELECTOR")]
    cluster_selector: Option<String>,
    /// The namespace of the Lease and of the record of kinds
    #[arg(long, value_name = "NAMESPACE", default_value = "karmada-system", help_heading = "Leader election")]
    leader_elect_resource_namespace: String,
    /// The Lease's name; the record of kinds is NAME-kinds
    #[arg(long, value_name = "NAME", default_value = "vitals", help_heading = "Leader election")]
    leader_elect_resource_name: String,
    #[command(flatten)]
    hold: HoldFlags,
    #[command(flatten)]
    serve: ServeFlags,
}

/// When a sweep is held, which `diff` must know too.
#[derive(clap::Args)]
pub(crate) struct HoldFlags {
    /// Hold a new health rule, until it is confirmed, if it would start a mass failover
    #[arg(long, value_name = "BOOL", value_parser = boolean, default_value = "true", help_heading = "Hold")]
    #[arg(action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    hold: bool,
    /// Hold only if at least this many placements with application failover would turn Unhealthy
    #[arg(long, value_name = "COUNT", value_parser = positive, default_value = "10", help_heading = "Hold")]
    hold_min_placements: u32,
    /// Hold only if they are more than this share of the kind's Healthy placements with application failover
    #[arg(long, value_name = "FRACTION", value_parser = fraction, default_value = "0.5", help_heading = "Hold")]
    hold_min_fraction: f64,
}

impl HoldFlags {
    pub(crate) fn threshold(&self) -> Option<Threshold> {
        self.hold.then_some(Threshold { placements: self.hold_min_placements, fraction: self.hold_min_fraction })
    }
}

impl Args {
    pub(crate) fn run(self) -> ExitCode {
        let cluster_selector = self.cluster_selector.unwrap_or_default();
        self.serve.run(Placement {
            control_plane: Kubeconfig { path: self.kubeconfig, context: self.context, or_home: false },
            role: Role::Central { cluster_selector, hold: self.hold.threshold() },
            replace: self.replace,
            namespace: self.leader_elect_resource_namespace,
            name: self.leader_elect_resource_name,
        })
    }
}

fn replace(text: &str) -> Result<Replace, String> {
    let (work_status, binding_status) = match text.replace(' ', "").as_str() {
        "" | "none" => (false, false),
        "bindingStatus" => (false, true),
        "workStatus,bindingStatus" | "bindingStatus,workStatus" => (true, true),
        _ => return Err("expected none, bindingStatus, or workStatus,bindingStatus".into()),
    };
    Ok(Replace { work_status, binding_status })
}

fn fraction(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| (0.0..1.0).contains(share));
    share.ok_or_else(|| "expected a number from 0 up to, but not including, 1".into())
}
