//! Tests that drive the built binary against real API servers. They are one program, so that they share fleets.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "these are tests")]

mod builtin_rules;
mod chart;
mod faults;
mod fleet;
mod job_status;
mod leadership;
mod monitoring;
mod outcome;
mod permissions;
