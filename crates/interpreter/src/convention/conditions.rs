//! What conditions say, by the words in their types and reasons.

use std::{borrow::Cow, cmp::Reverse};

use serde_json::Value;
use vitals_core::State;

use super::{
    generation,
    signal::{Says, Signal, Weight},
    words::{self, Sense},
};

pub(crate) const SINCE: &str = "lastTransitionTime";
/// The types that stand for the whole object, and that people wait for.
const HEADLINES: &[&str] = &["Ready", "Available", "Healthy"];

/// The last words of types that, about whichever part, say that the spec is not yet in force.
const CHANGES: &[&str] = &["progressing", "reconciling", "creating", "updating", "upgrading"];

/// What the conditions of a status say of an object at this generation.
pub(super) fn signals(status: &Value, generation: Option<i64>) -> Vec<Signal<'_>> {
    let mut all = Condition::all(status);
    if let Some(newest) = newest_of_a_log(status).or_else(|| good_end_of_stages(&all)) {
        all = vec![newest];
    }
    all.iter().filter_map(|condition| condition.signal(generation)).collect()
}

/// In a log, types repeat and nothing is ever set back to False. Only its newest entry is about the present.
fn newest_of_a_log(status: &Value) -> Option<Condition<'_>> {
    let entries: Vec<_> = status["conditions"].as_array()?.iter().filter_map(Condition::of).collect();
    let repeats = Condition::all(status).len() < entries.len();
    let is_log = repeats && entries.iter().all(|entry| entry.holds() != Some(false));
    let newest = entries.into_iter().filter(|entry| entry.holds() == Some(true)).max_by_key(|entry| entry.text(SINCE));
    newest.filter(|_| is_log)
}

