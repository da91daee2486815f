//! One status for a template, from which its readers learn the state of its worst copy.
//!
//! ```text
//! input, copies                  what is merged; which copy is worst, and what the template may claim
//! by_kind                        the entry, which chooses one of:
//!   any_kind                       the worst copy's status, made true of all copies
//!   workload                       counts and conditions for Deployments and their like
//!   native                         a built-in aggregation, completed by pod, scaling or storage
//! conditions, counts, message    parts of a status, each made true of all copies
//! restraint, ending              what is taken back while a copy is not sound
//! fit                            the status as the API server will store it
//! ```
//!
//! A copy is *sound* if it is Healthy or Suspended. *Readers* are the tools that judge a template by its status, such as
//! kstatus, Argo CD and `kubectl wait`.
//!
//! Each value is a member's, a sum of theirs, or a translation of the object's own generation. To say "not ready", the
//! merge holds something back or adds a condition. It never raises a count, though it caps a Healthy workload's at its spec.
//!
//! Given its own result as the stored status, at any later time, the merge returns it.

mod any_kind;
mod by_kind;
mod conditions;
mod copies;
mod counts;
mod ending;
mod fit;
mod input;
mod message;
mod native;
mod pod;
mod restraint;
mod scaling;
mod storage;
#[cfg(test)]
mod tests;
mod workload;

pub use by_kind::{is_mergeable, merge, merges};
pub use input::Merging;
