//! The status rules that ship with Vitals. Where Karmada has a rule for a kind, these give the same results.
//!
//! ```text
//! table                            every kind that has rules
//! native/, custom_resources/       the rules, in a file for each family of kinds
//!   rules                          Builtin: one kind's reflection, health rule and aggregation
//!   reflect                        reflection: what a member object reports
//!   judgement, rollout, container  health: how a member object fares
//!   draft                          aggregation: a template's next status, field by field
//!     conditions, ending           which condition is the worst; which copies may end a template
//!     container_statuses           a Pod's containers, as the API server accepts them
//!   spelling                       JSON as Karmada spells it
//! ```
//!
//! Every aggregation is idempotent: given its own result as the stored status, at any later time, it returns it.

mod conditions;
mod container;
pub(crate) mod container_statuses;
mod custom_resources;
mod draft;
mod ending;
mod judgement;
mod native;
mod reflect;
mod rollout;
mod rules;
mod spelling;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use native::workload::CountFields;
pub(crate) use rules::Aggregate;
pub use rules::Builtin;
pub(crate) use table::{find, kinds};
