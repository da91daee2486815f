//! The Vitals controller: a thin shell around the decisions of `vitals_core`.
//!
//! ```text
//! watch --> fleet: index, rollout, queue --> reconcile --> leader: fenced writes
//!   |                                         |  evaluate: Lua, webhooks, built-in rules
//!   |                                         |  pods: read for copies that are not sound
//!   '--------------- client ------------------'  telemetry: Events and metrics
//! ```

mod client;
mod controller;
mod evaluate;
mod fleet;
mod index;
pub mod inspect;
mod kinds;
mod leader;
mod options;
mod pods;
mod queue;
mod reconcile;
mod rollout;
#[cfg(test)]
mod simulation;
mod startup;
mod telemetry;
mod watch;

pub use client::Kubeconfig;
pub use controller::run;
pub use options::{AGENT_LEASE, Election, Options, Replace, Role};

/// Why Vitals cannot go on, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}
