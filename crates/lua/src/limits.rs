//! What one call of a script may use.

use std::time::Duration;

/// The bounds on one call of a script.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Running time for the script's top level and its function together. Waiting for a core does not count.
    pub time: Duration,
    /// Bytes that the script may hold at once. Its result may take as many again.
    pub memory: usize,
    /// Nested function calls.
    pub call_depth: usize,
    /// Nested tables in a result. More than 256 counts as 256.
    pub result_depth: usize,
    /// Bytes of a result as JSON. A table counts each time that it appears.
    pub result_size: usize,
}

impl Limits {
    /// Results are walked recursively, so their depth has a ceiling that no setting lifts.
    pub(crate) const MAX_RESULT_DEPTH: usize = 256;
}

/// Time and call depth are Karmada's. The size is that of the largest request that an API server takes.
impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(1),
            memory: 64 << 20,
            call_depth: 256,
            result_depth: 100,
            result_size: 3 << 20,
        }
    }
}

/// A size in the largest unit that it is a whole number of.
pub(crate) fn byte_count(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
