//! The tower stack beneath `kube::Client`. kube's default stack has no HTTP/2, hence no pings, and it repeats writes.

use std::time::Duration;

use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{ConfigExt, middleware};
use rustls::{ClientConfig, pki_types::ServerName};
use tower::{BoxError, ServiceBuilder};

use crate::{
    error::{NO_CREDENTIALS, with_causes},
    proxy::{self, Dialer},
    server_config::ServerConfig,
    tls,
};

/// A peer that accepts a connection and then says nothing must not leave the handshake pending for ever.
const CONNECT_WITHIN: Duration = Duration::from_secs(10);
/// An HTTP/2 connection on which nothing arrives for this long is pinged, and is given up after as long again.
const PING: Duration = Duration::from_secs(10);

/// The version of HTTP that a pool speaks.
#[derive(Clone, Copy)]
pub(crate) enum Protocol {
    /// Each request in flight has a connection of its own.
    Http1,
    /// All requests share one connection, if the server agrees.
    PreferHttp2,
}

/// Makes connection pools for one server.
pub(crate) struct Transport {
    dialer: Dialer,
    tls: ClientConfig,
    /// The name that the server's certificate must bear, if that is not the host in its URL.
    server_name: Option<ServerName<'static>>,
    base_uri: middleware::BaseUriLayer,
    credentials: Option<middleware::AuthLayer>,
    headers: middleware::ExtraHeadersLayer,
}

impl Transport {
    /// Runs the credential plugin, if there is one.
    pub(crate) fn new(config: &ServerConfig) -> Result<Self, String> {
        let kube = &config.kube;
        let tls = tls::client_config(kube, config.identity.as_ref())?;
        Ok(Self {
            dialer: proxy::dialer(kube.proxy_url.as_ref(), &config.proxy_headers, &tls)?,
            tls,
            server_name: kube.tls_server_name.clone().map(parse_server_name).transpose()?,
            base_uri: kube.base_uri_layer(),
            credentials: kube.auth_layer().map_err(|_| NO_CREDENTIALS)?,
            headers: kube.extra_headers_layer().map_err(|error| with_causes(&error))?,
        })
    }

    /// A client with connections of its own, which it opens when it needs them.
    pub(crate) fn pool(&self, protocol: Protocol) -> kube::Client {
        let connector =
            ServiceBuilder::new().map_future(Box::pin).timeout(CONNECT_WITHIN).service(self.connector(protocol));
        let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
            .timer(TokioTimer::new())
            .pool_timer(TokioTimer::new())
            .http2_keep_alive_interval(PING)
            .http2_keep_alive_timeout(PING)
            .build(connector);
        let service = ServiceBuilder::new()
            .layer(&self.base_uri)
            .option_layer(self.credentials.as_ref())
            .layer(&self.headers)
            .map_err(BoxError::from)
            .service(http);
        // Only kube's typed calls use the default namespace.
        kube::Client::new(service, "")
    }

    fn connector(&self, protocol: Protocol) -> HttpsConnector<Dialer> {
        let mut builder = HttpsConnectorBuilder::new().with_tls_config(self.tls.clone()).https_or_http();
        if let Some(name) = &self.server_name {
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name.clone()));
        }
        match protocol {
            Protocol::Http1 => builder.enable_http1().wrap_connector(self.dialer.clone()),
            Protocol::PreferHttp2 => builder.enable_all_versions().wrap_connector(self.dialer.clone()),
        }
    }
}

fn parse_server_name(name: String) -> Result<ServerName<'static>, String> {
    ServerName::try_from(name).map_err(|error| format!("the TLS server name: {error}"))
}
