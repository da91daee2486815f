//! Choosing a proxy, and dialling through it. kube's own support sends no headers to the proxy, and applies `NO_PROXY`
//! to a kubeconfig's `proxy-url` too.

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

use crate::error::with_causes;

const TCP_KEEPALIVE: Duration = Duration::from_secs(30);

/// Opens a stream to a server, on which that server's TLS has yet to begin.
pub(crate) type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

/// The proxy that `HTTPS_PROXY` and `NO_PROXY` give for `server`.
pub(crate) fn from_env(server: &Uri) -> Result<Option<Uri>, String> {
    let Some(proxy) = variable_in_either_case("HTTPS_PROXY") else { return Ok(None) };
    let no_proxy = variable_in_either_case("NO_PROXY").unwrap_or_default();
    if !is_proxied(server, &no_proxy) {
        return Ok(None);
    }
    let url = parse_url(&proxy, "http").ok_or("HTTPS_PROXY is not a URL")?;
    Ok(Some(url))
}

/// The value of an environment variable, or else of its twin in lower case. An empty value counts as none.
fn variable_in_either_case(name: &str) -> Option<String> {
    let value_of = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    value_of(name).or_else(|| value_of(&name.to_lowercase()))
}

/// Parses an address that may leave out its scheme.
pub(crate) fn parse_url(address: &str, default_scheme: &str) -> Option<Uri> {
    if address.contains("://") { address.parse().ok() } else { format!("{default_scheme}://{address}").parse().ok() }
}

/// Whether kubectl would reach `server` through the proxy. hyper's matcher knows names and networks, so only loopback,
/// wildcards and ports are dealt with here.
pub(crate) fn is_proxied(server: &Uri, no_proxy: &str) -> bool {
    let entries: Vec<&str> = no_proxy.split(',').map(str::trim).collect();
    if is_loopback(server) || entries.contains(&"*") {
        return false;
    }
    // An entry for another port keeps that port, and so matches no host.
    let port = format!(":{}", server.port_u16().unwrap_or(443));
    let hosts: Vec<&str> =
        entries.iter().map(|entry| entry.trim_end_matches(&port).trim_matches(['*', '[', ']'])).collect();
    // The matcher needs some proxy to give, though only whether it gives one counts.
    let matcher = Matcher::builder().https("proxy").no(hosts.join(",")).build();
    matcher.intercept(server).is_some()
}

fn is_loopback(server: &Uri) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Dials directly, or through `proxy`. An HTTP proxy is sent the `headers`, and an HTTPS proxy is verified with `tls`.
pub(crate) fn dialer(proxy: Option<&Uri>, headers: &HeaderMap, tls: &ClientConfig) -> Result<Dialer, String> {
    let Some(proxy) = proxy else {
        return Ok(Dialer::new(tcp().map_response(MaybeHttpsStream::Http).map_err(BoxError::from)));
    };
    match proxy.scheme_str() {
        Some("socks5" | "socks5h") => Ok(through_socks(proxy)),
        Some("http" | "https") => through_tunnel(proxy, headers, tls),
        _ => Err("the proxy URL must start with http://, https:// or socks5://".into()),
    }
}

fn tcp() -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(TCP_KEEPALIVE));
    tcp
}

fn through_socks(proxy: &Uri) -> Dialer {
    let mut socks = SocksV5::new(proxy.clone(), tcp());
    if let Some(login) = Login::in_url(proxy) {
        socks = socks.with_auth(login.user, login.password);
    }
    Dialer::new(socks.map_response(MaybeHttpsStream::Http).map_err(BoxError::from))
}

/// Dials with HTTP's `CONNECT`.
fn through_tunnel(proxy: &Uri, headers: &HeaderMap, tls: &ClientConfig) -> Result<Dialer, String> {
    let to_proxy =
        HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http().enable_http1().wrap_connector(tcp());
    let mut tunnel = Tunnel::new(proxy.clone(), to_proxy).with_headers(headers.clone());
    if let Some(login) = Login::in_url(proxy) {
        tunnel = tunnel.with_auth(login.basic_authorization()?);
    }
    Ok(Dialer::new(tunnel.map_err(BoxError::from)))
}

/// The credentials in a proxy's URL.
struct Login {
    user: String,
    password: String,
}

impl Login {
    fn in_url(proxy: &Uri) -> Option<Self> {
        let (login, _host) = proxy.authority()?.as_str().rsplit_once('@')?;
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Self { user: decode(user), password: decode(password) })
    }

    fn basic_authorization(&self) -> Result<HeaderValue, String> {
        let encoded = STANDARD.encode(format!("{}:{}", self.user, self.password));
        HeaderValue::try_from(format!("Basic {encoded}")).map_err(|error| with_causes(&error))
    }
}
