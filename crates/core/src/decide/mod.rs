//! Every decision about a status, as a synchronous function of values.
//!
//! ```text
//! Snapshot, Memo --> Reconcile: work, work, ... --> binding --> template --> Outcome
//!                        | Request: read an object, run a rule, write a status
//!                        ^ Reply
//! ```
//!
//! A stage that needs something returns the request, and is run again from its start once the reply is there. So it
//! reads top to bottom, and the controller, `vitals explain` and the simulation differ only in how they reply.

mod asked;
mod attempt;
mod binding;
mod breaker;
mod copy_verdict;
mod dispute;
mod examine;
mod failover;
mod hold;
mod judge;
mod memo;
mod placement;
mod plan;
mod reconcile;
mod request;
mod rules;
mod snapshot;
mod step;
mod template;
#[cfg(test)]
mod tests;
mod uptake;
mod witness;
mod work;
mod write;

use std::time::{Duration, Instant};

pub use failover::Stay;
pub use hold::{Effect, Stake};
pub use judge::Judged;
pub use memo::Memo;
pub use placement::placement_of;
pub use plan::{Plan, Settings};
pub use reconcile::{Occasion, Outcome, Reconcile, Ticket};
pub use request::{Answer, Failure, Object, Refusal, Reply, Request, Run, Target, Write};
pub use rules::{Author, PolicySummary, RuleSet, RuleSummary, Source};
pub use snapshot::{Key, Presence, Served, Snapshot};
pub use step::{Progress, Writes};
pub use template::Aggregated;

pub use crate::notice::{Cause, Event, Notice, Reason};

/// How much of `length`, counted from `start`, is left at `now`.
pub fn remaining(start: Instant, length: Duration, now: Instant) -> Option<Duration> {
    length.checked_sub(now.duration_since(start)).filter(|left| !left.is_zero())
}
