//! Verdicts as conditions.
//!
//! | Type | On | Says |
//! |---|---|---|
//! | `Healthy` | both | The worst state, as its reason. A binding's message is for people |
//! | `vitals.dev/STATE`, `vitals.dev/Serving` | a Work | The cause, since when, and whether it serves, unless Healthy |
//! | `CLUSTER.vitals.dev/STATE`, `CLUSTER.vitals.dev/Serving` | a binding | The same for each cluster |
//! | `vitals.dev/STATE`, `vitals.dev/Serving` | a binding | The same for a failure to place the template |
//! | `vitals.dev/History` | a Work | The waits that are running, and what the member mutates |
//! | `vitals.dev/Rule` | a Work | The health rule that has judged it, and whether as Unhealthy, where the hold needs to know |

use crate::{
    CopyVerdict, RuleId, State, TemplateVerdicts, Verdict,
    condition::{self, Condition, DOMAIN, HEALTHY},
    outage::History,
    text::shortened,
};

pub(crate) const HISTORY: &str = "vitals.dev/History";
pub(crate) const RULE: &str = "vitals.dev/Rule";
pub(crate) const FOUND_UNHEALTHY: &str = "FoundUnhealthy";
const SERVING: &str = "Serving";
const SEPARATOR: &str = " | ";
const EARLIER: &str = " (earlier generation)";
/// What the clusters' messages share of the 32 kB that a condition's message may have.
const ROOM_FOR_MESSAGES: usize = 16_000;
const LONGEST_MESSAGE: usize = 32_000;

/// A Work's conditions, for a verdict on its `generation`.
pub(crate) fn of_work(verdict: &Verdict, generation: i64) -> Vec<Condition> {
    let Verdict { state, reason, message, .. } = verdict;
    let message = if message.is_empty() && reason != state.name() { reason } else { message };
    let mut conditions = vec![summary(*state, message, generation)];
    conditions.extend(details("", verdict, message, generation));
    conditions
}

/// The condition that keeps a copy's history, if there is any.
pub(crate) fn of_history(history: &History) -> Option<Condition> {
    history.text().map(|text| Condition::new(HISTORY, "True", "Recorded", &text, 0))
}

/// The condition that names the rule which has judged a Work. It also says whether that rule gave the health Unhealthy,
/// since Karmada may write the Work's health afterwards, by another rule.
pub(crate) fn of_rule(rule: &RuleId, found_unhealthy: bool) -> Condition {
    let reason = if found_unhealthy { FOUND_UNHEALTHY } else { "Judged" };
    Condition::new(RULE, "True", reason, &rule.to_string(), 0)
}

/// The verdict in a Work's conditions, and the generation of the Work that it is about.
pub(crate) fn on_work(conditions: &[Condition]) -> Option<(Verdict, i64)> {
    let healthy = condition::find(conditions, HEALTHY)?;
    let Some(state) = state_of(healthy) else { return Some((Verdict::new(State::Unknown, "", &healthy.message), -1)) };
    let detailed = detailed(conditions, "").map(|(verdict, _)| verdict).filter(|verdict| verdict.state == state);
    let plain = || Verdict { since: healthy.last_transition_time, ..Verdict::new(state, "", &healthy.message) };
    Some((detailed.unwrap_or_else(plain), healthy.observed_generation))
}

/// The conditions of a binding at `generation`.
pub(crate) fn of_binding(copy_verdicts: &TemplateVerdicts, generation: i64) -> Vec<Condition> {
    let shown = copy_verdicts.copies.iter().map(CopyVerdict::shown);
    let mut unwell: Vec<_> = shown.filter(|copy| copy.verdict.state != State::Healthy).collect();
    unwell.sort_by_key(|copy| copy.verdict.state);
    let room = ROOM_FOR_MESSAGES / unwell.len().max(1);

    let mut parts = Vec::from_iter(copy_verdicts.template_generation.map(|number| format!("generation {number}")));
    let mut conditions = Vec::new();
    if let Some(placement) = copy_verdicts.placement.as_ref().filter(|placement| placement.state != State::Healthy) {
        parts.push(format!("(placement): {}: {}", placement.state, placement.message.replace('|', "¦")));
        conditions.extend(details("", placement, &placement.message, generation));
    }
    for copy @ CopyVerdict { cluster, verdict, current } in &unwell {
        let age = if copy.is_about_earlier_generation() { EARLIER } else { "" };
        let message = shortened(&verdict.message, room);
        let entry = format!("{cluster}: {}{age}: {}", verdict.state, message.replace('|', "¦"));
        parts.push(entry.trim_end_matches([':', ' ']).to_owned());
        conditions.extend(details(cluster, verdict, &message, if *current { generation } else { 0 }));
    }
    if copy_verdicts.copies.is_empty() && conditions.is_empty() {
        parts.push("not scheduled to any cluster".to_owned());
    }
    let states = unwell.iter().map(|copy| &copy.verdict).chain(&copy_verdicts.placement).map(|verdict| verdict.state);
    let best = if copy_verdicts.copies.is_empty() { State::Progressing } else { State::Healthy };
    let message = parts.join(SEPARATOR);
    conditions.insert(0, summary(states.min().unwrap_or(best), &shortened(&message, LONGEST_MESSAGE), generation));
    conditions
}

