//! Connections to one server: TCP, an optional proxy, TLS and credentials.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, Uri};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::{
    client::legacy::connect::{
        HttpConnector,
        proxy::{SocksV5, Tunnel},
    },
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use kube::client::{ConfigExt, middleware};
use rustls::{ClientConfig, pki_types::ServerName};
use tokio::net::TcpStream;
use tower::{BoxError, ServiceBuilder, ServiceExt, util::BoxCloneSyncService};

use super::{chain, tls};

const CONNECT_WITHIN: Duration = Duration::from_secs(10);
/// An HTTP/2 connection that is quiet for this long is pinged, and is given up after as long again.
const PING: Duration = Duration::from_secs(10);

/// How to reach a server.
pub(crate) struct Server {
    pub(crate) config: kube::Config,
    /// Sent to the proxy with `CONNECT`.
    pub(crate) proxy_headers: HeaderMap,
}

impl From<kube::Config> for Server {
    fn from(config: kube::Config) -> Self {
        Self { config, proxy_headers: HeaderMap::new() }
    }
}

/// A pool of connections that takes requests with a path and no host.
pub(crate) type Pool = BoxCloneSyncService<Request<Full<Bytes>>, Response<Incoming>, BoxError>;
type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

/// Makes connection pools for one server.
pub(crate) struct Transport {
    dialer: Dialer,
    tls: ClientConfig,
    server_name: Option<ServerName<'static>>,
    base: middleware::BaseUriLayer,
    credentials: Option<middleware::AuthLayer>,
    impersonation: middleware::ExtraHeadersLayer,
}

impl Transport {
    pub(crate) fn new(Server { config, proxy_headers }: &Server) -> Result<Self, String> {
        let tls = tls::client_config(config)?;
        let server_name = config.tls_server_name.clone().map(ServerName::try_from).transpose();
        Ok(Self {
            dialer: dialer(config.proxy_url.as_ref(), proxy_headers, &tls)?,
            tls,
            server_name: server_name.map_err(|error| format!("the TLS server name: {error}"))?,
            base: config.base_uri_layer(),
            // The cause can quote a credential plugin's output.
            credentials: config.auth_layer().map_err(|_| "its credentials cannot be loaded; try them with kubectl")?,
            impersonation: config.extra_headers_layer().map_err(|error| chain(&error))?,
        })
    }

    /// A new pool. With `multiplex` it is one HTTP/2 connection, if the server agrees.
    pub(crate) fn pool(&self, multiplex: bool) -> Pool {
        let mut builder = HttpsConnectorBuilder::new().with_tls_config(self.tls.clone()).https_or_http();
        if let Some(name) = &self.server_name {
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name.clone()));
        }
        let connector = if multiplex {
            builder.enable_all_versions().wrap_connector(self.dialer.clone())
        } else {
            builder.enable_http1().wrap_connector(self.dialer.clone())
        };
        // A peer that accepts and then says nothing must not leave a handshake pending for ever.
        let connector = ServiceBuilder::new().map_future(Box::pin).timeout(CONNECT_WITHIN).service(connector);
        let client = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
            .timer(TokioTimer::new())
            .pool_timer(TokioTimer::new())
            .http2_keep_alive_interval(PING)
            .http2_keep_alive_timeout(PING)
            .build(connector);
        let service = ServiceBuilder::new()
            .layer(&self.base)
            .option_layer(self.credentials.as_ref())
            .layer(&self.impersonation)
            .map_err(BoxError::from)
            .service(client);
        Pool::new(service)
    }
}

fn dialer(proxy: Option<&Uri>, headers: &HeaderMap, tls: &ClientConfig) -> Result<Dialer, String> {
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
                tunnel = tunnel.with_auth(HeaderValue::try_from(basic).map_err(|error| chain(&error))?);
            }
            Ok(Dialer::new(tunnel.map_err(BoxError::from)))
        }
        _ => Err("the proxy URL must start with http://, https:// or socks5://".into()),
    }
}
