//! What conditions say, by the words in their types and reasons.

use std::{borrow::Cow, cmp::Reverse};

use serde_json::Value;
use vitals_core::State;

use super::{
    generation,
    signal::{Signal, Weight},
    words::{self, Sense},
};

pub(crate) const SINCE: &str = "lastTransitionTime";
/// The types that stand for the whole object, and that people wait for.
const HEADLINES: &[&str] = &["Ready", "Available", "Healthy"];

/// The last words of types that, about whichever part, say that the spec is not yet in force.
const CHANGES: &[&str] = &["progressing", "reconciling", "creating", "updating", "upgrading"];

/// What the conditions of a status say of an object at this generation.
pub(super) fn signals(status: &Value, generation: Option<i64>) -> Vec<Signal<'_>> {
    let all = Condition::all(status);
    let now = match all.split_last() {
        Some((last, earlier)) if last.closes(earlier) => std::slice::from_ref(last),
        _ => &all,
    };
    now.iter().filter_map(|condition| condition.signal(generation)).collect()
}

/// One entry of a list of conditions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition<'a> {
    /// Its type.
    pub(crate) name: &'a str,
    pub(crate) fields: &'a Value,
}

impl<'a> Condition<'a> {
    pub(crate) fn of(fields: &'a Value) -> Option<Self> {
        Some(Self { name: fields["type"].as_str()?, fields })
    }

    /// The conditions of a status, one of each type and in their order. Where the list is a history, the newest counts.
    pub(crate) fn all(status: &'a Value) -> Vec<Self> {
        let listed = status["conditions"].as_array().into_iter().flatten().filter_map(Self::of);
        let mapped = status["conditions"].as_object().into_iter().flatten();
        let mapped = mapped.map(|(name, fields)| Self::of(fields).unwrap_or(Self { name, fields }));
        let mut all: Vec<_> = listed.chain(mapped).enumerate().collect();
        all.sort_by_key(|(place, condition)| (condition.name, Reverse((condition.text(SINCE), *place))));
        all.dedup_by_key(|(_, condition)| condition.name);
        all.sort_by_key(|(place, _)| *place);
        all.into_iter().map(|(_, condition)| condition).collect()
    }

