//! Reading the pods and Warning Events behind copies that are not sound. Nothing here is watched.
//!
//! ```text
//! reconcile --asks--> requests --a round for each member--> read --> requests --wakes--> reconcile
//! ```
//!
//! A reconcile never waits for a member's pods, so a member that hangs costs only the cause.

mod read;
mod requests;
mod rounds;

pub use read::{Listed, MOST_NAMESPACES, Reader, namespace_of};
pub(crate) use requests::Requests;
pub(crate) use rounds::serve;
