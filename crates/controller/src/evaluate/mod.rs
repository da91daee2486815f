//! The one path by which rules are run, for the controller and for the commands that explain it.
//!
//! ```text
//! evaluator --+--> webhook
//!             +--> local: a built-in rule, on this thread
//!             '--> pool --> local: what users have written, on the kind's share of the threads
//! ```

mod evaluator;
mod local;
mod openapi;
mod pool;
mod rules;
mod schemas;
mod summary;
mod webhook;

pub use evaluator::Evaluator;
pub use local::Local;
pub use rules::Rules;
pub use schemas::{Declared, Schemas};
