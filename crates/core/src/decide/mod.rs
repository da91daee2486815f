//! Every decision about a status.
//!
//! ```text
//!               work                      binding                    template
//!            each member object        the Works                  the binding's items
//! compute    -> status and verdict     -> items and verdicts      -> the template's status
//! store      in its Work               in the binding             in the template
//! ```
//!
//! Each of the three stages first computes what should be stored, and then decides whether and when to write it.
//! [`Reconcile`] runs both halves, and remembers in a [`Memo`] what spares the next one work. [`Preview`] runs the
//! first half alone, for the commands that only read.
//!
//! A stage reaches the world through [`Reader`] and [`Writer`], and is given the time. So the controller, the commands
//! and the simulation run the same decisions, and differ only in how they implement those two traits.

mod binding;
mod context;
mod dispute;
mod io;
mod key;
mod memo;
mod pass;
mod plan;
mod preview;
mod problems;
mod reconcile;
mod snapshot;
mod step;
mod swept;
mod template;
#[cfg(test)]
mod tests;
mod work;
mod write;

pub use binding::{Impact, Stay, StayingCopy, placement_of};
pub use context::{SweepVisit, Trigger, remaining};
pub use io::{Object, ReadError, Reader, Refusal, Superseded, Target, Write, WriteReply, Writer};
pub use key::Key;
pub use memo::Memo;
pub use plan::Plan;
pub use preview::{Aggregated, DryRun, Judged, Prediction, Preview, Problem};
pub use reconcile::{Outcome, Reconcile};
pub use snapshot::{Presence, Snapshot};
pub(crate) use step::Progress;
pub use step::Writes;
