//! `vitals agent`: the Work stage alone, inside a member.

use std::{path::PathBuf, process::ExitCode};

use vitals_client::Kubeconfig;
use vitals_controller::{AGENT_LEASE, Replace, Role};
use vitals_core::execution_namespace;

use crate::{
    flags::parse,
    serve::{RoleOptions, ServeFlags},
};

/// Keep one member's Works current from inside it, as a Pull cluster needs
#[derive(clap::Args)]
pub(crate) struct AgentArgs {
    /// The Karmada API server's kubeconfig
    #[arg(long, value_name = "FILE")]
    karmada_kubeconfig: PathBuf,
    /// That kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    karmada_context: Option<String>,
    /// This member's name on the control plane
    #[arg(long, value_name = "NAME", value_parser = cluster_name)]
    cluster_name: String,
    /// The member's own kubeconfig [default: KUBECONFIG, else the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// That kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The Karmada controller that is turned off for this member
    #[arg(long, value_name = "CONTROLLER", value_parser = ["none", "workStatus"], default_value = "none")]
    replace: String,
    #[command(flatten)]
    serve: ServeFlags,
}

impl AgentArgs {
    pub(crate) fn run(self) -> ExitCode {
        let member = Kubeconfig { path: self.kubeconfig, context: self.context, or_home: false };
        let control_plane =
            Kubeconfig { path: Some(self.karmada_kubeconfig), context: self.karmada_context, or_home: false };
        self.serve.run(RoleOptions {
            control_plane,
            lease_namespace: execution_namespace(&self.cluster_name),
            lease_name: AGENT_LEASE.into(),
            role: Role::Agent { cluster: self.cluster_name, member },
            replace: Replace { work_status: self.replace == "workStatus", binding_status: false },
        })
    }
}

fn cluster_name(text: &str) -> Result<String, &'static str> {
    if parse::has_only_name_characters(text) {
        Ok(text.to_owned())
    } else {
        Err("expected a Cluster's name: lower-case letters, digits and '-'")
    }
}
