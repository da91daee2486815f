//! Reading a kubeconfig, and following it when it changes, which kube does not.

use std::{
    path::{Path, PathBuf},
    slice,
    sync::{Arc, Weak},
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use kube::config::{self, AuthInfo, ExecAuthCluster};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use tokio::time::{sleep, timeout};

use super::{
    Client, Kubeconfig, Server, authorities, backoff, connection::Link, location::Environment, proxy, with_causes,
};

const REREAD: Duration = Duration::from_secs(10);

/// Why a kubeconfig gives no client, and what to do about it. It quotes no credential.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct KubeconfigError(String);

impl Kubeconfig {
    /// A client for the server, limited to `qps` requests a second. It follows later changes to the kubeconfig.
    #[expect(clippy::unused_async, reason = "it starts a task, so it must be called in a runtime")]
    pub async fn connect(&self, qps: Option<f64>) -> Result<Client, KubeconfigError> {
        let located = self.locate(&Environment::of_process()).map_err(KubeconfigError)?;
        let (server, context) = located.load(None).map_err(KubeconfigError)?;
        let client = Client::new(&server, qps).map_err(|reason| KubeconfigError(unusable(&located.files, &reason)))?;
        tokio::spawn(located.follow(client.slot(), server, context));
        Ok(client)
    }

    pub(super) fn locate(&self, environment: &Environment) -> Result<Located, String> {
        Ok(Located { files: self.files(environment)?, context: self.context.clone() })
    }
}

/// A kubeconfig whose files are chosen. They are chosen once, so that a file which goes missing does not move a running
/// process to the cluster of the next.
#[derive(Clone)]
pub(super) struct Located {
    /// Empty for the pod's service account.
    files: Vec<PathBuf>,
    context: Option<String>,
}

impl Located {
    /// Reads it again now and then, and at once when the credentials are in doubt.
    async fn follow(self, slot: Weak<Mutex<Arc<Link>>>, mut server: Server, mut context: Option<String>) {
        let (mut doubts, mut told) = (0, None);
        while let Some(link) = slot.upgrade().map(|slot| slot.lock().clone()) {
            sleep(backoff(doubts + 4, REREAD)).await;
            let doubted = timeout(REREAD, link.doubted.notified()).await.is_ok();
            doubts = if doubted { (doubts + 1).min(8) } else { 0 };
            let (this, known, name) = (self.clone(), server.clone(), context.clone());
            let renewal = tokio::task::spawn_blocking(move || {
                // A pipe can be read only once.
                let once = this.files.iter().any(|path| is_pipe(path));
                let (server, name) = if once { (known.clone(), name) } else { this.load(name)? };
                let wanted = !is_same(&server, &known) || (doubted && server.config.auth_info.exec.is_some());
                let link =
                    wanted.then(|| Link::new(&server)).transpose().map_err(|reason| unusable(&this.files, &reason))?;
                Ok::<_, String>(link.map(|link| (link, server, name)))
            });
            match (renewal.await, slot.upgrade()) {
                (Ok(Ok(Some((link, newer, name)))), Some(slot)) => {
                    if !is_same(&newer, &server) {
                        tracing::info!(
                            server = link.address,
                            "the kubeconfig or its credentials changed; reconnecting"
                        );
                    }
                    std::mem::replace(&mut *slot.lock(), link).replaced.cancel();
                    (server, context, told) = (newer, name, None);
                }
                (Ok(Err(reason)), _) if told.as_ref() != Some(&reason) => {
                    tracing::warn!("{reason}. The last one that could be used stays in use");
                    told = Some(reason);
                }
                _ => {}
            }
        }
    }

    /// The server and its context's name. The context `in_use` is kept while it exists, so that `kubectl config
    /// use-context` does not move a running process to another cluster.
    pub(super) fn load(&self, in_use: Option<String>) -> Result<(Server, Option<String>), String> {
        let (config, context) = if let Some(file) = self.merge()? {
            let in_use = in_use.filter(|name| file.contexts.iter().any(|context| context.name == *name));
            let context = self.context.clone().or(in_use).or(file.current_context.clone());
            (select(file, context.as_deref()), context)
        } else {
            let cure = "pass --kubeconfig, set KUBECONFIG, or run in a pod with a service account";
            (Ok(kube::Config::incluster().map_err(|error| format!("no kubeconfig: {cure} ({error})"))?), None)
        };
        Ok((config.and_then(with_files).map_err(|reason| unusable(&self.files, &reason))?, context))
    }

    /// The files as one, if there are any.
    fn merge(&self) -> Result<Option<config::Kubeconfig>, String> {
        let mut merged: Option<config::Kubeconfig> = None;
        for path in &self.files {
            let refusal = |error| unusable(slice::from_ref(path), &explain(&error));
            let mut file = config::Kubeconfig::read_from(path).map_err(refusal)?;
            // kubectl writes an empty name where none is set, and then goes by the next file's.
            file.current_context = file.current_context.filter(|name| !name.is_empty());
            merged = Some(merged.unwrap_or_default().merge(file).map_err(refusal)?);
        }
        Ok(merged)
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

fn unusable(files: &[PathBuf], reason: &str) -> String {
    let names: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
    let subject = format!("the kubeconfig {}", names.join(":"));
    format!("cannot use {}: {reason}", subject.trim_end())
}

/// One context's settings. kube's own loader fails on a `NO_PROXY` that kubectl accepts.
fn select(file: config::Kubeconfig, context: Option<&str>) -> Result<kube::Config, String> {
    let name = context.ok_or("it has no current-context; choose one with --context")?;
    let context = file.contexts.into_iter().find(|context| context.name == name).and_then(|named| named.context);
    let context = context.ok_or_else(|| format!("it has no context {name:?}; choose one with --context"))?;
    let cluster = file.clusters.into_iter().find(|named| named.name == context.cluster).and_then(|named| named.cluster);
    let cluster = cluster.ok_or(config::KubeconfigError::LoadClusterOfContext(context.cluster));
    let cluster = cluster.and_then(|cluster| ExecAuthCluster::try_from(&cluster)).map_err(|error| explain(&error))?;
    let user = file.auth_infos.into_iter().find(|user| Some(&user.name) == context.user.as_ref());

    let url = cluster.server.as_deref().and_then(|server| server.parse().ok());
    let mut config = kube::Config::new(url.ok_or("its cluster's server must be a URL such as https://host:port")?);
    config.default_namespace = context.namespace.unwrap_or(config.default_namespace);
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or_default();
    config.root_cert = authorities(cluster.certificate_authority_data.as_deref().unwrap_or_default())?;
    config.tls_server_name.clone_from(&cluster.tls_server_name);
    config.proxy_url = match cluster.proxy_url.as_deref().filter(|url| !url.is_empty()) {
        Some(url) => Some(url.parse().map_err(|_| "its proxy-url is not a URL")?),
        None => proxy::from_env(&config.cluster_url)?,
    };
    config.auth_info = user.and_then(|named| named.auth_info).unwrap_or_default();
    if let Some(plugin) = config.auth_info.exec.as_mut().filter(|plugin| plugin.provide_cluster_info) {
        plugin.cluster = Some(cluster);
    }
    Ok(config)
}

/// Reads the files that hold the credentials, so that a change to one is a change to the result.
fn with_files(mut config: kube::Config) -> Result<Server, String> {
    let read = |path: String| std::fs::read(&path).map_err(|error| format!("cannot read {path}: {error}"));
    let user: &mut AuthInfo = &mut config.auth_info;
    let inline = user.token.take().map(|token| token.expose_secret().as_bytes().to_vec());
    // The file comes first, as for kubectl.
    let token = match user.token_file.take().filter(|path| !path.is_empty()).map(read) {
        Some(Ok(token)) if !token.trim_ascii().is_empty() => Some(token),
        Some(read) if inline.is_none() => Some(read.and(Err("its tokenFile is empty".into()))?),
        _ => inline.filter(|token| !token.is_empty()),
    };
    user.token = token.map(|token| bearer(&token).ok_or("its token is not one line of text")).transpose()?;

    let pem = |data: Option<&str>, path: Option<String>| match data.filter(|data| !data.is_empty()) {
        Some(data) => STANDARD.decode(data).map(Some).map_err(|_| "its client certificate or key is not base64".into()),
        None => path.filter(|path| !path.is_empty()).map(read).transpose(),
    };
    let certificate = pem(user.client_certificate_data.take().as_deref(), user.client_certificate.take())?;
    let key = pem(user.client_key_data.take().as_ref().map(ExposeSecret::expose_secret), user.client_key.take())?;
    let identity = (certificate.is_some() || key.is_some()).then(|| [certificate, key].map(Option::unwrap_or_default));
    Ok(Server { identity, ..config.into() })
}

/// A token without what an editor puts around it. kube panics on one that is not a header's value.
pub(super) fn bearer(token: &[u8]) -> Option<SecretString> {
    let token = str::from_utf8(token).ok()?.trim_start_matches('\u{feff}').trim();
    (!token.is_empty() && http::HeaderValue::from_str(token).is_ok()).then(|| token.into())
}

fn is_same(one: &Server, other: &Server) -> bool {
    let [one, other] = [one, other].map(|Server { config, identity, .. }| {
        let trust = (&config.root_cert, &config.tls_server_name, config.accept_invalid_certs);
        (&config.cluster_url, &config.proxy_url, trust, identity, serde_json::to_value(&config.auth_info).ok())
    });
    one == other
}

fn explain(error: &config::KubeconfigError) -> String {
    let cause = match error {
        // The parser quotes the lines around the fault, and those hold credentials.
        config::KubeconfigError::Parse(error) => {
            let line = error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default();
            format!("it does not parse{line}")
        }
        other => with_causes(other),
    };
    format!("{cause}; pass --kubeconfig a file that kubectl accepts")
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
