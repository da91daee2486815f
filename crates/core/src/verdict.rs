//! What a rule makes of one object in one member.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Health,
    text::{printable, shortened},
};

/// How an object fares. States order from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum State {
    /// It has failed.
    Degraded,
    /// It is applied, but the member does not have it.
    Missing,
    /// It is on its way, or behind its generation.
    Progressing,
    /// There is no signal, its rule failed, or it has been out of reach for too long.
    Unknown,
    /// It is paused, as asked.
    Suspended,
    /// It has done what its spec asks.
    Healthy,
}

impl State {
    /// Every state, worst first.
    pub const ALL: &[Self] =
        &[Self::Degraded, Self::Missing, Self::Progressing, Self::Unknown, Self::Suspended, Self::Healthy];

    /// Its spelling in conditions, metrics and output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Degraded => "Degraded",
            Self::Missing => "Missing",
            Self::Progressing => "Progressing",
            Self::Unknown => "Unknown",
            Self::Suspended => "Suspended",
            Self::Healthy => "Healthy",
        }
    }

    /// The state with this spelling.
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|state| state.name() == name)
    }

    /// Karmada's health for it. Only Unhealthy starts a failover and only Healthy ends an eviction, so a rollout is
    /// neither.
    pub fn health(self) -> Health {
        match self {
            Self::Degraded | Self::Missing => Health::Unhealthy,
            Self::Progressing | Self::Unknown => Health::Unknown,
            Self::Suspended | Self::Healthy => Health::Healthy,
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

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
    /// Since when it has been in this state, if that is stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// Whether a user's rule gave the state, so that pods do not overrule it.
    #[serde(skip)]
    pub by_user_rule: bool,
}

impl Verdict {
    /// The most bytes that a message keeps.
    pub const LONGEST_MESSAGE: usize = 512;
    const LONGEST_REASON: usize = 128;
    /// The reason of a copy whose Work is not in the member.
    pub const NOT_APPLIED: &str = "NotApplied";
    /// The reason of a copy that is Unknown because no one has seen it lately.
    pub const STALE: &str = "Stale";
    /// The reasons of a workload that has updated all the pods that are due, with all available or not.
    pub const AVAILABLE: &str = "Available";
    /// See [`Self::AVAILABLE`].
    pub const PODS_UNAVAILABLE: &str = "PodsUnavailable";
    const DISPATCH_SUSPENDED: &str = "DispatchSuspended";

    /// A verdict that names no rule yet. With no `reason`, the state stands for it.
    pub fn new(state: State, reason: &str, message: &str) -> Self {
        let reason = if reason.trim().is_empty() { state.name() } else { reason };
        let (reason, message) = (line(reason, Self::LONGEST_REASON), line(message, Self::LONGEST_MESSAGE));
        let serving = state >= State::Suspended;
        Self { state, reason, message, rule: String::new(), serving, since: None, by_user_rule: false }
    }

    /// Of a cluster that is kept from the current spec, as asked. `what_it_has` says what is there instead.
    pub(crate) fn dispatch_suspended(what_it_has: &str) -> Self {
        Self::new(State::Suspended, Self::DISPATCH_SUSPENDED, &format!("dispatching is suspended, and {what_it_has}"))
    }

    /// Of a copy that is well, but not yet the one that is asked for.
    pub(crate) fn behind(message: &str) -> Self {
        Self::new(State::Progressing, "Behind", message)
    }

    /// Karmada's health for it. Healthy ends an eviction from another cluster, so a copy that is held back must serve.
    pub(crate) fn health(&self) -> Health {
        if self.reason == Self::DISPATCH_SUSPENDED && !self.serving { Health::Unknown } else { self.state.health() }
    }

    /// Whether it has failed and does not serve.
    pub fn is_down(&self) -> bool {
        self.state <= State::Missing && !self.serving
    }

    /// Whether it is Unknown because no one has seen the copy lately.
    pub fn is_stale(&self) -> bool {
        self.state == State::Unknown && self.reason == Self::STALE
    }

    /// The verdict, as decided by `rule`.
    #[must_use]
    pub fn by(self, rule: impl fmt::Display) -> Self {
        Self { rule: printable(&rule.to_string()).into(), ..self }
    }
}

/// The text with each run of white space as one space, made printable, and cut to `limit` bytes.
fn line(text: &str, limit: usize) -> String {
    let words: Vec<_> = text.split_whitespace().take(limit).map(|word| shortened(word, limit + 1)).collect();
    shortened(&printable(&words.join(" ")), limit).into()
}

/// How one cluster's copy of a template fares.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct CopyVerdict {
    /// The cluster.
    pub cluster: String,
    /// Its verdict. A copy that has no Work, or is yet to be applied or judged, is Progressing.
    pub verdict: Verdict,
    /// Whether the copy was made from the template's current generation, and its controller has observed it.
    pub current: bool,
}

impl CopyVerdict {
    /// The verdict of a copy that was `rendered` from one generation, now that its template is at `generation`.
    #[must_use]
    pub fn as_of(&self, rendered: Option<i64>, generation: Option<i64>) -> Self {
        let is_overtaken = rendered.is_some() && rendered < generation;
        Self { current: self.current && !is_overtaken, ..self.clone() }
    }

    /// The verdict as it is reported: a copy that is well but behind its generation is Progressing.
    #[must_use]
    pub fn shown(&self) -> Self {
        let verdict = &self.verdict;
        if self.current || verdict.state < State::Suspended || verdict.reason == Verdict::DISPATCH_SUSPENDED {
            return self.clone();
        }
        let behind = Verdict::behind("it has yet to take up the current generation");
        Self { verdict: Verdict { serving: verdict.serving, ..behind.by(&verdict.rule) }, ..self.clone() }
    }

    /// Whether its verdict is about an earlier generation of the template, and does not say so itself.
    pub fn is_about_earlier_generation(&self) -> bool {
        let says_so = [Verdict::NOT_APPLIED, Verdict::DISPATCH_SUSPENDED].contains(&self.verdict.reason.as_str());
        !self.current && self.verdict.state != State::Progressing && !says_so
    }
}

/// How one template fares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TemplateVerdicts {
    /// Its copies, in the clusters that it is meant to stay in.
    pub copies: Vec<CopyVerdict>,
    /// The verdict on its placement, if the scheduler refuses it or has yet to follow, or it is in no cluster.
    pub placement: Option<Verdict>,
    /// The newest generation of the template that a Work was rendered from.
    pub template_generation: Option<i64>,
}

impl TemplateVerdicts {
    pub(crate) fn are_current(&self) -> bool {
        self.placement.is_none() && self.copies.iter().all(|copy| copy.current)
    }

    /// Each verdict, with its cluster. That of the placement has an empty name.
    pub fn all(&self) -> impl Iterator<Item = (&str, &Verdict)> {
        let copies = self.copies.iter().map(|copy| (copy.cluster.as_str(), &copy.verdict));
        copies.chain(self.placement.iter().map(|verdict| ("", verdict)))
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
