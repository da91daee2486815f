//! `make bench-scale`: the real binary against a generated fleet, larger than real API servers can hold on one machine.
//!
//! ```text
//!   vitals --> api --> generator <-- scenario
//!              (TLS)   (objects)     (edits, member changes, checks)
//! ```

#![expect(clippy::expect_used, clippy::panic, reason = "a panic is how a benchmark fails")]

mod api;
mod generator;
mod scenario;
mod standalone;

use clap::{Parser, Subcommand};
use scenario::{Setup, fair, fleet, large, oncall, outage, policies, slow, status, unseen};

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    setup: Setup,
    #[command(subcommand)]
    scenario: Scenario,
}

#[derive(Subcommand)]
enum Scenario {
    /// Start-up, a sweep, live changes and a restart.
    Fleet(fleet::Size),
    /// Large Secrets and config maps: with both controllers replaced, then beside Karmada on a slow link.
    Large(large::Size),
    /// Large objects in a member behind a slow link: how often each is read, by the controller and by `vitals status`.
    Slow(slow::Size),
    /// Live changes beside a sweep of wide bindings, and beside a kind whose writes hang.
    Fair(fair::Size),
    /// Every placement Degraded: the Events, a scrape, and `vitals status -A`.
    Oncall(oncall::Size),
    /// `vitals status -A --unhealthy` beside a live controller, as the fleet grows.
    Status(status::Size),
    /// Thousands of Deployments crash in one member: its requests, the verdicts, and live changes elsewhere.
    Outage(outage::Size),
    /// A member with thousands of placements goes down and comes back: the writes, the alerts, and live changes.
    Unseen(unseen::Size),
    /// What many policies add to a start.
    Policies(policies::Size),
}

fn main() {
    let Arguments { setup, scenario } = Arguments::parse();
    vitals_bench::print_setting("the generator");
    match scenario {
        Scenario::Fleet(size) => fleet::run(&size, &setup),
        Scenario::Large(size) => large::run(&size, &setup),
        Scenario::Slow(size) => slow::run(&size, &setup),
        Scenario::Oncall(size) => oncall::run(&size, &setup),
        Scenario::Status(size) => status::run(&size, &setup),
        Scenario::Outage(size) => outage::run(&size, &setup),
        Scenario::Unseen(size) => unseen::run(&size, &setup),
        Scenario::Policies(size) => policies::run(&size, &setup),
        Scenario::Fair(size) => fair::run(&size, &setup),
    }
}
