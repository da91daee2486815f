//! What the scripts of one kind do when they run together, on the user's objects or on made-up ones.

mod checks;
mod fields;
mod sample;

pub(super) use checks::StatusChecks;
