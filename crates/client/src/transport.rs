//! The tower stack beneath `kube::Client`. kube's default has no HTTP/2, hence no pings, and it repeats writes.

use std::time::Duration;

use http::{HeaderMap, HeaderValue, header::USER_AGENT};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{ConfigExt, middleware};
use rustls::{ClientConfig, pki_types::ServerName};
use tower::{BoxError, ServiceBuilder};

use super::{error::NO_CREDENTIALS, proxy, tls, with_causes};

const CONNECT_WITHIN: Duration = Duration::from_secs(10);
/// An HTTP/2 connection on which nothing arrives for this long is pinged, and is given up after as long again.
const PING: Duration = Duration::from_secs(10);

/// How to reach a server.
#[derive(Clone)]
pub struct Server {
    pub(super) config: kube::Config,
    /// Sent to the proxy with `CONNECT`.
    pub(super) proxy_headers: HeaderMap,
    /// The client's certificate and key, in PEM.
    pub(super) identity: Option<[Vec<u8>; 2]>,
}

impl From<kube::Config> for Server {
    fn from(mut config: kube::Config) -> Self {
        config.headers.push((USER_AGENT, HeaderValue::from_static(concat!("vitals/", env!("CARGO_PKG_VERSION")))));
        Self { config, proxy_headers: HeaderMap::new(), identity: None }
    }
}

/// Makes connection pools for one server.
pub struct Transport {
    dialer: proxy::Dialer,
    tls: ClientConfig,
    server_name: Option<ServerName<'static>>,
    base: middleware::BaseUriLayer,
    credentials: Option<middleware::AuthLayer>,
    headers: middleware::ExtraHeadersLayer,
}

impl Transport {
    /// Runs the credential plugin, if there is one.
    pub fn new(Server { config, proxy_headers, identity }: &Server) -> Result<Self, String> {
        let tls = tls::client_config(config, identity.as_ref())?;
        let server_name = config.tls_server_name.clone().map(ServerName::try_from).transpose();
        Ok(Self {
            dialer: proxy::dialer(config.proxy_url.as_ref(), proxy_headers, &tls)?,
            tls,
            server_name: server_name.map_err(|error| format!("the TLS server name: {error}"))?,
            base: config.base_uri_layer(),
            credentials: config.auth_layer().map_err(|_| NO_CREDENTIALS)?,
            headers: config.extra_headers_layer().map_err(|error| with_causes(&error))?,
        })
    }

    /// A client with connections of its own. With `multiplex` that is one HTTP/2 connection, if the server agrees.
    pub fn pool(&self, multiplex: bool) -> kube::Client {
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
            .layer(&self.headers)
            .map_err(BoxError::from)
            .service(client);
        kube::Client::new(service, "")
    }
}