/// What the conditions of a binding at `generation` say of these `clusters`.
pub(crate) fn on_binding(conditions: &[Condition], clusters: &[&str], generation: i64) -> Option<TemplateVerdicts> {
    let healthy = condition::find(conditions, HEALTHY)?;
    let state = state_of(healthy);
    let is_current = state.is_some() && healthy.observed_generation == generation;
    let copy = |cluster: &str| match (state, detailed(conditions, cluster)) {
        (Some(State::Healthy), _) => {
            CopyVerdict { cluster: cluster.into(), verdict: Verdict::new(State::Healthy, "", ""), current: is_current }
        }
        (_, Some((verdict, judged))) => {
            CopyVerdict { cluster: cluster.into(), verdict, current: is_current && judged == generation }
        }
        (_, None) if conditions.len() == 1 => {
            let copy_verdict = from_message(&healthy.message, cluster);
            CopyVerdict { current: copy_verdict.current && is_current, ..copy_verdict }
        }
        (_, None) => {
            CopyVerdict { cluster: cluster.into(), verdict: Verdict::new(State::Healthy, "", ""), current: is_current }
        }
    };
    let placement = match state {
        Some(State::Healthy) if clusters.is_empty() && is_current => Some(Verdict::new(State::Healthy, "", "")),
        Some(State::Healthy) => None,
        _ => detailed(conditions, "").map(|(verdict, _)| verdict),
    };
    let first = healthy.message.split(SEPARATOR).next();
    let rendered = first.and_then(|part| part.strip_prefix("generation ")?.parse().ok());
    Some(TemplateVerdicts {
        copies: clusters.iter().copied().map(copy).collect(),
        placement,
        template_generation: rendered,
    })
}

/// A binding that has only its `Healthy` condition names the clusters that are not Healthy in that message. Users have
/// such bindings stored.
fn from_message(message: &str, cluster: &str) -> CopyVerdict {
    let was_cut = message.len() + '…'.len_utf8() >= LONGEST_MESSAGE;
    let unnamed = if was_cut { State::Unknown } else { State::Healthy };
    let entry = message.split(SEPARATOR).find_map(|part| part.strip_prefix(cluster)?.strip_prefix(": "));
    let (state, message) = entry.map_or((unnamed.name(), ""), |entry| entry.split_once(": ").unwrap_or((entry, "")));
    let verdict = Verdict::new(State::parse(state.trim_end_matches(EARLIER)).unwrap_or(State::Unknown), "", message);
    CopyVerdict { cluster: cluster.into(), verdict, current: !state.ends_with(EARLIER) }
}

fn summary(state: State, message: &str, generation: i64) -> Condition {
    Condition::new(HEALTHY, truth(state), state.name(), message, generation)
}

/// `None` if someone has spoilt the condition.
fn state_of(healthy: &Condition) -> Option<State> {
    State::parse(&healthy.reason).filter(|state| *truth(*state) == *healthy.status)
}

fn truth(state: State) -> &'static str {
    match state {
        State::Healthy => "True",
        State::Unknown => "Unknown",
        _ => "False",
    }
}

/// What the types of the conditions about `cluster` begin with; with none, of those about the object itself.
fn prefix(cluster: &str) -> String {
    if cluster.is_empty() { format!("{DOMAIN}/") } else { format!("{cluster}.{DOMAIN}/") }
}

