//! How a cluster's verdict is worded.

use vitals_core::Verdict;
use vitals_inspect::{ClusterVerdict, Evidence};

/// The state, with whatever qualifies it.
pub(super) fn state(copy: &ClusterVerdict) -> String {
    let verdict = &copy.verdict;
    let earlier = copy.is_about_earlier_generation;
    let stored = matches!(copy.evidence, Evidence::Stored | Evidence::Binding);
    match (stored, earlier) {
        (true, true) => format!("{} (stored, earlier generation)", verdict.state),
        (true, false) => format!("{} (stored)", verdict.state),
        (false, true) => format!("{} (earlier generation)", verdict.state),
        (false, false) => verdict.state.to_string(),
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

pub(super) fn line(copy: &ClusterVerdict) -> String {
    match cause(&copy.verdict) {
        "" => state(copy),
        cause => format!("{}: {cause}", state(copy)),
    }
}
