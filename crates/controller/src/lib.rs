//! The Vitals controller.
//!
//! ```text
//! follow: watches --> fleet: what is known --> queue --> pass: Work, binding, template --> api: guarded writes
//!                        |  plans and sweeps                |  evaluate: Lua, webhooks, built-in rules
//!                        '--> the record of kinds           '--> Events, metrics
//! ```

mod client;
mod controller;
mod evaluate;
mod events;
mod fleet;
mod follow;
pub mod inspect;
mod kinds;
mod lease;
mod metrics;
mod options;
mod pass;
mod queue;
mod record;
mod serve;
mod startup;
mod term;

pub use client::Kubeconfig;
use controller::Controller;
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
