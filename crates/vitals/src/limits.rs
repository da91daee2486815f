//! The flags that bound a script, which every command that runs one shares.

use std::time::Duration;

use vitals_interpreter::Limits;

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
    #[arg(value_parser = size, default_value = "64Mi")]
    memory: usize,
    /// How deep a script's functions may call each other
    #[arg(long = "script-call-depth", value_name = "CALLS", help_heading = HEADING)]
    #[arg(value_parser = count, default_value_t = Limits::default().call_depth)]
    call_depth: usize,
    /// How deep the tables of a result may nest
    #[arg(long = "script-result-depth", value_name = "LEVELS", help_heading = HEADING)]
    #[arg(value_parser = count, default_value_t = Limits::default().result_depth)]
    result_depth: usize,
    /// How large a result may be, in bytes or with Ki, Mi or Gi
    #[arg(long = "script-result-size", value_name = "SIZE", help_heading = HEADING)]
    #[arg(value_parser = size, default_value = "3Mi")]
    result_size: usize,
}

impl ScriptLimits {
    pub(crate) fn limits(&self) -> Limits {
        let &Self { time, memory, call_depth, result_depth, result_size } = self;
        Limits { time, memory, call_depth, result_depth, result_size }
    }
}

/// Reads a duration as Go writes it, such as `1m30s`, `1.5s` or `0`.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    // Go's own bound, about 292 years, which is safe to add to any instant.
    const LONGEST: Duration = Duration::from_nanos(i64::MAX.unsigned_abs());

    // kube's parser also takes a sign, an empty text and a last `0` with no unit.
    let is_plain = text == "0" || (!text.starts_with(['+', '-']) && text.ends_with(char::is_alphabetic));
    match text.parse::<kube::core::Duration>().map(Duration::from) {
        Ok(duration) if is_plain && duration <= LONGEST => Ok(duration),
        _ => Err("expected a duration such as 500ms, 15s or 1m30s".to_owned()),
    }
}

fn timeout(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|time| !time.is_zero()).ok_or_else(|| "the limit must be above zero".to_owned())
}

fn count(text: &str) -> Result<usize, String> {
    text.parse().ok().filter(|&count| count > 0).ok_or_else(|| "expected a whole number above zero".to_owned())
}

fn size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit: Option<usize> = match unit.strip_suffix('B').unwrap_or(unit) {
        "" => Some(1),
        "k" | "K" => Some(1000),
        "M" => Some(1_000_000),
        "G" => Some(1_000_000_000),
        "Ki" => Some(1 << 10),
        "Mi" => Some(1 << 20),
        "Gi" => Some(1 << 30),
        _ => None,
    };
    let bytes = unit.and_then(|unit| count(number).ok()?.checked_mul(unit));
    bytes.ok_or_else(|| "expected a size above zero, such as 65536, 512Ki or 64Mi".to_owned())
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

    #[test]
    fn durations_are_read_as_go_reads_them() {
        for (text, millis) in [("0", 0), ("300ms", 300), ("1.5s", 1500), ("1h2m3s", 3_723_000), ("2000us", 2)] {
            assert_eq!(duration(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in ["", "15", "s", "-1s", "+1s", "1d", "1s2", "1s0", "1 s", "1.2.3s", "9999999h"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_take_kubernetes_suffixes() {
        assert_eq!(
            [size("512"), size("2k"), size("64Mi"), size("1GiB")],
            [Ok(512), Ok(2000), Ok(64 << 20), Ok(1 << 30)]
        );
        assert!(["0", "Mi", "1m", "99999999999999Gi"].into_iter().all(|text| size(text).is_err()));
    }
}
