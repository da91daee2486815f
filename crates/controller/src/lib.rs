//! The Vitals controller: a thin shell around the decisions of `vitals_core`.
//!
//! ```text
//! watch --> fleet -------------------------> reconcile --> leader: fenced writes
//!           one lock over                     |
//!             index: what is known            +-- evaluate: Lua, webhooks and built-in rules
//!             rollout: the rules in force     +-- pods: read for copies that are not sound
//!             queue: what is due              '-- telemetry: Events and metrics
//! ```
//!
//! [`run`] starts all of these, on one I/O thread. The public modules hold what the simulation drives, and what the
//! reading commands share with the controller so that both come to the same results.

mod controller;
mod error;
pub mod evaluate;
pub mod fleet;
pub mod index;
pub mod kinds;
mod last_error;
pub mod leader;
mod options;
pub mod pods;
mod policy_status;
pub mod queue;
mod reconcile;
pub mod rollout;
mod server;
pub mod startup;
mod telemetry;
mod watch;

pub use controller::run;
pub use error::Error;
pub use options::{AGENT_LEASE, Election, Options, Replace, Role};
