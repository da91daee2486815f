//! The times in generated objects, in the form of RFC 3339.

use std::time::Duration;

use fastrand::Rng;

/// When every object was created.
pub(super) const CREATED: &str = "2025-06-01T00:00:00Z";

/// Some time after [`CREATED`].
pub(super) fn random_time(random: &mut Rng) -> String {
    let day = random.u8(10..29);
    let hour = random.u8(..24);
    let minute = random.u8(..60);
    let second = random.u8(..60);
    format!("2025-06-{day}T{hour:02}:{minute:02}:{second:02}Z")
}

pub(super) fn seconds_ago(seconds: u64) -> String {
    let time = jiff::Timestamp::now() - Duration::from_secs(seconds);
    format!("{time:.0}")
}
