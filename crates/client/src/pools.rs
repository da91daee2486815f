//! The connections that are made to one server with one set of credentials.

use std::sync::Arc;

use http::Uri;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::{
    server_config::ServerConfig,
    transport::{Protocol, Transport},
};

/// An API server allows 100 streams on a connection, and hyper queues the next one rather than open another connection.
const STREAMS_PER_CONNECTION: usize = 64;

/// What tells one cluster from another. If it changes, the versions that watches have reached mean nothing.
#[derive(PartialEq, Eq)]
pub(crate) struct Origin {
    url: Uri,
    authorities: Option<Vec<Vec<u8>>>,
}

/// The connection pools for one [`ServerConfig`]. New credentials get new pools.
pub(crate) struct Pools {
    /// The server's scheme, host and port. The rest of its URL is left out, since that can hold credentials.
    pub(crate) address: String,
    pub(crate) origin: Arc<Origin>,
    /// Is notified when a request gets a 401 or no answer, either of which newer credentials might cure.
    pub(crate) reload_wanted: Notify,
    /// Is cancelled once other pools have taken over.
    pub(crate) replaced: CancellationToken,
    transport: Transport,
    /// Reads and watches share HTTP/2 connections, of which each of these pools has one.
    reads: Mutex<Vec<Arc<kube::Client>>>,
    /// Writes have connections of their own, so that they never wait behind a list.
    writes: Mutex<Option<kube::Client>>,
}

impl Pools {
    /// Runs the credential plugin, if there is one, but opens no connection yet.
    pub(crate) fn new(config: &ServerConfig) -> Result<Self, String> {
        let url = &config.kube.cluster_url;
        Ok(Self {
            address: address_of(url).ok_or("the server's address must be a URL such as https://host:port")?,
            origin: Arc::new(Origin { url: url.clone(), authorities: config.kube.root_cert.clone() }),
            reload_wanted: Notify::new(),
            replaced: CancellationToken::new(),
            transport: Transport::new(config)?,
            reads: Mutex::default(),
            writes: Mutex::default(),
        })
    }

    /// A pool with room for one more read or watch. The count of references to a pool is taken for its count of
    /// streams, so the caller must keep this one until its reply has ended.
    pub(crate) fn for_read(&self) -> Arc<kube::Client> {
        let mut pools = self.reads.lock();
        if let Some(pool) = pools.iter().find(|pool| Arc::strong_count(pool) <= STREAMS_PER_CONNECTION) {
            return pool.clone();
        }
        let pool = Arc::new(self.transport.pool(Protocol::PreferHttp2));
        pools.push(pool.clone());
        pool
    }

    pub(crate) fn for_write(&self) -> kube::Client {
        self.writes.lock().get_or_insert_with(|| self.transport.pool(Protocol::Http1)).clone()
    }

    /// Has later writes open new connections.
    pub(crate) fn discard_write_connections(&self) {
        *self.writes.lock() = None;
    }
}

fn address_of(url: &Uri) -> Option<String> {
    let scheme = url.scheme_str()?;
    let host = url.host()?;
    Some(match url.port() {
        Some(port) => format!("{scheme}://{host}:{port}"),
        None => format!("{scheme}://{host}"),
    })
}
