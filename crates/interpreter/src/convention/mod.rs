//! The verdict on a kind that has no rule, from the shapes that Kubernetes APIs share. The convention knows no kind.
//!
//! ```text
//! conditions, fields, counts, hints --signals--> evidence --> verdict
//! ```
//!
//! Start with [`evidence`]: it has the whole order in which evidence counts. The other modules each read one thing:
//!
//! ```text
//! signal                     what one piece of evidence says, and for how much of the object it speaks
//! conditions                 which conditions of a status count
//!   condition_type, meaning    what one condition says
//! fields, counts, hints      phases, flags and errors; replica counts; addresses and schedules
//! parts                      which nested objects of a status are read like a status
//! pause                      how users ask for a pause
//! ```

pub(crate) mod condition_type;
pub(crate) mod conditions;
mod counts;
mod evidence;
pub(crate) mod fields;
mod hints;
pub(crate) mod meaning;
mod parts;
mod pause;
mod signal;
#[cfg(test)]
mod tests;

pub(crate) use evidence::{appearance, applied, is_for_lack_of_signal, is_native, terminating, verdict};
pub(crate) use pause::KUBEFLOW_STOPPED;
pub use pause::may_ask_for_pause;
