//! Finding the files that make up the kubeconfig, by kubectl's order of precedence, and connecting with them.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{error::KubeconfigError, files::Files, reload::Reloader};
use crate::client::Client;

/// Where to find an API server and its credentials: in the file, else by `KUBECONFIG`, else in the pod's service
/// account.
#[derive(Clone, Debug, Default)]
pub struct Kubeconfig {
    /// A kubeconfig file.
    pub path: Option<PathBuf>,
    /// The context to use in place of the current one.
    pub context: Option<String>,
    /// Whether `~/.kube/config` comes before the service account, as it does for kubectl. With a `context` it always
    /// does, since a service account has no contexts.
    pub or_home: bool,
}

/// What the environment says about kubeconfigs.
#[derive(Default)]
pub(crate) struct Environment {
    /// The value of `KUBECONFIG`.
    pub(crate) kubeconfig: OsString,
    pub(crate) home: Option<PathBuf>,
}

impl Environment {
    fn of_process() -> Self {
        Self { kubeconfig: env::var_os("KUBECONFIG").unwrap_or_default(), home: env::home_dir() }
    }

    /// The paths in `KUBECONFIG`, whether or not they exist.
    fn listed_paths(&self) -> Vec<PathBuf> {
        env::split_paths(&self.kubeconfig).filter(|path| !path.as_os_str().is_empty()).collect()
    }

    /// `~/.kube/config`, unless it is missing.
    fn home_file(&self) -> Option<PathBuf> {
        let path = self.home.as_ref()?.join(".kube/config");
        if is_missing(&path) { None } else { Some(path) }
    }
}

impl Kubeconfig {
    /// A client for the server, whose writes are limited to `qps` a second. No request is sent yet. For as long as the
    /// client lives, it follows changes to the kubeconfig and to the files of its credentials.
    #[expect(clippy::unused_async, reason = "it starts a task, so it must be called in a runtime")]
    pub async fn connect(&self, qps: Option<f64>) -> Result<Client, KubeconfigError> {
        let files = self.locate(&Environment::of_process())?;
        let loaded = files.load(None)?;
        let client = Client::new(&loaded.config, qps).map_err(|reason| files.unusable(reason))?;
        tokio::spawn(Reloader::new(files, loaded).run(Arc::downgrade(&client.server)));
        Ok(client)
    }

    pub(crate) fn locate(&self, environment: &Environment) -> Result<Files, KubeconfigError> {
        Ok(Files { paths: self.paths(environment)?, requested_context: self.context.clone() })
    }

    /// The files to merge, of which the first wins. With none, the pod's service account is to be used.
    pub(crate) fn paths(&self, environment: &Environment) -> Result<Vec<PathBuf>, KubeconfigError> {
        if let Some(path) = &self.path {
            return Ok(vec![path.clone()]);
        }

        let listed = environment.listed_paths();
        if !listed.is_empty() {
            let existing: Vec<_> = listed.into_iter().filter(|path| !is_missing(path)).collect();
            if existing.is_empty() {
                return Err(KubeconfigError::NoListedFile(environment.kubeconfig.clone()));
            }
            return Ok(existing);
        }

        let looks_at_home = self.or_home || self.context.is_some();
        if looks_at_home && let Some(path) = environment.home_file() {
            return Ok(vec![path]);
        }
        match &self.context {
            Some(context) => Err(KubeconfigError::NoFileForContext(context.clone())),
            None => Ok(Vec::new()),
        }
    }
}

/// A file that this process may not look at is not missing. Reading that file will say what is wrong.
fn is_missing(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}
