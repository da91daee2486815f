//! How a cluster's verdict is worded.

use vitals_controller::inspect::{ClusterVerdict, Evidence};
use vitals_core::State;

/// The state, with whatever qualifies it.
pub(super) fn state(ClusterVerdict { verdict, current, evidence, .. }: &ClusterVerdict) -> String {
    let earlier = !current && verdict.state != State::Progressing && *evidence != Evidence::None;
    let stored = matches!(evidence, Evidence::Stored | Evidence::Binding);
    match (stored, earlier) {
        (true, true) => format!("{} (stored, earlier generation)", verdict.state),
        (true, false) => format!("{} (stored)", verdict.state),
        (false, true) => format!("{} (earlier generation)", verdict.state),
        (false, false) => verdict.state.to_string(),
    }
}

/// The message, or else a reason that says more than the state does.
pub(super) fn cause(ClusterVerdict { verdict, .. }: &ClusterVerdict) -> &str {
    if verdict.message.is_empty() && verdict.reason != verdict.state.name() {
        &verdict.reason
    } else {
        &verdict.message
    }
}

pub(super) fn line(copy: &ClusterVerdict) -> String {
    match cause(copy) {
        "" => state(copy),
        cause => format!("{}: {cause}", state(copy)),
    }
}
