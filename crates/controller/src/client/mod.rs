//! Talking to Kubernetes API servers, in JSON text.
//!
//! `kube` reads kubeconfigs and supplies credentials. Requests and watches are made here, because its client speaks
//! only HTTP/1.1 (no pings to find a silent peer), cannot send proxy headers, retries writes that should be
//! recomputed, and logs bodies that it cannot decode; and its watcher does not tell when a server is back.

mod connection;
mod error;
mod kubeconfig;
pub(crate) mod member;
mod resource;
mod tls;
mod transport;
mod watch;

use std::time::Duration;

pub(crate) use connection::{Body, Client, Reply};
pub(crate) use error::{Error, chain};
pub use kubeconfig::Kubeconfig;
pub(crate) use resource::{Resource, Scope};
pub(crate) use tls::certificates;
pub(crate) use transport::{Pool, Server, Transport};
pub(crate) use watch::{Change, Seen};

/// The pause after `failures` failures in a row: doubling from a tenth of a second, with jitter.
pub(crate) fn backoff(failures: u32, longest: Duration) -> Duration {
    (Duration::from_millis(100) * (1 << failures.min(16))).min(longest).mul_f64(0.75 + fastrand::f64() / 4.0)
}
