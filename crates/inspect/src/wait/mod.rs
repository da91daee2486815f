//! `vitals wait`: waiting until templates are Healthy in every cluster, at their current generation.
//!
//! ```text
//! targets: which templates --> command: each second --> look: assess them --> gate: ready, failed or neither
//! ```

mod command;
mod gate;
mod last_edit;
mod look;
mod targets;

pub use command::wait;
pub use gate::AwaitedTemplate;
pub use targets::WaitFor;
