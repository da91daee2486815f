//! As much of the Kubernetes API as Vitals uses. It has no authentication, validation or pruning.
//!
//! ```text
//!   listen --> answer --> discovery, read, write --> state: the generator, the tally and the faults
//! ```

mod answer;
mod discovery;
mod link;
mod listen;
mod patch;
mod read;
mod request;
mod state;
mod tally;
mod write;

pub(crate) use listen::listen;
pub(crate) use state::Api;
pub(crate) use tally::{MemberRequest, Tally, Verb};
