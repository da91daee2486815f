//! Choosing a proxy and dialling through it. kube's own sends no headers, and applies `NO_PROXY` to `proxy-url` too.

use std::{net::IpAddr, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderMap, HeaderValue, Uri};
use hyper_rustls::{HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::{
    client::{
        legacy::connect::{
            HttpConnector,
            proxy::{SocksV5, Tunnel},
        },
        proxy::matcher::Matcher,
    },
    rt::TokioIo,
};
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};

use super::with_causes;

pub(super) type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

/// The proxy that `HTTPS_PROXY` and `NO_PROXY` give for `server`.
pub fn from_env(server: &Uri) -> Result<Option<Uri>, String> {
    let variable = |names: [&str; 2]| names.iter().flat_map(std::env::var).find(|value| !value.is_empty());
    let exempt = variable(["NO_PROXY", "no_proxy"]).unwrap_or_default();
    let proxy = variable(["HTTPS_PROXY", "https_proxy"]).filter(|_| is_proxied(server, &exempt));
    proxy.map(|proxy| url(&proxy, "http").ok_or("HTTPS_PROXY is not a URL".into())).transpose()
}

/// An address that may leave out its scheme.
pub(super) fn url(address: &str, scheme: &str) -> Option<Uri> {
    if address.contains("://") { address.parse().ok() } else { format!("{scheme}://{address}").parse().ok() }
}

/// As kubectl decides. hyper's matcher knows names and networks, but not ports, wildcards or loopback.
pub(super) fn is_proxied(server: &Uri, no_proxy: &str) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let port = format!(":{}", server.port_u16().unwrap_or(443));
    let entries = no_proxy.split(',').map(str::trim);
    let hosts = entries.clone().map(|entry| entry.trim_end_matches(&port).trim_matches(['*', '[', ']']));
    let matcher = Matcher::builder().https("proxy").no(hosts.collect::<Vec<_>>().join(",")).build();
    !is_local && entries.into_iter().all(|entry| entry != "*") && matcher.intercept(server).is_some()
}

pub(super) fn dialer(proxy: Option<&Uri>, headers: &HeaderMap, tls: &ClientConfig) -> Result<Dialer, String> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(Duration::from_secs(30)));
    let Some(proxy) = proxy else {
        return Ok(Dialer::new(tcp.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)));
    };
    let decode = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let login = proxy.authority().and_then(|authority| authority.as_str().rsplit_once('@')).map(|(login, _)| {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        (decode(user), decode(password))
    });
    match proxy.scheme_str() {
        Some("socks5" | "socks5h") => {
            let mut socks = SocksV5::new(proxy.clone(), tcp);
            if let Some((user, password)) = login {
                socks = socks.with_auth(user, password);
            }
            Ok(Dialer::new(socks.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)))
        }
        Some("http" | "https") => {
            let to_proxy = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http().enable_http1();
            let mut tunnel = Tunnel::new(proxy.clone(), to_proxy.wrap_connector(tcp)).with_headers(headers.clone());
            if let Some((user, password)) = login {
                let basic = format!("Basic {}", STANDARD.encode(format!("{user}:{password}")));
                tunnel = tunnel.with_auth(HeaderValue::try_from(basic).map_err(|error| with_causes(&error))?);
            }
            Ok(Dialer::new(tunnel.map_err(BoxError::from)))
        }
        _ => Err("the proxy URL must start with http://, https:// or socks5://".into()),
    }
}
