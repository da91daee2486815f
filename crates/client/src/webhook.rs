//! Reaching an interpreter webhook, by the rules of trust and of proxies that hold for API servers.

use http::Uri;

use crate::{
    proxy, tls,
    transport::{Protocol, Transport},
};

/// A webhook that requests can be sent to.
#[derive(Clone)]
pub struct Connection {
    /// Sends requests to the webhook's host.
    pub client: kube::Client,
    /// The path and query of the webhook's URL.
    pub path: String,
}

/// Prepares the connection to the webhook at `url`, with the `caBundle` of its `clientConfig`, which is in base64.
///
/// If `url` holds the address of a Service, `service_name` is that Service's DNS name, which the certificate must bear.
/// An error is a clause about the webhook, such as "its caBundle is not base64".
pub fn connect(url: &str, service_name: Option<String>, ca_bundle: Option<&str>) -> Result<Connection, String> {
    const NOT_HTTPS: &str = "clientConfig does not give an https URL";
    let url: Uri = url.parse().map_err(|_| NOT_HTTPS)?;
    let mut config = kube::Config::new(https_origin(&url).ok_or(NOT_HTTPS)?);
    config.proxy_url = choose_proxy(&url, service_name.as_deref())?;
    config.tls_server_name = service_name;
    config.root_cert = tls::authorities_in_base64(ca_bundle.unwrap_or_default())?;

    let transport = Transport::new(&config.into())?;
    let path = url.path_and_query().map_or("/", |path| path.as_str());
    Ok(Connection { client: transport.pool(Protocol::Http1), path: path.into() })
}

/// The URL without its path, if its scheme is `https`.
fn https_origin(url: &Uri) -> Option<Uri> {
    if url.scheme_str() != Some("https") {
        return None;
    }
    format!("https://{}", url.authority()?).parse().ok()
}

/// `NO_PROXY` may exempt a Service by its name, as it does for Karmada, or by the address that stands for that name.
fn choose_proxy(url: &Uri, service_name: Option<&str>) -> Result<Option<Uri>, String> {
    let url_by_name = service_name.and_then(|name| format!("https://{name}:{}", url.port_u16()?).parse().ok());
    let for_name = proxy::from_env(url_by_name.as_ref().unwrap_or(url))?;
    let for_address = proxy::from_env(url)?;
    Ok(for_name.and(for_address))
}
