//! How long to wait before trying again.

use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Further doublings could overflow, and this many already give more than an hour.
const MOST_DOUBLINGS: u32 = 16;

/// The pause after `failures` failures in a row. It doubles from a tenth of a second up to `longest`, and is then
/// shortened at random by up to a quarter, so that those who failed together do not try again together.
pub fn backoff(failures: u32, longest: Duration) -> Duration {
    let doubled = FIRST_PAUSE * 2_u32.pow(failures.min(MOST_DOUBLINGS));
    let jitter = 0.75 + fastrand::f64() / 4.0;
    doubled.min(longest).mul_f64(jitter)
}
