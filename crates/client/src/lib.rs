//! Clients for Karmada's control plane, its members and interpreter webhooks.
//!
//! A [`Client`] talks to one API server. It comes from a [`Kubeconfig`], or from a [`member::Cluster`] and its Secret.
//! Objects travel as JSON text ([`RawObject`]), since typed structs drop unknown fields.
//!
//! ```text
//! kubeconfig, member        where the server is, and with which credentials
//!      |
//! client                    all that other crates can ask for
//!      |
//! watch, list, discovery    operations that take several requests
//!      |
//! reader                    one read, which fails if the server falls silent
//!      |
//! api_server                one request, and what replies have shown of the server
//!      |
//! pools                     the open connections, replaced when the credentials change
//!      |
//! transport <-- webhook     kube::Client over TLS and a proxy
//! ```
//!
//! No error and no log line may hold a credential. So requests go through `kube::Client::send`, and not through kube's
//! typed calls, which log a body that they cannot decode.

mod api_server;
mod backoff;
mod body;
mod client;
mod discovery;
mod error;
mod kubeconfig;
mod list;
pub mod member;
mod object;
mod page_permit;
mod pools;
mod proxy;
mod rate_limit;
mod reader;
mod request;
mod resource;
mod server_config;
#[cfg(test)]
mod tests;
mod tls;
mod traffic;
mod transport;
mod watch;
pub mod webhook;

pub use backoff::backoff;
pub use client::Client;
pub use error::{Error, with_causes};
pub use kubeconfig::{Kubeconfig, KubeconfigError};
pub use object::RawObject;
pub use request::{Body, Returning};
pub use resource::{Resource, Scope};
pub use watch::Change;
