//! The `Healthy` condition, which sums up a Work or a binding.

use crate::{
    State,
    condition::{Condition, HEALTHY},
};

pub(super) fn condition(state: State, message: &str, generation: i64) -> Condition {
    Condition::new(HEALTHY, status_for(state), state.name(), message, generation)
}

/// The state in a `Healthy` condition. `None` if someone has spoilt it, so that its reason and its status do not agree.
pub(super) fn read(healthy: &Condition) -> Option<State> {
    State::parse(&healthy.reason).filter(|state| *status_for(*state) == *healthy.status)
}

fn status_for(state: State) -> &'static str {
    match state {
        State::Healthy => "True",
        State::Unknown => "Unknown",
        State::Degraded | State::Missing | State::Progressing | State::Suspended => "False",
    }
}
