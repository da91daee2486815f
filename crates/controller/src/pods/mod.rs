//! Reading the pods and Warning Events behind copies that are not sound. Nothing here is watched.
//!
//! ```text
//! reconcile --asks--> the fleet's pod requests --> rounds: one lister for each member --> read
//!     ^                                                  |
//!     '--------------- is woken by the answer -----------'
//! ```
//!
//! A reconcile never waits for a member's pods, so a member that hangs costs only the cause of a verdict.

mod read;
mod rounds;

pub use read::{JobPods, Listed, MOST_NAMESPACES, PodLister, namespace_of};
pub(crate) use rounds::serve;
