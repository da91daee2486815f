//! What only pods and time can tell of a copy: why it is not sound, whether it serves, and when that is a failure.
//!
//! ```text
//! member object, its rule's verdict --> Subject -------.
//! pods, Jobs, Events --> Inventory ---> Surroundings --+--> assess --> verdict, next History, when to look again
//! the Work's conditions --------------> History -------'
//! ```
//!
//! A *sign* is something that is wrong, such as a pod that cannot pull its image. It gives the verdict an
//! [`OutageCause`] at once, and makes the copy Degraded only when it has lasted for one of the policy's [`Waits`].
//!
//! A wait runs on Vitals' own clock from when the sign is first seen, and its start is stored in the [`History`]. So a
//! member's skewed clock does not shorten the wait, and a restart does not reset it.
//!
//! `pod_json` finds the signs in a pod, `warning` those in an Event, and `cause` words them. `assess` times them, with
//! a file for each kind.

mod assess;
mod cause;
mod clock;
mod counts;
mod field;
mod history;
mod id;
mod intake;
mod inventory;
mod job;
mod metadata;
mod pod;
mod pod_json;
mod query;
mod schedule;
mod sign;
mod subject;
mod surroundings;
#[cfg(test)]
mod tests;
mod waits;
mod warning;
mod workload;

pub use assess::autoscaler::autoscaler_status;
pub use cause::OutageCause;
pub use history::{History, Unread};
pub use id::Id;
pub use intake::Intake;
pub use inventory::Inventory;
pub use pod::Pod;
pub use query::{PodRead, Query, Reach};
pub use subject::{Assessment, Subject};
pub use surroundings::Surroundings;
pub use waits::Waits;
pub use warning::Warning;
pub use workload::is_workload;
