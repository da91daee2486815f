//! `vitals run`: the controller.

use std::{path::PathBuf, process::ExitCode};

use vitals_client::Kubeconfig;
use vitals_controller::{Replace, Role};

use crate::{
    flags::HoldFlags,
    serve::{RoleOptions, ServeFlags},
};

/// Run the controller against a Karmada control plane
#[derive(clap::Args)]
pub(crate) struct RunArgs {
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

impl RunArgs {
    pub(crate) fn run(self) -> ExitCode {
        let cluster_selector = self.cluster_selector.unwrap_or_default();
        self.serve.run(RoleOptions {
            control_plane: Kubeconfig { path: self.kubeconfig, context: self.context, or_home: false },
            role: Role::Central { cluster_selector, hold: self.hold.threshold() },
            replace: self.replace,
            lease_namespace: self.leader_elect_resource_namespace,
            lease_name: self.leader_elect_resource_name,
        })
    }
}

fn replace(text: &str) -> Result<Replace, &'static str> {
    match text.replace(' ', "").as_str() {
        "" | "none" => Ok(Replace { work_status: false, binding_status: false }),
        "bindingStatus" => Ok(Replace { work_status: false, binding_status: true }),
        "workStatus,bindingStatus" | "bindingStatus,workStatus" => {
            Ok(Replace { work_status: true, binding_status: true })
        }
        _ => Err("expected none, bindingStatus, or workStatus,bindingStatus"),
    }
}
