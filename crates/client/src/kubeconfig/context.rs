//! The settings of one context of a kubeconfig. kube's own loader fails on a `NO_PROXY` that kubectl accepts.

use http::Uri;
use kube::config::{AuthInfo, Context, ExecAuthCluster, Kubeconfig as Document};

use super::error::explain;
use crate::{proxy, tls};

/// The settings of the context called `name`. An error is a clause about the kubeconfig.
pub(super) fn settings(document: &Document, name: Option<&str>) -> Result<kube::Config, String> {
    let name = name.ok_or("it has no current-context; choose one with --context")?;
    let context =
        find_context(document, name).ok_or_else(|| format!("it has no context {name:?}; choose one with --context"))?;
    let cluster = load_cluster(document, context).map_err(|error| explain(&error))?;

    let mut config = cluster_settings(&cluster)?;
    if let Some(namespace) = &context.namespace {
        config.default_namespace.clone_from(namespace);
    }
    config.auth_info = find_user(document, context).cloned().unwrap_or_default();
    if let Some(plugin) = &mut config.auth_info.exec
        && plugin.provide_cluster_info
    {
        plugin.cluster = Some(cluster);
    }
    Ok(config)
}

fn find_context<'a>(document: &'a Document, name: &str) -> Option<&'a Context> {
    let named = document.contexts.iter().find(|named| named.name == name)?;
    named.context.as_ref()
}

fn find_user<'a>(document: &'a Document, context: &Context) -> Option<&'a AuthInfo> {
    let name = context.user.as_ref()?;
    let named = document.auth_infos.iter().find(|named| named.name == *name)?;
    named.auth_info.as_ref()
}

/// The context's cluster in the form that a credential plugin is given, in which the file of authorities has been read.
fn load_cluster(document: &Document, context: &Context) -> Result<ExecAuthCluster, kube::config::KubeconfigError> {
    let named = document.clusters.iter().find(|named| named.name == context.cluster);
    match named.and_then(|named| named.cluster.as_ref()) {
        Some(cluster) => ExecAuthCluster::try_from(cluster),
        None => Err(kube::config::KubeconfigError::LoadClusterOfContext(context.cluster.clone())),
    }
}

/// The settings that do not depend on the user.
fn cluster_settings(cluster: &ExecAuthCluster) -> Result<kube::Config, String> {
    let url: Option<Uri> = cluster.server.as_deref().and_then(|server| server.parse().ok());
    let url = url.ok_or("its cluster's server must be a URL such as https://host:port")?;
    let mut config = kube::Config::new(url);
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or_default();
    config.root_cert = tls::authorities(cluster.certificate_authority_data.as_deref().unwrap_or_default())?;
    config.tls_server_name.clone_from(&cluster.tls_server_name);
    config.proxy_url = match cluster.proxy_url.as_deref() {
        None | Some("") => proxy::from_env(&config.cluster_url)?,
        Some(url) => Some(url.parse().map_err(|_| "its proxy-url is not a URL")?),
    };
    Ok(config)
}
