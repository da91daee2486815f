//! Finding the fields of a status that move by themselves.
//!
//! A rule is run again in the world that writing its result would bring about. Whatever differs then would differ
//! after every write, so it must never be the reason for one.

mod echo;
mod future;
mod moving;

pub(crate) use echo::Echo;
pub(crate) use future::after_reapply;
pub use future::{after_main_resource_write, after_status_write, later, later_times};
pub use moving::Moving;
