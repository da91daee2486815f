//! The binding stage: from the Works to the binding's `aggregatedStatus` and its conditions.
//!
//! ```text
//! template_check   were the Works rendered from the template as it is now?
//! placement        has the scheduler placed it, and has each member accepted its Work?
//! verdicts         with those two: how does each copy fare, and is it the current one?
//! hold             which copies may not turn Unhealthy, because their rule is held?
//! failover         which failed copies is Karmada told to move?
//! revisions        what is wanted in each cluster, what runs there, and what came before?
//! collect          all of it as one value, which the template stage starts from too
//! ```
//!
//! `stage` stores the result for the controller, and `transitions` tells of the copies that fail or recover.

mod collect;
mod failover;
mod hold;
mod placement;
mod revisions;
mod stage;
mod template_check;
#[cfg(test)]
mod tests;
mod transitions;
mod verdicts;

pub(super) use collect::{Collection, collect, item_digest};
pub use failover::{Stay, StayingCopy};
pub(super) use hold::HoldReview;
pub use hold::Impact;
pub(super) use placement::Placing;
pub use placement::placement_of;
pub(super) use stage::{BindingMemo, BindingStage};
pub(super) use template_check::{Edits, TemplateCheckMemo};
pub(super) use verdicts::Evidence;
