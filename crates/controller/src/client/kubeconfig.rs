//! Finding and reading a kubeconfig, and following it when it changes, which kube does not.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use kube::config::{self, AuthInfo, ExecAuthCluster, KubeconfigError};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use tokio::time::{sleep, timeout};

use super::{Client, Server, authorities, backoff, chain, connection::Link, proxy};
use crate::Error;

const REREAD: Duration = Duration::from_secs(10);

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
    /// A client for the server, limited to `qps` requests a second. It follows later changes to the kubeconfig.
    #[expect(clippy::unused_async, reason = "it starts a task, so it must be called in a runtime")]
    pub(crate) async fn connect(&self, qps: Option<f64>) -> Result<Client, Error> {
        let (server, context) = self.load(None).map_err(Error::new)?;
        let client = Client::new(&server, qps).map_err(|reason| Error::new(self.unusable(&reason)))?;
        tokio::spawn(self.clone().follow(client.slot(), server, context));
        Ok(client)
    }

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
                let once = this.path.as_ref().is_some_and(|path| !path.is_file());
                let (server, name) = if once { (known.clone(), name) } else { this.load(name)? };
                let wanted = !is_same(&server, &known) || (doubted && server.config.auth_info.exec.is_some());
                let link = wanted.then(|| Link::new(&server)).transpose().map_err(|reason| this.unusable(&reason))?;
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
        let in_pod = std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
        let file = match &self.path {
            Some(path) => config::Kubeconfig::read_from(path).map(Some),
            None if self.or_home && !in_pod => config::Kubeconfig::read().map(Some),
            None => config::Kubeconfig::from_env(),
        };
        let (config, context) = if let Some(file) = file.map_err(|error| self.unusable(&explain(&error)))? {
            let in_use = in_use.filter(|name| file.contexts.iter().any(|context| context.name == *name));
            let context = self.context.clone().or(in_use).or(file.current_context.clone());
            (select(file, context.as_deref()), context)
        } else {
            let cure = "pass --kubeconfig, set KUBECONFIG, or run in a pod with a service account";
            (Ok(kube::Config::incluster().map_err(|error| format!("no kubeconfig: {cure} ({error})"))?), None)
        };
        Ok((config.and_then(with_files).map_err(|reason| self.unusable(&reason))?, context))
    }

    fn unusable(&self, reason: &str) -> String {
        let place = self.path.as_ref().map(|path| format!(" {}", path.display())).unwrap_or_default();
        format!("cannot use the kubeconfig{place}: {reason}")
    }
}

/// One context's settings. kube's own loader fails on a `NO_PROXY` that kubectl accepts.
fn select(file: config::Kubeconfig, context: Option<&str>) -> Result<kube::Config, String> {
    let name = context.ok_or("it has no current-context; choose one with --context")?;
    let context = file.contexts.into_iter().find(|context| context.name == name).and_then(|named| named.context);
    let context = context.ok_or_else(|| format!("it has no context {name:?}; choose one with --context"))?;
    let cluster = file.clusters.into_iter().find(|named| named.name == context.cluster).and_then(|named| named.cluster);
    let cluster = cluster.ok_or(KubeconfigError::LoadClusterOfContext(context.cluster));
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

fn explain(error: &KubeconfigError) -> String {
    let cause = match error {
        // The parser quotes the lines around the fault, and those hold credentials.
        KubeconfigError::Parse(error) => {
            let line = error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default();
            format!("it does not parse{line}")
        }
        other => chain(other),
    };
    format!("{cause}; pass --kubeconfig a file that kubectl accepts")
}
