//! What the API server does to a status on its way to storage.
//!
//! ```text
//! a custom resource's status --> prune --> fill in defaults --> validate --> stored      (Schema)
//! a built-in kind's status ----> through a Go type, which respells empty values          (typed)
//! ```

mod crd;
mod format;
mod patterns;
mod structural;
#[cfg(test)]
mod tests;
mod typed;
mod validate;

pub use crd::Schema;
pub(crate) use typed::lost;
pub use typed::{is_typed, spell_empty_as};
pub use validate::Violation;
