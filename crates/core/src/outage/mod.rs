//! What only pods and time can tell of a copy: why it is not sound, whether it serves, and when that is a failure.
//!
//! ```text
//! member object --> Subject ----+
//! a rule's verdict -------------+--> assess --> the final verdict, the next History, when to look again
//! History, from the Work -------+
//! pods, Events --> Inventory --> Surroundings
//! ```
//!
//! A wait runs on Vitals' own clock from when a sign is first seen, and its start is stored in the [`History`]. So a
//! member's skewed clock does not shorten it, and a restart does not reset it.

mod cause;
mod crash;
mod cron_job;
mod event;
mod history;
mod id;
mod inquiry;
mod inventory;
mod job;
mod missed_run;
mod other;
mod pod;
mod schedule;
mod signs;
mod subject;
#[cfg(test)]
mod tests;
mod waits;
mod workload;

pub use cause::OutageCause;
pub use cron_job::is_cron_job;
pub use event::Warning;
pub use history::{History, Unread};
pub use id::Id;
pub use inquiry::{Assessment, PodRead};
pub use inventory::{Intake, Inventory, Query, Reach, Surroundings};
pub use other::autoscaler_status;
pub use pod::Pod;
pub use subject::Subject;
pub use waits::Waits;
pub use workload::is_workload;
