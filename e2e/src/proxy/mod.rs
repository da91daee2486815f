//! A TLS proxy in front of an API server, which records requests and injects faults.

mod fault;
mod relay;
mod request;

use std::{net::SocketAddr, sync::Arc};

pub use fault::{Fault, Injected};
use parking_lot::Mutex;
pub use request::{Request, Requests, Verb};
use tokio::{net::TcpListener, sync::watch};
use tokio_util::task::AbortOnDropHandle;

use crate::{fleet::execution_namespace, net::runtime, server::Server};

/// Passes requests on unchanged, credentials included, until a fault is injected.
pub struct Proxy {
    address: SocketAddr,
    state: Arc<State>,
    _listener: AbortOnDropHandle<()>,
}

struct State {
    upstream: String,
    /// Text to replace in replies, and its replacement.
    renaming: Option<(String, String)>,
    rules: fault::Rules,
    record: Mutex<Vec<Request>>,
    network: watch::Sender<Network>,
    expiry: watch::Sender<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Network {
    Up,
    Cut,
    Silent,
}

impl Proxy {
    /// A proxy for the server at `upstream`. Put one in front of another to fault a single process.
    pub fn new(upstream: &str) -> Self {
        Self::start(upstream, None)
    }

    /// One that shows the objects of `member` as those of `cluster`, so that one server can stand for many.
    pub fn posing(member: &Server, cluster: &str) -> Self {
        Self::start(&member.url(), Some((execution_namespace(member.name()), execution_namespace(cluster))))
    }

    fn start(upstream: &str, renaming: Option<(String, String)>) -> Self {
        let listener = runtime().block_on(TcpListener::bind("127.0.0.1:0")).expect("a loopback port");
        let address = listener.local_addr().expect("the listener's address");
        let state = Arc::new(State {
            upstream: upstream.to_owned(),
            renaming,
            rules: fault::Rules::default(),
            record: Mutex::default(),
            network: watch::Sender::new(Network::Up),
            expiry: watch::Sender::new(()),
        });
        let listener = AbortOnDropHandle::new(runtime().spawn(relay::listen(listener, state.clone())));
        Self { address, state, _listener: listener }
    }

    /// The address to give a client.
    pub fn url(&self) -> String {
        format!("https://{}", self.address)
    }

    /// The matching requests so far, oldest first.
    #[expect(clippy::needless_pass_by_value, reason = "callers build the pattern in place")]
    pub fn requests(&self, pattern: Requests) -> Vec<Request> {
        self.state
            .record
            .lock()
            .iter()
            .filter(|request| pattern.matches(request))
            .take(pattern.limit)
            .cloned()
            .collect()
    }

    /// Empties the record of requests, which would otherwise grow throughout a long run.
    pub fn forget_requests(&self) {
        self.state.record.lock().clear();
    }

    /// Applies a fault to the matching requests from now on.
    pub fn inject(&self, requests: Requests, fault: Fault) -> Injected {
        self.state.rules.add(requests, fault)
    }

    /// Closes every connection, and each new one as it arrives.
    pub fn cut(&self) -> Outage {
        self.outage(Network::Cut)
    }

    /// Stops passing bytes, and closes nothing. The connections that it catches stay dead afterwards, as they do
    /// when a firewall forgets them.
    pub fn silence(&self) -> Outage {
        self.outage(Network::Silent)
    }

    /// Ends every open watch with 410 Gone, so that its client must list again. Events being held back are lost.
    pub fn expire_watches(&self) {
        self.state.expiry.send_replace(());
    }

    fn outage(&self, network: Network) -> Outage {
        self.state.network.send_replace(network);
        Outage(self.state.clone())
    }
}

/// A network fault that lasts until this is dropped.
#[must_use = "dropping it ends the outage"]
pub struct Outage(Arc<State>);

impl Drop for Outage {
    fn drop(&mut self) {
        self.0.network.send_replace(Network::Up);
    }
}
