//! How a cluster's verdict is worded.

use vitals_core::Verdict;
use vitals_inspect::ClusterVerdict;

/// The state, with whatever qualifies it.
pub(super) fn state(copy: &ClusterVerdict) -> String {
    let state = copy.verdict.state;
    match (copy.evidence.is_stored(), copy.is_about_earlier_generation) {
        (true, true) => format!("{state} (stored, earlier generation)"),
        (true, false) => format!("{state} (stored)"),
        (false, true) => format!("{state} (earlier generation)"),
        (false, false) => state.to_string(),
    }
}

/// The message, or else a reason that says more than the state does.
pub(super) fn cause(verdict: &Verdict) -> &str {
    if verdict.message.is_empty() && verdict.reason != verdict.state.name() {
        &verdict.reason
    } else {
        &verdict.message
    }
}

/// The state and the cause.
pub(super) fn line(copy: &ClusterVerdict) -> String {
    match cause(&copy.verdict) {
        "" => state(copy),
        cause => format!("{}: {cause}", state(copy)),
    }
}
