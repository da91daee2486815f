//! Nothing is left out of an import silently.

use std::fmt::Display;

use crate::output;

/// Names something that is left out, and why, on stderr.
pub(super) fn skip(place: &str, reason: impl Display) {
    output::note(&format!("skipped {place}: {reason}"));
}
