//! The flags that say when a new health rule is held. `run` acts on them, and `diff` predicts what `run` will do.

use clap::ArgAction;
use vitals_core::mass_failover::Threshold;

use super::parse;

const HEADING: &str = "Hold";

#[derive(clap::Args)]
pub(crate) struct HoldFlags {
    /// Hold a new health rule, until it is confirmed, if it would start a mass failover
    #[arg(long, value_name = "BOOL", value_parser = parse::boolean, default_value = "true", help_heading = HEADING)]
    #[arg(action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    hold: bool,
    /// Hold only if at least this many placements with application failover would turn Unhealthy
    #[arg(long, value_name = "COUNT", help_heading = HEADING)]
    #[arg(value_parser = parse::count::<u32>, default_value = "10")]
    hold_min_placements: u32,
    /// Hold only if they are more than this share of the kind's Healthy placements with application failover
    #[arg(long, value_name = "FRACTION", value_parser = fraction, default_value = "0.5", help_heading = HEADING)]
    hold_min_fraction: f64,
}

impl HoldFlags {
    /// The threshold past which a rule is held, or none if the hold is turned off.
    pub(crate) fn threshold(&self) -> Option<Threshold> {
        self.hold.then_some(Threshold { placements: self.hold_min_placements, fraction: self.hold_min_fraction })
    }
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(share) if (0.0..1.0).contains(&share) => Ok(share),
        _ => Err("expected a number from 0 up to, but not including, 1"),
    }
}
