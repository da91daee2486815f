//! The options that every scenario has.

use clap::{Args, builder::RangedU64ValueParser};

use crate::generator::{Family, Plan};

#[derive(Args)]
pub(crate) struct Setup {
    /// Member clusters.
    #[arg(long, global = true, default_value_t = 100, value_parser = count(1000))]
    pub(super) clusters: usize,
    /// The clusters that each binding is in.
    #[arg(long, global = true, default_value_t = 2, value_parser = count(1000))]
    pub(super) placements: usize,
    /// Leave out the status policy that takes on every kind.
    #[arg(long, global = true)]
    pub(super) no_policy: bool,
    /// One more flag for `vitals run`, such as --flag=--concurrent-syncs=64.
    #[arg(long = "flag", global = true, value_name = "FLAG")]
    pub(super) flags: Vec<String>,
}

impl Setup {
    /// A fleet of these families, with the clusters and the policy that the options ask for.
    pub(super) fn plan(&self, families: Vec<Family>) -> Plan {
        Plan::new(self.clusters, families, !self.no_policy)
    }
}

/// Parses a number from 1 to `most`.
pub(super) fn count(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}
