//! The two conditions that hold a verdict which is not Healthy: one is named after its state, and one says whether the
//! copy serves.

use crate::{
    State, Verdict,
    condition::{Condition, DOMAIN},
};

/// Stands in place of a cluster, for the verdict on a Work itself or on a binding's placement.
pub(super) const NO_CLUSTER: &str = "";
const SERVING: &str = "Serving";

/// A verdict that has been read from conditions.
pub(crate) struct StoredVerdict {
    pub(crate) verdict: Verdict,
    /// The generation of the Work or the binding that the verdict is about.
    pub(crate) generation: i64,
}

/// The conditions for a `verdict` about `cluster`. A Healthy one has none.
pub(super) fn conditions(cluster: &str, verdict: &Verdict, generation: i64) -> Vec<Condition> {
    if verdict.state == State::Healthy {
        return Vec::new();
    }
    let prefix = type_prefix(cluster);
    let state_type = format!("{prefix}{}", verdict.state);
    let mut state = Condition::new(&state_type, "True", &verdict.reason, &verdict.message, generation);
    state.last_transition_time = verdict.since;
    // A condition must have a reason, and the verdict's may have had no character that is allowed in one.
    if state.reason.is_empty() {
        state.reason = verdict.state.name().into();
    }

    let serving_type = format!("{prefix}{SERVING}");
    let serving = if verdict.serving {
        Condition::new(&serving_type, "True", SERVING, "", generation)
    } else {
        Condition::new(&serving_type, "False", "NotServing", "", generation)
    };
    vec![state, serving]
}

/// The verdict about `cluster`, if `conditions` have its details.
pub(super) fn read(conditions: &[Condition], cluster: &str) -> Option<StoredVerdict> {
    let prefix = type_prefix(cluster);
    let says_serving = |condition: &Condition| condition.r#type.strip_prefix(&prefix) == Some(SERVING);
    for condition in conditions {
        let Some(state) = condition.r#type.strip_prefix(&prefix).and_then(State::parse) else { continue };
        let verdict = Verdict {
            serving: conditions.iter().any(|other| says_serving(other) && other.is_true()),
            since: condition.last_transition_time,
            ..Verdict::new(state, &condition.reason, &condition.message)
        };
        return Some(StoredVerdict { verdict, generation: condition.observed_generation });
    }
    None
}

fn type_prefix(cluster: &str) -> String {
    if cluster == NO_CLUSTER { format!("{DOMAIN}/") } else { format!("{cluster}.{DOMAIN}/") }
}
