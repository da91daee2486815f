//! The commands that only read: `explain`, `status`, `wait`, `diff` and `judge`. None needs a running controller.
//!
//! ```text
//! explain   status   wait        diff        judge
//!    '--------+--------'           |           |
//!          assess                  |           |      how a template fares, and why a result is stale
//!             '--------------------+-----------'
//!                               preview               what the controller would store
//!                                  |
//!                                read                 the control plane and the members, once
//! ```
//!
//! A preview runs the controller's own decisions, so a command cannot disagree with the controller. Where a live
//! controller has stored them, `status` takes those instead. Every request to an API server is a GET. The commands give values, and the binary words them.

mod advice;
mod applications;
mod assess;
pub mod diff;
pub mod explain;
mod finding;
mod inspection;
pub mod judge;
mod pace;
mod preview;
mod read;
pub mod status;
pub mod wait;

pub use assess::{
    Assessment, ClusterVerdict, CopyStatus, EvidenceKind, Explanation, RuleInForce, StaleResult, TemplateStatus,
};
pub use finding::Finding;
pub use inspection::{Inspection, Observer, SpeltName};
pub use preview::{InMemoryFleet, InMemoryMember};
pub use read::{configuration::registry_in_force, discovery::is_propagated, record::OnRecord};
