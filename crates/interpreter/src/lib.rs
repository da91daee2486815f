//! Karmada's resource interpreter: JSON in, JSON out, synchronous.

mod api;
mod builtin;
mod call;
mod convention;
mod customization;
mod error;
mod facts;
mod interpreter;
mod judging;
mod limits;
mod lua;
mod merge;
mod origin;
mod policy;
mod quantity;
mod registry;
mod secret;
mod settle;
mod stopwatch;
pub mod webhook;

pub use builtin::Builtin;
pub use call::Call;
pub use customization::{Customization, PLACEHOLDER_ANNOTATION, Script};
pub use error::Error;
pub use facts::observed;
pub use interpreter::Interpreter;
pub use judging::Judging;
pub use limits::Limits;
pub use lua::names;
pub use merge::{Merging, is_mergeable, merge, merges};
pub use origin::{CONFIRM_ANNOTATION, Malformed, Origin};
pub use policy::{Check, Coverage, Policy, PolicyReport};
pub use quantity::{Quantity, QuantityError};
pub use registry::{Registry, Rule};
pub use webhook::Webhook;
