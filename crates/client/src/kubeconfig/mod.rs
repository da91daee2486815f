//! From a kubeconfig to a client, as kubectl would go, and following later changes, which kube does not.
//!
//! ```text
//! location --> files --> context --> credentials --> ServerConfig
//! which files  merges    picks the   reads tokens
//!                ^       server      and keys
//!                |
//!              reload: again and again, while the client lives
//! ```

mod context;
mod credentials;
mod error;
pub(crate) mod files;
pub(crate) mod location;
mod reload;

pub use error::KubeconfigError;
pub use location::Kubeconfig;
