//! Karmada's resource interpreter: JSON in, JSON out, synchronous.

mod builtin;
mod call;
mod customization;
mod origin;
mod registry;
pub mod webhook;

pub use builtin::Builtin;
pub use call::Call;
pub use customization::{Customization, Script};
pub use origin::{CONFIRM_ANNOTATION, Malformed, Origin};
pub use registry::{Registry, Rule};
pub use webhook::Webhook;
