//! What is done to the fleet, and what is measured.

mod check;
mod crowded;
pub(crate) mod fair;
pub(crate) mod fleet;
pub(crate) mod large;
mod live;
pub(crate) mod oncall;
pub(crate) mod outage;
pub(crate) mod policies;
mod run;
pub(crate) mod slow;
mod stage;
pub(crate) mod unseen;
mod writes;

use std::{fmt::Display, time::Duration};

use clap::{Args, builder::RangedU64ValueParser};

/// The options of every scenario.
#[derive(Args)]
pub(crate) struct Setup {
    /// Member clusters.
    #[arg(long, global = true, default_value_t = 100, value_parser = count(1000))]
    clusters: usize,
    /// Leave out the status policy that takes on every kind.
    #[arg(long, global = true)]
    no_policy: bool,
    /// One more flag for `vitals run`, such as --flag=--concurrent-syncs=64.
    #[arg(long = "flag", global = true, value_name = "FLAG")]
    flags: Vec<String>,
}

fn count(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

/// Such as `p50 63.1ms, p99 70.4ms, of 200`.
fn percentiles(mut delays: Vec<Duration>) -> String {
    if delays.is_empty() {
        return "none was timed".into();
    }
    delays.sort_unstable();
    let percentile = |percent: usize| delays[(delays.len() * percent).div_ceil(100) - 1];
    format!("p50 {:.1?}, p99 {:.1?}, of {}", percentile(50), percentile(99), delays.len())
}

fn row(measure: &str, value: impl Display) {
    println!("  {measure:<30}{value}");
}
