//! The flags that bound a script, which every command that runs one shares.

use std::time::Duration;

use vitals_interpreter::Limits;

use super::parse;

const HEADING: &str = "Script limits";

/// The limits on one call of a script.
#[derive(clap::Args)]
pub(crate) struct ScriptLimits {
    /// The time that one call may take
    #[arg(long = "script-timeout", value_name = "DURATION", help_heading = HEADING)]
    #[arg(value_parser = timeout, default_value = "1s")]
    time: Duration,
    /// The memory that one call may use, in bytes or with Ki, Mi or Gi
    #[arg(long = "script-memory", value_name = "SIZE", help_heading = HEADING)]
    #[arg(value_parser = parse::size, default_value = "64Mi")]
    memory: usize,
    /// How deep a script's functions may call each other
    #[arg(long = "script-call-depth", value_name = "CALLS", help_heading = HEADING)]
    #[arg(value_parser = parse::count::<usize>, default_value_t = Limits::default().call_depth)]
    call_depth: usize,
    /// How deep the tables of a result may nest
    #[arg(long = "script-result-depth", value_name = "LEVELS", help_heading = HEADING)]
    #[arg(value_parser = parse::count::<usize>, default_value_t = Limits::default().result_depth)]
    result_depth: usize,
    /// How large a result may be, in bytes or with Ki, Mi or Gi
    #[arg(long = "script-result-size", value_name = "SIZE", help_heading = HEADING)]
    #[arg(value_parser = parse::size, default_value = "3Mi")]
    result_size: usize,
}

impl ScriptLimits {
    pub(crate) fn limits(&self) -> Limits {
        let &Self { time, memory, call_depth, result_depth, result_size } = self;
        Limits { time, memory, call_depth, result_depth, result_size }
    }
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let time = parse::duration(text)?;
    if time.is_zero() { Err("the limit must be above zero") } else { Ok(time) }
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    #[test]
    fn the_flags_default_to_the_interpreters_limits() {
        let matches = ScriptLimits::augment_args(clap::Command::new("vitals")).get_matches_from(["vitals"]);
        let limits = ScriptLimits::from_arg_matches(&matches).unwrap().limits();
        assert_eq!(format!("{limits:?}"), format!("{:?}", Limits::default()));
    }
}
