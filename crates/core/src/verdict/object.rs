//! What a rule makes of one object in one member.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::State;
use crate::{
    Health,
    text::{one_line, printable},
};

/// A state, with why and by which rule. Its texts are one bounded line each, whatever a member put in them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Verdict {
    /// How the object fares.
    pub state: State,
    /// A word for the cause, such as `ProgressDeadlineExceeded`.
    pub reason: String,
    /// The cause for a person, in the member's own words where it has any.
    pub message: String,
    /// The rule that decided; empty if that is not known.
    pub rule: String,
    /// Whether the copy does its work, even if it is not sound.
    pub serving: bool,
    /// Since when the object has been in this state, if that is stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// Whether a user's rule gave the state, so that pods do not overrule it.
    #[serde(skip)]
    pub by_user_rule: bool,
}

impl Verdict {
    /// The most bytes that a message keeps.
    pub(crate) const LONGEST_MESSAGE: usize = 512;
    const LONGEST_REASON: usize = 128;
    /// The reason of a copy whose Work is not in the member.
    pub const NOT_APPLIED: &str = "NotApplied";
    /// The reason of a copy that is Unknown because no one has seen it lately.
    pub const STALE: &str = "Stale";
    /// The reason of a copy that no rule has judged.
    pub const NOT_JUDGED: &str = "NotJudged";
    /// The reason of a workload that has updated all the pods that are due, and has them all available.
    pub const AVAILABLE: &str = "Available";
    /// The reason of a workload that has updated all the pods that are due, and lacks some of them.
    pub const PODS_UNAVAILABLE: &str = "PodsUnavailable";
    const DISPATCH_SUSPENDED: &str = "DispatchSuspended";

    /// A verdict that names no rule yet. With no `reason`, the state stands for it.
    pub fn new(state: State, reason: &str, message: &str) -> Self {
        let reason = if reason.trim().is_empty() { state.name() } else { reason };
        Self {
            state,
            reason: one_line(reason, Self::LONGEST_REASON),
            message: one_line(message, Self::LONGEST_MESSAGE),
            rule: String::new(),
            serving: state.is_sound(),
            since: None,
            by_user_rule: false,
        }
    }

    /// The verdict in a cluster that is kept from the current spec, as asked. `what_it_has` says what is there instead.
    pub(crate) fn dispatch_suspended(what_it_has: &str) -> Self {
        Self::new(State::Suspended, Self::DISPATCH_SUSPENDED, &format!("dispatching is suspended, and {what_it_has}"))
    }

    /// The verdict on a copy that is sound, but not yet the one that is asked for.
    pub(crate) fn behind(message: &str) -> Self {
        Self::new(State::Progressing, "Behind", message)
    }

    /// Whether the copy is kept from the current spec, as asked.
    pub fn is_dispatch_suspended(&self) -> bool {
        self.reason == Self::DISPATCH_SUSPENDED
    }

    /// Karmada's health for the verdict. Healthy ends an eviction from another cluster, so a copy that is held back
    /// gets that health only if it serves.
    pub(crate) fn health(&self) -> Health {
        if self.is_dispatch_suspended() && !self.serving { Health::Unknown } else { self.state.health() }
    }

    /// Whether the copy has failed and does not serve.
    pub fn is_down(&self) -> bool {
        self.state.is_failure() && !self.serving
    }

    /// Whether the state is Unknown because no one has seen the copy lately.
    pub fn is_stale(&self) -> bool {
        self.state == State::Unknown && self.reason == Self::STALE
    }

    /// The verdict, as decided by `rule`.
    #[must_use]
    pub fn by(self, rule: impl fmt::Display) -> Self {
        Self { rule: printable(&rule.to_string()).into(), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_members_text_becomes_one_bounded_line() {
        let verdict = Verdict::new(State::Degraded, "", " disk\n\tfull \u{1b}[2J");
        assert_eq!((&*verdict.reason, &*verdict.message), ("Degraded", "disk full \\u{1b}[2J"));
        let long = Verdict::new(State::Degraded, "Long", &"世 ".repeat(100_000));
        assert!(long.message.len() <= Verdict::LONGEST_MESSAGE && long.message.ends_with('…'));
        assert_eq!(Verdict::new(State::Degraded, "Long", &long.message), long, "a stored message reads back the same");
    }
}
