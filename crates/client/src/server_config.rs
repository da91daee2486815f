//! How to reach one server: its address, the proxy on the way, whom to trust, and the credentials.

use http::{HeaderMap, HeaderValue, header::USER_AGENT};
use secrecy::SecretString;

use crate::tls::Identity;

/// kube's settings for a server, with two that kube has no place for. It has no `Debug`, since it holds credentials.
#[derive(Clone)]
pub(crate) struct ServerConfig {
    pub(crate) kube: kube::Config,
    /// These are sent to the proxy with `CONNECT`.
    pub(crate) proxy_headers: HeaderMap,
    pub(crate) identity: Option<Identity>,
}

impl From<kube::Config> for ServerConfig {
    fn from(mut kube: kube::Config) -> Self {
        let user_agent = HeaderValue::from_static(concat!("vitals/", env!("CARGO_PKG_VERSION")));
        kube.headers.push((USER_AGENT, user_agent));
        Self { kube, proxy_headers: HeaderMap::new(), identity: None }
    }
}

impl ServerConfig {
    /// Whether the two agree in every setting by which a kubeconfig can change a connection.
    pub(crate) fn connects_like(&self, other: &Self) -> bool {
        // kube's credentials cannot be compared as they are.
        let credentials = |config: &Self| serde_json::to_value(&config.kube.auth_info).ok();
        self.kube.cluster_url == other.kube.cluster_url
            && self.kube.proxy_url == other.kube.proxy_url
            && self.kube.root_cert == other.kube.root_cert
            && self.kube.tls_server_name == other.kube.tls_server_name
            && self.kube.accept_invalid_certs == other.kube.accept_invalid_certs
            && self.identity == other.identity
            && credentials(self) == credentials(other)
    }
}

/// A token without the white space and the byte order mark that an editor puts around it. Gives `None` if the rest is
/// empty or cannot be a header's value, on which kube would panic.
pub(crate) fn bearer_token(text: &[u8]) -> Option<SecretString> {
    let token = str::from_utf8(text).ok()?.trim_start_matches('\u{feff}').trim();
    if token.is_empty() || HeaderValue::from_str(token).is_err() {
        return None;
    }
    Some(token.into())
}
