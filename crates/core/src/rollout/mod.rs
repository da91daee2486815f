//! Bringing a change of rule to every object of its kind.
//!
//! ```text
//! a rule changes --> kind: Rollout --+--> sweep: every object is reconciled once more
//!                                    '--> hold: a health rule waits, until the tally shows no mass failover
//! ```

mod effects;
mod hold;
mod kind;
mod sweep;
mod tally;

pub use effects::{Effects, FinishedSweep};
pub use hold::{HealthChange, TOKEN_ANNOTATION, annotation_on_record};
pub use kind::{FailingOver, Objects, Rollout};
