//! `vitals wait`: waiting until templates are Healthy in every cluster of a stage, at their current generation.
//!
//! ```text
//! targets: which templates --+--> command --> look: assess them --> gate: ready, failed --> stability: for long
//! stage: which clusters -----'       ^                                    or neither                   enough?
//!                                    '-- watches: something has changed
//! ```
//!
//! Each look first has `find` get the targets' bindings, and decide on the targets that have none.

mod command;
mod find;
mod gate;
mod last_edit;
mod look;
mod stability;
mod stage;
mod targets;
mod watches;

pub use command::{Timing, wait};
pub use gate::AwaitedTemplate;
pub use stage::ChosenClusters;
pub use targets::WaitFor;
