//! The flags by which a command that a person runs finds the control plane, as kubectl would.

use std::path::PathBuf;

use vitals_client::Kubeconfig;

#[derive(clap::Args)]
pub(crate) struct ControlPlane {
    /// The Karmada API server's kubeconfig [default: KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl ControlPlane {
    /// Whether either flag was given.
    pub(crate) fn is_named(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }

    pub(crate) fn kubeconfig(&self) -> Kubeconfig {
        Kubeconfig { path: self.kubeconfig.clone(), context: self.context.clone(), or_home: true }
    }
}
