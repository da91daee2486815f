//! Talking to Kubernetes API servers, in JSON text.
//!
//! ```text
//! watch (kube-runtime's watcher), list, discovery --> Client --> kube::Client --> credentials, TLS, proxy
//! ```
//!
//! Requests go through `kube::Client::send`, since its typed calls log a body that they cannot decode.

mod connection;
mod error;
mod kubeconfig;
mod list;
mod location;
pub mod member;
mod proxy;
mod raw;
mod resource;
#[cfg(test)]
mod tests;
mod tls;
mod traffic;
mod transport;
mod watch;
pub mod webhook;

use std::time::Duration;

pub use connection::{Body, Client, Returning};
pub use error::{Error, with_causes};
pub use kubeconfig::KubeconfigError;
pub use list::RawObject;
pub use location::Kubeconfig;
pub use resource::{Resource, Scope};
use tls::authorities;
use transport::{Server, Transport};
pub use watch::Change;

/// The pause after `failures` failures in a row: doubling from a tenth of a second, with jitter.
pub fn backoff(failures: u32, longest: Duration) -> Duration {
    (Duration::from_millis(100) * (1 << failures.min(16))).min(longest).mul_f64(0.75 + fastrand::f64() / 4.0)
}
