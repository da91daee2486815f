//! From a rule's verdict, the pods and the history, to the final verdict and the next history.
//!
//! ```text
//! workload ------------.
//! cron_job --> job ----+--> crash_loop, start_failure: the timing of what pods show
//!     '------> missed_run
//! autoscaler --> other
//! ```
//!
//! Each assessment works on an `inquiry::Inquiry`: it first brings the history there up to date, and then reads its
//! verdict off that history.

pub(super) mod autoscaler;
mod crash_loop;
pub(super) mod cron_job;
pub(super) mod inquiry;
pub(super) mod job;
mod missed_run;
pub(super) mod other;
mod start_failure;
pub(super) mod workload;
