//! A TLS proxy in front of an API server, which records requests and injects faults.
//!
//! ```text
//!   client --> relay: the network, then each request --> API server
//!                |  request: the record     fault: what strikes it
//!                '--> events: a watch's stream --> progress: how far it has come
//! ```

mod events;
mod fault;
mod progress;
mod relay;
mod reply;
mod request;
mod state;

use std::{net::SocketAddr, sync::Arc};

pub use fault::{Fault, Injected};
pub(crate) use request::listing;
pub use request::{Request, Requests, Verb};
use state::{Network, Renaming, State};

use crate::{api::Api, names::execution_namespace, net::Listener};

/// Passes requests on unchanged, credentials included, until a fault is injected.
pub struct Proxy {
    listener: Listener,
    state: Arc<State>,
}

impl Proxy {
    /// A proxy for the server at `upstream`. Put one in front of another to fault a single process.
    pub fn new(upstream: &str) -> Self {
        Self::start(State::new(upstream, None))
    }

    /// One that shows the objects of `member` as those of `cluster`, so that one server can stand for many.
    pub fn posing(member: &Api, cluster: &str) -> Self {
        let renaming = Renaming { from: execution_namespace(member.name()), to: execution_namespace(cluster) };
        Self::start(State::new(&member.url(), Some(renaming)))
    }

    fn start(state: State) -> Self {
        let state = Arc::new(state);
        Self { listener: relay::listen(state.clone()), state }
    }

    /// Its host and port.
    pub fn address(&self) -> SocketAddr {
        self.listener.address
    }

    /// The address to give a client.
    pub fn url(&self) -> String {
        format!("https://{}", self.address())
    }

    /// The matching requests so far, oldest first.
    #[expect(clippy::needless_pass_by_value, reason = "callers build the pattern in place")]
    pub fn requests(&self, pattern: Requests) -> Vec<Request> {
        let record = self.state.record.lock();
        record.iter().filter(|request| pattern.matches(request)).take(pattern.limit).cloned().collect()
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

    /// Whether every watch is open, and has been sent all the changes on `upstream`, the server behind this proxy.
    pub(crate) fn watches_are_current(&self, upstream: &Api) -> bool {
        self.state.progress.is_current(upstream)
    }

    /// How often it has passed on events of a watch.
    pub(crate) fn deliveries(&self) -> usize {
        self.state.progress.deliveries()
    }

    fn outage(&self, network: Network) -> Outage {
        self.state.progress.interrupt_all();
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
