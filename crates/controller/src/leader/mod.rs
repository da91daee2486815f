//! Who may write: the election, and the one way to the control plane for every write but the Lease's.
//!
//! ```text
//! election: takes and renews the Lease --opens--> fence <--asks-- writer
//! liveness: reads the Leases of other processes
//! ```

mod election;
mod fence;
mod lease;
mod liveness;
mod writer;

pub(crate) use election::{Candidate, without_election};
pub(crate) use fence::Fence;
pub use liveness::{is_alive, namespaces_with_agents};
pub(crate) use writer::Writer;
