//! How long ago something was, in the few characters that kubectl takes.

use jiff::Timestamp;

/// Each unit's length in seconds, with its letter.
const UNITS: [(i64, char); 4] = [(86_400, 'd'), (3600, 'h'), (60, 'm'), (1, 's')];

/// The time from `then` until `now`, such as `45s`, `7m30s` or `12d`. A clock that is behind gives `0s`.
pub(super) fn age(then: Timestamp, now: Timestamp) -> String {
    let seconds = now.duration_since(then).as_secs().max(0);
    for [(length, letter), (smaller_length, smaller_letter)] in UNITS.array_windows() {
        let count = seconds / length;
        let rest = seconds % length / smaller_length;
        if count >= 10 || (count > 0 && rest == 0) {
            return format!("{count}{letter}");
        } else if count > 0 {
            return format!("{count}{letter}{rest}{smaller_letter}");
        }
    }
    format!("{seconds}s")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_age_has_two_units_and_a_long_one_has_one() {
        let after = |seconds| age(Timestamp::UNIX_EPOCH, Timestamp::from_second(seconds).unwrap());
        let ages = [-5, 59, 60, 450, 1500, 3660, 90_000, 10_000_000].map(after);
        assert_eq!(ages, ["0s", "59s", "1m", "7m30s", "25m", "1h1m", "1d1h", "115d"]);
    }
}
