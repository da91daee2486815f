//! How verdicts are worded.

use vitals_core::{State, Verdict};
use vitals_inspect::{Assessment, ClusterVerdict};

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

/// The verdict that gives a template its state, unless that is Healthy. The placement's goes before a copy's.
pub(super) fn worst(assessment: &Assessment) -> Option<&Verdict> {
    match assessment.unhealthy_placement() {
        Some(placement) if placement.state == assessment.state() => Some(placement),
        _ => assessment.unhealthy_copies().first().map(|copy| &copy.verdict),
    }
}

/// The reason of that verdict, if it says more than the state does.
pub(super) fn worst_reason(assessment: &Assessment) -> &str {
    worst(assessment).filter(|verdict| verdict.reason != verdict.state.name()).map_or("", |verdict| &verdict.reason)
}

/// Why a template is in its state.
pub(super) fn worst_message(assessment: &Assessment) -> &str {
    // A Healthy placement has a message too, such as that no replica is wanted.
    match worst(assessment).or(assessment.placement.as_ref()) {
        Some(deciding) => cause(deciding),
        None if assessment.verdicts.is_empty() => "not scheduled to any cluster",
        None => "",
    }
}

/// A template's state as one word of a table.
pub(super) fn state_cell(state: State, is_ignored: bool) -> String {
    if is_ignored { format!("{state}(ignored)") } else { state.to_string() }
}

/// The first `shown` of the clusters that are not Healthy, which come worst first. One that is not in the `overall`
/// state has its own beside it.
pub(super) fn clusters_cell(unhealthy: &[(&str, State)], overall: State, shown: usize) -> String {
    let mut labels = Vec::new();
    for (cluster, state) in unhealthy.iter().take(shown) {
        labels.push(if *state == overall { (*cluster).to_owned() } else { format!("{cluster}({state})") });
    }
    if unhealthy.len() > shown {
        labels.push(format!("+{}", unhealthy.len() - shown));
    }
    labels.join(",")
}

/// The same for one template.
pub(super) fn unhealthy_clusters(assessment: &Assessment, shown: usize) -> String {
    let copies = assessment.unhealthy_copies();
    let unhealthy: Vec<_> = copies.iter().map(|copy| (copy.cluster.as_str(), copy.verdict.state)).collect();
    clusters_cell(&unhealthy, assessment.state(), shown)
}
