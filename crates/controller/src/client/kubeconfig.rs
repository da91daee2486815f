//! Finding and reading a kubeconfig.

use std::path::PathBuf;

use kube::config::{self, KubeConfigOptions, KubeconfigError};

use super::{Client, Server, chain};
use crate::Error;

/// Where to find an API server and its credentials: the file, else `KUBECONFIG`, else the pod's service account.
#[derive(Clone, Debug, Default)]
pub struct Kubeconfig {
    /// A kubeconfig file.
    pub path: Option<PathBuf>,
    /// The context to use in place of the current one.
    pub context: Option<String>,
    /// Whether `~/.kube/config` comes before the service account, as it does for kubectl.
    pub or_home: bool,
}

impl Kubeconfig {
    /// A client for the server, limited to `qps` requests a second.
    pub(crate) async fn connect(&self, qps: Option<f64>) -> Result<Client, Error> {
        let unusable = |reason: String| {
            let place = self.path.as_ref().map(|path| format!(" {}", path.display())).unwrap_or_default();
            Error::new(format!("cannot use the kubeconfig{place}: {reason}"))
        };
        let in_pod = std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
        let file = match &self.path {
            Some(path) => config::Kubeconfig::read_from(path).map(Some),
            None if self.or_home && !in_pod => config::Kubeconfig::read().map(Some),
            None => config::Kubeconfig::from_env(),
        };
        let config = match file.map_err(|error| unusable(explain(&error)))? {
            Some(file) => {
                let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
                let config = kube::Config::from_custom_kubeconfig(file, &options).await;
                config.map_err(|error| unusable(explain(&error)))?
            }
            None => kube::Config::incluster().map_err(|error| {
                Error::new(format!(
                    "no kubeconfig: pass --kubeconfig, set KUBECONFIG, or run in a pod with a service account ({error})"
                ))
            })?,
        };
        Client::new(&Server::from(config), qps).map_err(unusable)
    }
}

fn explain(error: &KubeconfigError) -> String {
    let cause = match error {
        // The parser quotes the lines around the fault, and those hold credentials.
        KubeconfigError::Parse(error) => {
            let line = error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default();
            format!("it does not parse{line}")
        }
        KubeconfigError::CurrentContextNotSet => return "it has no current-context; choose one with --context".into(),
        KubeconfigError::LoadContext(name) => return format!("it has no context {name:?}; choose one with --context"),
        other => chain(other),
    };
    format!("{cause}; pass --kubeconfig a file that kubectl accepts")
}
