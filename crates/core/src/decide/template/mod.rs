//! The template stage: from the binding's items to the template's `status`.
//!
//! `aggregate` runs the rule, and finds which fields of its result move by themselves. For the controller, `stage` finds
//! whether any input has changed, `store` decides whether the result is written, and `breaker` slows a loop of writes.

mod aggregate;
mod breaker;
mod stage;
mod store;

pub(super) use aggregate::{Aggregator, report_unserved};
pub(super) use stage::{TemplateMemo, TemplateStage};
