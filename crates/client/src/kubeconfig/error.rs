//! Why a kubeconfig gives no client.

use std::{ffi::OsString, path::PathBuf};

use crate::error::with_causes;

/// Why a kubeconfig gives no client, and what to do about it. It quotes no credential.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KubeconfigError {
    /// None of the files in this value of `KUBECONFIG` exists.
    #[error("no kubeconfig: no file in KUBECONFIG={} exists", .0.display())]
    NoListedFile(OsString),
    /// This context was asked for, and there is no file to look for it in.
    #[error(
        "no kubeconfig has the context {0:?}: KUBECONFIG is not set, and ~/.kube/config does not exist; \
         pass --kubeconfig"
    )]
    NoFileForContext(String),
    /// There is no file, and for this reason there is no service account either.
    #[error("no kubeconfig: pass --kubeconfig, set KUBECONFIG, or run in a pod with a service account ({0})")]
    NoServiceAccount(String),
    /// A kubeconfig was found, and something is wrong with it.
    #[error("cannot use {}: {reason}", describe(files))]
    Unusable {
        /// The files at fault. There are none if the pod's service account is at fault.
        files: Vec<PathBuf>,
        /// A clause about the kubeconfig, such as "its tokenFile is empty".
        reason: String,
    },
}

/// Such as `the kubeconfig first.yaml:second.yaml`.
fn describe(files: &[PathBuf]) -> String {
    let names: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
    format!("the kubeconfig {}", names.join(":")).trim_end().to_owned()
}

/// Turns one of kube's errors into the `reason` of [`KubeconfigError::Unusable`].
pub(super) fn explain(error: &kube::config::KubeconfigError) -> String {
    let cause = match error {
        // The parser's own message quotes the lines around the fault, and those hold credentials.
        kube::config::KubeconfigError::Parse(error) => match error.location() {
            Some(location) => format!("it does not parse at line {}", location.line()),
            None => "it does not parse".to_owned(),
        },
        other => with_causes(other),
    };
    format!("{cause}; pass --kubeconfig a file that kubectl accepts")
}
