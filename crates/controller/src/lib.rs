//! The Vitals controller: a thin shell around the decisions of `vitals_core`.
//!
//! ```text
//! watch --> fleet: index, rollout, queue --> reconcile --> leader: fenced writes
//!   |                                         |  evaluate: Lua, webhooks, built-in rules
//!   |                                         |  pods: read for copies that are not sound
//!   '--------------- client ------------------'  telemetry: Events and metrics
//! ```

mod controller;
pub mod evaluate;
pub mod fleet;
pub mod index;
pub mod kinds;
pub mod leader;
mod options;
pub mod pods;
pub mod queue;
mod reconcile;
pub mod rollout;
pub mod startup;
mod telemetry;
pub mod watch;

pub use controller::run;
pub use options::{AGENT_LEASE, Election, Options, Replace, Role};

/// Why Vitals cannot go on, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An error with this `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl From<vitals_client::KubeconfigError> for Error {
    fn from(error: vitals_client::KubeconfigError) -> Self {
        Self(error.to_string())
    }
}
