//! Checks on status policies.

mod checks;
mod fields;
mod variables;

pub(crate) use checks::EMPTY_ALL;
pub(super) use checks::check_all;
