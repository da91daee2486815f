//! `vitals agent`: the Work stage alone, inside a member.

use std::{path::PathBuf, process::ExitCode};

use vitals_client::Kubeconfig;
use vitals_controller::{AGENT_LEASE, Replace, Role};
use vitals_core::execution_namespace;

use crate::serve::{Placement, ServeFlags};

/// Keep one member's Works current from inside it, as a Pull cluster needs
#[derive(clap::Args)]
pub(crate) struct Args {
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

impl Args {
    pub(crate) fn run(self) -> ExitCode {
        let member = Kubeconfig { path: self.kubeconfig, context: self.context, or_home: false };
        self.serve.run(Placement {
            control_plane: Kubeconfig {
                path: Some(self.karmada_kubeconfig),
                context: self.karmada_context,
                or_home: false,
            },
            namespace: execution_namespace(&self.cluster_name),
            name: AGENT_LEASE.into(),
            role: Role::Agent { cluster: self.cluster_name, member },
            replace: Replace { work_status: self.replace == "workStatus", binding_status: false },
        })
    }
}

fn cluster_name(text: &str) -> Result<String, String> {
    let valid = !text.is_empty() && text.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-');
    valid.then(|| text.into()).ok_or_else(|| "expected a Cluster's name: lower-case letters, digits and '-'".into())
}