/// Some controllers add a condition for each stage and leave it True. A good end closes those, but hides no failure or pause,
/// and `Ready` hides no change that is under way.
fn good_end_of_stages<'a>(all: &[Condition<'a>]) -> Option<Condition<'a>> {
    let end = *all.iter().max_by_key(|condition| condition.text(SINCE))?;
    let is_past = |stage: &Condition| {
        let since = stage.text(SINCE);
        // Creation is over once it is ready. Any other change may have begun before `Ready` last turned.
        let is_changing = stage.ends_in(CHANGES) && !stage.ends_in(&["creating"]) && words::is_any(end.name, HEADLINES);
        let is_closed = !is_changing && !matches!(stage.meaning(), Some((_, Says::Failure | Says::Pause)));
        stage.holds() == Some(true) && !since.is_empty() && since < end.text(SINCE) && is_closed
    };
    let mut stages = all.iter().filter(|condition| condition.name != end.name);
    (stages.all(is_past) && end.meaning() == Some((Weight::Summary, Says::Well))).then_some(end)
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
        let begins_with_no = words::split(self.name).next() == Some("No");
        let last_word = words::split(self.name).last().unwrap_or_default();
        match words::head(self.name) {
            // Neither `NoDataConflict` nor `UnsupportedOptionsUpgradeable` is bad news.
            Some(Sense::Bad) if begins_with_no && words::head(last_word) == Some(Sense::Bad) => Some(Sense::Step),
            Some(Sense::Bad) if last_word.ends_with("able") && words::head(last_word).is_none() => None,
            sense => sense,
        }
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
        self.meaning().is_some_and(|(_, says)| says != Says::Well)
    }

    /// Whether it is True and that is good news.
    pub(crate) fn affirms(self) -> bool {
        let reads_well = || self.meaning().is_some_and(|(_, says)| says == Says::Well);
        self.holds() == Some(true) && (self.sense().is_some_and(Sense::is_positive) || reads_well())
    }

    /// Whether it is about an earlier generation than this one.
    pub(crate) fn is_behind(self, generation: Option<i64>) -> bool {
        generation
            .is_some_and(|wanted| generation::has_reached(&self.fields[generation::OBSERVED], wanted) == Some(false))
    }

    /// Its reason, unless that is a sentence.
    pub(crate) fn reason(self) -> &'a str {
        Some(self.text("reason")).filter(|reason| !reason.contains(' ')).unwrap_or_default()
    }

    /// Its message, or what can stand in for one.
    pub(crate) fn explanation(self) -> Cow<'a, str> {
        match self.text("message") {
            "" if self.text("reason").contains(' ') => self.text("reason").into(),
            "" => format!("{} is {}", self.name, self.spelt_status()).into(),
            message => message.into(),
        }
    }

    fn ends_in(self, options: &[&str]) -> bool {
        words::split(self.name).last().is_some_and(|word| words::is_any(word, options))
    }

    fn signal(self, generation: Option<i64>) -> Option<Signal<'a>> {
        let (weight, says) = self.meaning()?;
        let is_headline = words::is_any(self.name, HEADLINES);
        if self.is_behind(generation) {
            // A controller need not restate a step that still holds, but it does restate its conclusion.
            if is_headline {
                return Some(generation::behind(Weight::Summary));
            } else if says != Says::Well {
                return Some(generation::behind(Weight::Hint));
            }
        }
        let message = if says == Says::Well { self.text("message").into() } else { self.explanation() };
        Some(Signal { is_headline, ..Signal::new(weight, says, self.reason(), message) })
    }

    fn spelt_status(self) -> &'static str {
        self.holds().map_or("Unknown", |holds| if holds { "True" } else { "False" })
    }

    fn meaning(self) -> Option<(Weight, Says)> {
        let (weight, says) = self.meaning_by_itself()?;
        // `Ready=True` overrules one side of the object. But it speaks of an earlier spec while an edit fails or is pending.
        let outweighs_ready = weight == Weight::Detail
            && match says {
                Says::Failure => self.tells_of_an_edit() || self.text("severity") == "Error",
                Says::Work => words::is_about_an_edit(self.name) && self.holds() == Some(false),
                _ => false,
            };
        Some((if outweighs_ready { Weight::Summary } else { weight }, says))
    }

    /// Whether its type or its reason is about putting a spec in force. `UpdateFailed` is, and `CreateSnapshotFailed` is not.
    fn tells_of_an_edit(self) -> bool {
        let has_no_subject = words::split(self.reason()).count() <= 2;
        words::is_about_an_edit(self.name) || (has_no_subject && words::is_about_an_edit(self.reason()))
    }

    fn meaning_by_itself(self) -> Option<(Weight, Says)> {
        let scope = if self.is_of_the_whole() { Weight::Summary } else { Weight::Detail };
        let reason = words::phrase(self.text("reason"));
        let minor = words::is_any(self.text("severity"), &["Info", "Warning"]);
        match (self.sense(), self.holds()) {
            (Some(sense), Some(true)) if sense.is_positive() => self.met(sense, reason, scope),
            (Some(sense), holds) if sense.is_positive() => {
                let (weight, says) = self.unmet(sense, reason, holds.is_some(), scope)?;
                Some((if minor && !self.is_headline() { Weight::Hint } else { weight }, says))
            }
            (Some(Sense::Lacking), Some(true)) => {
                self.unmet(Sense::Good, reason, true, Weight::Summary).map(|(_, says)| (Weight::Summary, says))
            }
            (Some(Sense::Bad), Some(true)) if scope == Weight::Detail && self.ends_in(&["missing"]) => {
                Some((scope, Says::NotYet))
            }
            // Some lists hold only what is the case, and give no status.
            (Some(Sense::Bad), holds) if holds == Some(true) || self.fields["status"].is_null() => {
                Some((if minor { Weight::Hint } else { Weight::Summary }, Says::Failure))
            }
            (Some(Sense::Paused), Some(true)) if words::is_about_an_edit(self.name) => {
                Some((Weight::Summary, Says::Pause))
            }
            (Some(Sense::Paused), Some(true)) => Some((scope, Says::Pause)),
            (Some(Sense::Busy), holds) => match (reason, holds) {
                (Some(Sense::Paused), _) if holds != Some(false) || self.is_of_the_whole() => {
                    Some((scope, Says::Pause))
                }
                (Some(reason), Some(true)) if reason.is_success() => Some((Weight::Hint, Says::Well)),
                // A retry follows a failure, and does not explain it.
                (_, Some(true)) if self.reason().contains("Retry") => Some((Weight::Summary, Says::NotYet)),
                (_, Some(true)) if self.ends_in(CHANGES) => Some((Weight::Summary, Says::Work)),
                (_, Some(true)) => Some((scope, Says::Work)),
                (_, None) if self.text("status") == "Unknown" && self.name == "Progressing" => {
                    Some((Weight::Detail, Says::NotYet))
                }
                (Some(Sense::Bad), Some(false)) => Some((scope, Says::Failure)),
                _ => None,
            },
            (None, Some(holds)) => self.unheard_of(holds, reason),
            (None, None) if words::head(self.text("reason")) == Some(Sense::Busy) => Some((Weight::Hint, Says::NotYet)),
            _ => None,
        }
    }

    /// A positive condition that is True. That is said outright, so its reason counts only if it names a failure.
    fn met(self, sense: Sense, reason: Option<Sense>, scope: Weight) -> Option<(Weight, Says)> {
        let text = self.text("reason");
        let speaks_for_the_whole = words::is_any(self.name, HEADLINES) || self.name == "Accepted";
        let is_negated = words::split(text).next() == Some("No");
        let names_a_failure = words::head(text) == Some(Sense::Bad) && words::names_a_failure(text);
        if !is_negated && (words::ends_in_failure(text) || (speaks_for_the_whole && names_a_failure)) {
            Some((scope, Says::Failure))
        } else if self.name.eq_ignore_ascii_case("Ready") || sense.is_ending() && scope == Weight::Summary {
            Some((Weight::Summary, Says::Well))
        } else {
            (sense.is_success() || reason.is_some_and(Sense::is_success)).then_some((Weight::Detail, Says::Well))
        }
    }

    /// A positive condition that is False, if `is_false`, or else Unknown. It has failed only if it says so, or is of a
    /// kind that time does not mend: a failure can start a failover.
    fn unmet(self, sense: Sense, reason: Option<Sense>, is_false: bool, scope: Weight) -> Option<(Weight, Says)> {
        let headline = words::is_any(self.name, HEADLINES);
        let is_check = matches!(sense, Sense::Approved | Sense::Succeeded);
        let told = || words::senses(self.text("message")).find(|sense| matches!(sense, Sense::Bad | Sense::Busy));
        let cause = reason.filter(|reason| *reason < Sense::Lacking).or_else(told).or(reason);
        let is_too_early = words::split(self.reason()).any(|word| words::is_any(word, &["yet"]));
        let says = match cause {
            _ if reason == Some(Sense::Needless) && !headline => return None,
            _ if sense == Sense::Step && reason.is_some_and(Sense::is_ending) => return None,
            Some(Sense::Paused) => Says::Pause,
            _ if !is_false || is_too_early => Says::NotYet,
            _ if self.text("severity") == "Error" => Says::Failure,
            Some(Sense::Bad) if words::names_a_failure(self.text("reason")) => Says::Failure,
            Some(Sense::Bad) => Says::Denial,
            Some(Sense::Busy) if reason == cause && words::head(self.text("reason")).is_some() => Says::Work,
            Some(Sense::Busy | Sense::Lacking) => Says::NotYet,
            _ if is_check => Says::Denial,
            _ => Says::NotYet,
        };
        Some((if headline || is_check || says.state() != State::Progressing { scope } else { Weight::Detail }, says))
    }

    /// A condition whose type has no telling word. By Kubernetes' conventions, a past participle names an achievement.
    fn unheard_of(self, holds: bool, reason: Option<Sense>) -> Option<(Weight, Says)> {
        let achievement = self.name.ends_with("ed") || self.name.ends_with("able");
        let has_failed = words::ends_in_failure(self.text("reason"));
        let is_busy = words::head(self.text("reason")).is_some() || (holds && self.text("reason") == self.name);
        match reason {
            Some(Sense::Bad) if has_failed && (holds || achievement || self.tells_of_an_edit()) => {
                Some((Weight::Detail, Says::Failure))
            }
            Some(Sense::Bad) if holds != achievement => Some((Weight::Detail, Says::Denial)),
            Some(Sense::Bad) if has_failed => Some((Weight::Hint, Says::Denial)),
            Some(Sense::Busy) if is_busy => Some((Weight::Detail, Says::Work)),
            Some(reason) if holds && reason.is_success() => Some((Weight::Detail, Says::Well)),
            _ if achievement => Some((Weight::Hint, if holds { Says::Well } else { Says::NotYet })),
            _ => None,
        }
    }
}
