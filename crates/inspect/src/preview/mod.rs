//! From objects to what the controller would store for them, by core's [`Preview`](vitals_core::decide::Preview).
//!
//! ```text
//! live: read from servers --+                 plan: which rules to run for each kind
//!                           +--> inputs --+     |
//! in_memory: given ---------+             +--> run --> outcome: one for each unit
//!                                         |
//!            unit: a binding and its Works
//! ```
//!
//! The two sources differ only in their `Backend`, which answers what cannot be read beforehand.

mod dry_run;
mod in_memory;
mod inputs;
mod live;
mod outcome;
mod plan;
mod run;
mod unit;

pub use in_memory::{InMemoryFleet, InMemoryMember};
pub(crate) use live::LivePreview;
pub(crate) use outcome::PreviewOutcome;
pub(crate) use plan::{KindPlan, Plans};
pub(crate) use unit::ReconcileUnit;
