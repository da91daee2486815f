//! Karmada's resource interpreter: JSON in, JSON out, synchronous.

mod api;
mod builtin;
mod call;
mod customization;
mod error;
mod interpreter;
mod limits;
mod lua;
mod origin;
mod quantity;
mod registry;
mod settle;
pub mod webhook;

pub use builtin::Builtin;
pub use call::Call;
pub use customization::{Customization, Script};
pub use error::Error;
pub use interpreter::Interpreter;
pub use limits::Limits;
pub use lua::names;
pub use origin::{CONFIRM_ANNOTATION, Malformed, Origin};
pub use quantity::{Quantity, QuantityError};
pub use registry::{Registry, Rule};
pub use webhook::Webhook;
