//! Which files make up the kubeconfig, by kubectl's order of precedence.

use std::{env, ffi::OsString, path::PathBuf};

/// Where to find an API server and its credentials: the file, else `KUBECONFIG`, else the pod's service account.
#[derive(Clone, Debug, Default)]
pub struct Kubeconfig {
    /// A kubeconfig file.
    pub path: Option<PathBuf>,
    /// The context to use in place of the current one.
    pub context: Option<String>,
    /// Whether `~/.kube/config` comes before the service account, as it does for kubectl. With a `context` it always
    /// does, since a service account has none.
    pub or_home: bool,
}

/// What the environment says about kubeconfigs.
#[derive(Default)]
pub(super) struct Environment {
    /// The value of `KUBECONFIG`.
    pub(super) kubeconfig: OsString,
    pub(super) home: Option<PathBuf>,
}

impl Environment {
    pub(super) fn of_process() -> Self {
        Self { kubeconfig: env::var_os("KUBECONFIG").unwrap_or_default(), home: env::home_dir() }
    }
}

impl Kubeconfig {
    /// The files to merge, of which the first wins. With none, the pod's service account is to be used.
    pub(super) fn files(&self, environment: &Environment) -> Result<Vec<PathBuf>, String> {
        if let Some(path) = &self.path {
            return Ok(vec![path.clone()]);
        }
        // A file that may not be looked at is not missing. Reading it will say what is wrong.
        let is_missing = |path: &PathBuf| matches!(path.try_exists(), Ok(false));

        let mut listed: Vec<_> =
            env::split_paths(&environment.kubeconfig).filter(|path| !path.as_os_str().is_empty()).collect();
        if !listed.is_empty() {
            listed.retain(|path| !is_missing(path));
            if listed.is_empty() {
                return Err(format!(
                    "no kubeconfig: no file in KUBECONFIG={} exists",
                    environment.kubeconfig.display()
                ));
            }
            return Ok(listed);
        }

        if (self.or_home || self.context.is_some())
            && let Some(home) = &environment.home
        {
            let path = home.join(".kube/config");
            if !is_missing(&path) {
                return Ok(vec![path]);
            }
        }
        match &self.context {
            Some(context) => Err(format!(
                "no kubeconfig has the context {context:?}: KUBECONFIG is not set, and ~/.kube/config does not exist; \
                 pass --kubeconfig"
            )),
            None => Ok(Vec::new()),
        }
    }
}
