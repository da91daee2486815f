//! Reading and merging the files of a kubeconfig.

use std::path::{Path, PathBuf};

use kube::config::Kubeconfig as Document;

use super::{
    context, credentials,
    error::{KubeconfigError, explain},
};
use crate::server_config::ServerConfig;

/// The files of a kubeconfig. They are chosen once, so that a file which goes missing does not move a running process
/// to the cluster of the next file.
#[derive(Clone)]
pub(crate) struct Files {
    /// Empty stands for the pod's service account.
    pub(super) paths: Vec<PathBuf>,
    /// The context that the user named, if any.
    pub(super) requested_context: Option<String>,
}

/// What the files said when they were read.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub(crate) config: ServerConfig,
    /// The name of the context that `config` came from. A service account has none.
    pub(crate) context: Option<String>,
}

impl Files {
    /// Reads the files, and those of the credentials. `context_in_use` is the context of the last load, if any.
    pub(crate) fn load(&self, context_in_use: Option<&str>) -> Result<Loaded, KubeconfigError> {
        if self.paths.is_empty() {
            return self.load_service_account();
        }
        let document = self.merge()?;
        let context = self.choose_context(&document, context_in_use);
        let config = context::settings(&document, context.as_deref())
            .and_then(credentials::read_into)
            .map_err(|reason| self.unusable(reason))?;
        Ok(Loaded { config, context })
    }

    /// Whether any of the files is a pipe, and so can be read only once.
    pub(super) fn include_a_pipe(&self) -> bool {
        self.paths.iter().any(|path| is_pipe(path))
    }

    pub(super) fn unusable(&self, reason: String) -> KubeconfigError {
        KubeconfigError::Unusable { files: self.paths.clone(), reason }
    }

    fn load_service_account(&self) -> Result<Loaded, KubeconfigError> {
        let settings =
            kube::Config::incluster().map_err(|error| KubeconfigError::NoServiceAccount(error.to_string()))?;
        let config = credentials::read_into(settings).map_err(|reason| self.unusable(reason))?;
        Ok(Loaded { config, context: None })
    }

    fn merge(&self) -> Result<Document, KubeconfigError> {
        let mut merged = Document::default();
        for path in &self.paths {
            let blame_file = |error| KubeconfigError::Unusable { files: vec![path.clone()], reason: explain(&error) };
            let mut document = Document::read_from(path).map_err(blame_file)?;
            // kubectl writes an empty name where none is set, and then goes by the next file's.
            document.current_context = document.current_context.filter(|name| !name.is_empty());
            merged = merged.merge(document).map_err(blame_file)?;
        }
        Ok(merged)
    }

    /// The context in use is kept while it exists, so that `kubectl config use-context` does not move a running process
    /// to another cluster.
    fn choose_context(&self, document: &Document, in_use: Option<&str>) -> Option<String> {
        if let Some(requested) = &self.requested_context {
            return Some(requested.clone());
        }
        if let Some(in_use) = in_use
            && document.contexts.iter().any(|context| context.name == in_use)
        {
            return Some(in_use.to_owned());
        }
        document.current_context.clone()
    }
}

#[cfg(unix)]
fn is_pipe(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo())
}

#[cfg(not(unix))]
fn is_pipe(path: &Path) -> bool {
    path.to_string_lossy().starts_with(r"\\.\pipe\")
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::fd::AsRawFd;

    use super::*;

    #[test]
    fn only_a_pipe_is_not_read_again() {
        let (reader, _writer) = std::io::pipe().unwrap();
        assert!(is_pipe(Path::new(&format!("/dev/fd/{}", reader.as_raw_fd()))));
        for path in ["/dev/null", "no-such-file", "Cargo.toml"] {
            assert!(!is_pipe(Path::new(path)), "{path}");
        }
    }
}