    pub(crate) fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default()
    }

    /// Whether it is True; `None` if it is neither that nor False.
    pub(crate) fn holds(self) -> Option<bool> {
        let spelt = |word| self.text("status").eq_ignore_ascii_case(word);
        self.fields["status"].as_bool().or_else(|| (spelt("True") || spelt("False")).then(|| spelt("True")))
    }

    /// What it means when it is True.
    pub(crate) fn sense(self) -> Option<Sense> {
        words::head(self.name)
    }

    /// Whether its type is one word, which then has the object itself as its subject.
    pub(crate) fn is_of_the_whole(self) -> bool {
        words::split(self.name.rsplit(['/', '.']).next().unwrap_or_default()).nth(1).is_none()
    }

    /// Whether True says that the whole object is ready, or has come to a good end.
    pub(crate) fn is_headline(self) -> bool {
        words::is_any(self.name, HEADLINES) || self.is_of_the_whole() && self.sense().is_some_and(Sense::is_ending)
    }

    /// Whether it says that something is not as it should be.
    pub(crate) fn is_adverse(self) -> bool {
        self.meaning().is_some_and(|(_, state)| state != State::Healthy)
    }

    /// Whether it is True and that is good news.
    pub(crate) fn affirms(self) -> bool {
        let reads_well = || self.meaning().is_some_and(|(_, state)| state == State::Healthy);
        self.holds() == Some(true) && (self.sense().is_some_and(Sense::is_positive) || reads_well())
    }

    /// Whether it is the good end of a log of stages, in which nothing is ever set back to False.
    fn closes(self, earlier: &[Self]) -> bool {
        let is_past = |stage: &Self| {
            let since = stage.text(SINCE);
            stage.holds() == Some(true) && !since.is_empty() && since < self.text(SINCE)
        };
        earlier.iter().all(is_past) && self.meaning() == Some((Weight::Summary, State::Healthy))
    }

    fn ends_in(self, options: &[&str]) -> bool {
        words::split(self.name).last().is_some_and(|word| words::is_any(word, options))
    }

    fn signal(self, generation: Option<i64>) -> Option<Signal<'a>> {
        let (weight, state) = self.meaning()?;
        if generation
            .is_some_and(|wanted| generation::has_reached(&self.fields[generation::OBSERVED], wanted) == Some(false))
        {
            // A controller need not restate a step that still holds, but it does restate its conclusion.
            if words::is_any(self.name, HEADLINES) {
                return Some(generation::behind(Weight::Summary));
            } else if state != State::Healthy {
                return Some(generation::behind(Weight::Hint));
            }
        }
        let reason = Some(self.text("reason")).filter(|reason| !reason.is_empty() && !reason.contains(' '));
        let message = match self.text("message") {
            // Some controllers put a sentence in the reason.
            "" if self.text("reason").contains(' ') => Cow::from(self.text("reason")),
            "" if state != State::Healthy => format!("{} is {}", self.name, self.spelt_status()).into(),
            message => message.into(),
        };
        Some(Signal::new(weight, state, reason.unwrap_or_default(), message))
    }

    fn spelt_status(self) -> &'static str {
        self.holds().map_or("Unknown", |holds| if holds { "True" } else { "False" })
    }

    fn meaning(self) -> Option<(Weight, State)> {
        let scope = if self.is_of_the_whole() { Weight::Summary } else { Weight::Detail };
        let reason = words::phrase(self.text("reason"));
        let minor = words::is_any(self.text("severity"), &["Info", "Warning"]);
        match (self.sense(), self.holds()) {
            (Some(sense), Some(true)) if sense.is_positive() => self.met(sense, reason, scope),
            (Some(sense), holds) if sense.is_positive() => {
                let (weight, state) = self.unmet(sense, reason, holds.is_some(), scope)?;
                Some((if minor && !self.is_headline() { Weight::Hint } else { weight }, state))
            }
            (Some(Sense::Lacking), Some(true)) => {
                self.unmet(Sense::Good, reason, true, Weight::Summary).map(|(_, state)| (Weight::Summary, state))
            }
            (Some(Sense::Bad), Some(true)) if scope == Weight::Detail && self.ends_in(&["missing"]) => {
                Some((scope, State::Progressing))
            }
            // Some lists hold only what is the case, and give no status.
            (Some(Sense::Bad), holds) if holds == Some(true) || self.fields["status"].is_null() => {
                Some((if minor { Weight::Hint } else { Weight::Summary }, State::Degraded))
            }
            (Some(Sense::Paused), Some(true)) => Some((Weight::Summary, State::Suspended)),
            (Some(Sense::Busy), holds) => match (reason, holds) {
                (Some(Sense::Paused), Some(true) | None) => Some((scope, State::Suspended)),
                (Some(reason), Some(true)) if reason.is_success() => Some((Weight::Hint, State::Healthy)),
                (_, Some(true)) if self.ends_in(CHANGES) => Some((Weight::Summary, State::Progressing)),
                (_, Some(true)) => Some((scope, State::Progressing)),
                (_, None) if self.text("status") == "Unknown" && self.name == "Progressing" => {
                    Some((Weight::Detail, State::Progressing))
                }
                (Some(Sense::Bad), Some(false)) => Some((scope, State::Degraded)),
                _ => None,
            },
            (None, Some(holds)) => self.unheard_of(holds, reason),
            _ => None,
        }
    }

    /// A positive condition that is True.
    fn met(self, sense: Sense, reason: Option<Sense>, scope: Weight) -> Option<(Weight, State)> {
        if reason == Some(Sense::Bad) && words::head(self.text("reason")) == reason {
            Some((scope, State::Degraded))
        } else if self.name.eq_ignore_ascii_case("Ready") || sense.is_ending() && scope == Weight::Summary {
            Some((Weight::Summary, State::Healthy))
        } else {
            (sense.is_success() || reason.is_some_and(Sense::is_success)).then_some((Weight::Detail, State::Healthy))
        }
    }

    /// A positive condition that is False, if `denied`, or else Unknown. It has failed only if it says so, or is of a
    /// kind that time does not mend: a failure can start a failover.
    fn unmet(self, sense: Sense, reason: Option<Sense>, denied: bool, scope: Weight) -> Option<(Weight, State)> {
        let headline = words::is_any(self.name, HEADLINES);
        let is_check = matches!(sense, Sense::Approved | Sense::Succeeded);
        let told = || words::senses(self.text("message")).find(|sense| matches!(sense, Sense::Bad | Sense::Busy));
        let cause = reason.filter(|reason| *reason < Sense::Lacking).or_else(told).or(reason);
        let state = match cause {
            _ if reason == Some(Sense::Needless) && !headline => return None,
            _ if sense == Sense::Step && reason.is_some_and(Sense::is_ending) => return None,
            Some(Sense::Paused) => State::Suspended,
            _ if !denied => State::Progressing,
            _ if self.text("severity") == "Error" => State::Degraded,
            Some(Sense::Bad) => State::Degraded,
            Some(Sense::Busy | Sense::Lacking) => State::Progressing,
            _ if is_check => State::Degraded,
            _ => State::Progressing,
        };
        Some((if headline || is_check || state != State::Progressing { scope } else { Weight::Detail }, state))
    }

    /// A condition whose type has no telling word. By Kubernetes' conventions, a past participle names an achievement.
    fn unheard_of(self, holds: bool, reason: Option<Sense>) -> Option<(Weight, State)> {
        let achievement = self.name.ends_with("ed") || self.name.ends_with("able");
        match reason {
            Some(Sense::Bad) if holds || achievement => Some((Weight::Detail, State::Degraded)),
            Some(Sense::Busy) => Some((Weight::Detail, State::Progressing)),
            Some(reason) if holds && reason.is_success() => Some((Weight::Detail, State::Healthy)),
            _ if achievement => Some((Weight::Hint, if holds { State::Healthy } else { State::Progressing })),
            _ => None,
        }
    }
}
