//! The commands that look at a live fleet and write nothing. `vitals_inspect` finds the answers, and these modules take
//! the flags and word the results.

mod age;
mod diff;
mod explain;
mod flags;
mod names;
mod page;
mod progress;
mod status;
mod verdict;
mod wait;

pub(crate) use diff::DiffArgs;
pub(crate) use explain::ExplainArgs;
pub(crate) use status::StatusArgs;
pub(crate) use wait::WaitArgs;
