//! Parsers of flags' values, which take the spellings that Go's flags and Kubernetes do.

use std::{str::FromStr, time::Duration};

/// Go's own bound on a duration, about 292 years, which is safe to add to any instant.
const LONGEST_DURATION: Duration = Duration::from_nanos(i64::MAX.unsigned_abs());

/// Reads a boolean as Go does.
pub(crate) fn boolean(text: &str) -> Result<bool, &'static str> {
    match text {
        "true" | "True" | "TRUE" | "t" | "T" | "1" => Ok(true),
        "false" | "False" | "FALSE" | "f" | "F" | "0" => Ok(false),
        _ => Err("expected true or false"),
    }
}

/// Reads a whole number above zero.
pub(crate) fn count<Number: FromStr + PartialOrd + From<u8>>(text: &str) -> Result<Number, &'static str> {
    match text.parse() {
        Ok(count) if count > Number::from(0) => Ok(count),
        _ => Err("expected a whole number above zero"),
    }
}

/// Whether a text is one or more lower-case letters, digits and dashes, as a name in Kubernetes is.
pub(crate) fn has_only_name_characters(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}

/// Reads a duration as Go writes it, such as `1m30s`, `1.5s` or `0`.
pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    // kube's parser would read `-1s` as 1s, `1m0` as 1m, and the empty text of an unset variable as 0.
    let is_signed = text.starts_with(['+', '-']);
    let lacks_unit = text != "0" && !text.ends_with(char::is_alphabetic);
    match text.parse::<kube::core::Duration>().map(Duration::from) {
        Ok(duration) if !is_signed && !lacks_unit && duration <= LONGEST_DURATION => Ok(duration),
        _ => Err("expected a duration such as 500ms, 15s or 1m30s"),
    }
}

/// Reads a number of bytes above zero, such as `65536`, `512Ki` or `64MiB`.
pub(super) fn size(text: &str) -> Result<usize, &'static str> {
    bytes(text).ok_or("expected a size above zero, such as 65536, 512Ki or 64Mi")
}

fn bytes(size: &str) -> Option<usize> {
    let suffix = size.trim_start_matches(|c: char| c.is_ascii_digit());
    let number: usize = count(size.strip_suffix(suffix)?).ok()?;
    let unit = match suffix.strip_suffix('B').unwrap_or(suffix) {
        "" => 1,
        "k" | "K" => 1000,
        "M" => 1_000_000,
        "G" => 1_000_000_000,
        "Ki" => 1 << 10,
        "Mi" => 1 << 20,
        "Gi" => 1 << 30,
        _ => return None,
    };
    number.checked_mul(unit)
}

#[cfg(test)]
mod tests {
    use super::*;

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
