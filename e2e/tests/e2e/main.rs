//! Tests that drive the built binary against real API servers. They are one program, so that they share fleets.
//!
//! Tests start in the order of their names. Give a long one a module that sorts early, or the run will end with it alone.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "these are tests")]

mod absence;
mod after_faults;
mod agent;
mod at_rest;
mod beside_karmada;
mod builtin_rules;
mod chart;
mod clock;
mod customizations;
mod demo;
mod drills;
mod fleet;
mod hold;
mod hold_explained;
mod inspect;
mod interpreter_webhooks;
mod isolation;
mod job_endings;
mod job_status;
mod last_values;
mod leadership;
mod load;
mod membership;
mod merged_status;
mod monitoring;
mod no_subresource;
mod only_status;
mod outcome;
mod permissions;
mod pipeline;
mod policies;
mod reaching;
mod reporting;
mod scale;
mod scene;
mod settling;
mod start_up;
mod sweeps;
mod upgrade;
