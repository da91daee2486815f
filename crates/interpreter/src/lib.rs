//! Karmada's resource interpreter, with the rules that Vitals adds to it: JSON in, JSON out, synchronous.
//!
//! ```text
//! Customization   Webhook   Policy          what users configure
//!            \       |       /
//!                 Registry                  which rule applies to a kind
//!                    |
//!                Interpreter                runs the rule
//!            /       |       \
//!       script    builtin    judging        a verdict: by a policy, builtin, or convention and facts
//! ```
//!
//! [`merge()`] gives a template a status where no rule aggregates one. Lua runs in the sandbox of `vitals_lua`. A webhook
//! is only described here, and the controller calls it.

mod builtin;
mod call;
mod convention;
mod customization;
mod error;
mod facts;
mod generation;
mod interpreter;
mod judging;
mod merge;
mod origin;
mod policy;
mod registry;
mod rule;
mod script;
mod secret;
mod status;
pub mod webhook;

pub use builtin::Builtin;
pub use call::Call;
pub use convention::may_ask_for_pause;
pub use customization::Customization;
pub use error::Error;
pub use facts::observed;
pub use interpreter::Interpreter;
pub use judging::{HookAnswer, Judging};
pub use merge::{Merging, is_mergeable, merge, merges};
pub use origin::{CONFIRM_ANNOTATION, Malformed, Origin};
pub use policy::{Check, Coverage, HeldChange, Policy, PolicyReport, Target};
pub use registry::Registry;
pub use rule::Rule;
pub use script::Script;
pub use vitals_lua::{Limits, Quantity, Replicas, names};
pub use webhook::Webhook;