fn details(cluster: &str, verdict: &Verdict, message: &str, generation: i64) -> Vec<Condition> {
    if verdict.state == State::Healthy {
        return Vec::new();
    }
    let prefix = prefix(cluster);
    let mut state = Condition::new(&format!("{prefix}{}", verdict.state), "True", &verdict.reason, message, generation);
    state.last_transition_time = verdict.since;
    if state.reason.is_empty() {
        state.reason = verdict.state.name().into();
    }
    let (status, reason) = if verdict.serving { ("True", SERVING) } else { ("False", "NotServing") };
    vec![state, Condition::new(&format!("{prefix}{SERVING}"), status, reason, "", generation)]
}

/// The verdict in the [`details`] about `cluster`, and the generation that they are about.
fn detailed(conditions: &[Condition], cluster: &str) -> Option<(Verdict, i64)> {
    let prefix = prefix(cluster);
    let mut own = conditions.iter().filter_map(|condition| Some((condition.r#type.strip_prefix(&prefix)?, condition)));
    let serving = own.clone().any(|(name, condition)| name == SERVING && condition.is_true());
    let (state, found) = own.find_map(|(name, condition)| Some((State::parse(name)?, condition)))?;
    let verdict = Verdict::new(state, &found.reason, &found.message);
    Some((Verdict { serving, since: found.last_transition_time, ..verdict }, found.observed_generation))
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn a_bindings_conditions_are_valid_and_read_back_whatever_its_members_say(
            copies in prop::collection::vec(
                (prop::sample::select(State::ALL), "(c1: Healthy| \\| |\n|世{200}|: |9a-){0,4}", any::<bool>(), any::<bool>()),
                1..100,
            ),
        ) {
            let copy_verdict = |(number, (state, text, serving, current)): (usize, &(State, String, bool, bool))| {
                let verdict = Verdict { serving: *serving || *state == State::Healthy, ..Verdict::new(*state, text, text) };
                CopyVerdict { cluster: format!("c{number}"), verdict, current: *current }
            };
            let copies: Vec<_> = copies.iter().enumerate().map(copy_verdict).collect();
            let copy_verdicts = TemplateVerdicts { copies: copies.clone(), placement: None, template_generation: Some(7) };
            let mut conditions = of_binding(&copy_verdicts, 1);
            condition::date(&mut conditions, &[], Timestamp::UNIX_EPOCH);
            for Condition { r#type, reason, message, .. } in &conditions {
                prop_assert!(condition::is_ours(r#type) && message.len() < LONGEST_MESSAGE && !message.contains('\n'));
                prop_assert!(reason.starts_with(|c: char| c.is_ascii_alphabetic()) && reason.is_ascii());
            }

            let clusters: Vec<_> = copies.iter().map(|copy| copy.cluster.as_str()).collect();
            let read = on_binding(&conditions, &clusters, 1).unwrap();
            let facts = |all: &[CopyVerdict]| -> Vec<_> {
                all.iter().map(CopyVerdict::shown).map(|copy| (copy.verdict.state, copy.verdict.serving, copy.current)).collect()
            };
            prop_assert_eq!((facts(&read.copies), read.template_generation), (facts(&copies), Some(7)));
            prop_assert_eq!(state_of(&conditions[0]), facts(&copies).iter().map(|fact| fact.0).min());
        }
    }

    /// Released programs have stored these. They must be read in every later release.
    #[test]
    fn a_healthy_condition_that_stands_alone_is_read_whole() {
        let stored = |message| {
            let mut healthy = Condition::new(HEALTHY, "False", "Degraded", message, 3);
            healthy.last_transition_time = Some(Timestamp::UNIX_EPOCH);
            [healthy]
        };
        let message = "generation 4 | east: Degraded (earlier generation): disk: full | west: Progressing";
        let read = on_binding(&stored(message), &["east", "north", "west"], 3).unwrap();
        let expected = vec![
            CopyVerdict {
                cluster: "east".into(),
                verdict: Verdict::new(State::Degraded, "", "disk: full"),
                current: false,
            },
            CopyVerdict { cluster: "north".into(), verdict: Verdict::new(State::Healthy, "", ""), current: true },
            CopyVerdict { cluster: "west".into(), verdict: Verdict::new(State::Progressing, "", ""), current: true },
        ];
        assert_eq!((read.copies, read.template_generation), (expected, Some(4)));

        let (verdict, generation) = on_work(&stored("disk full")).unwrap();
        assert_eq!((verdict.state, &*verdict.message, verdict.serving), (State::Degraded, "disk full", false));
        assert_eq!((verdict.since, generation), (Some(Timestamp::UNIX_EPOCH), 3));
    }
}
