//! The `Healthy` condition, in which a Work keeps its verdict and a binding those of all its clusters.
//!
//! A binding's message is `generation N | CLUSTER: STATE: MESSAGE | ...`. It names the clusters that are not Healthy,
//! and a state that is about an earlier generation of the template is followed by ` (earlier generation)`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Standing, State, Verdict, text::shortened};

pub(crate) const TYPE: &str = "Healthy";
const SEPARATOR: &str = " | ";
const EARLIER: &str = " (earlier generation)";
/// What the clusters' messages share of the 32 kB that a condition's message may have.
const ROOM_FOR_MESSAGES: usize = 16_000;
const LONGEST_MESSAGE: usize = 32_000;

/// Any condition, as it is stored.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Stored {
    pub(crate) r#type: String,
    pub(crate) status: String,
    reason: String,
    pub(crate) message: Box<str>,
    observed_generation: i64,
    last_transition_time: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Condition {
    pub(crate) state: State,
    pub(crate) message: Box<str>,
    /// The generation of the Work or the binding that it is about.
    pub(crate) generation: i64,
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    since: Option<Timestamp>,
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        (self.state, &self.message, self.generation) == (other.state, &other.message, other.generation)
    }
}

fn truth(state: State) -> &'static str {
    match state {
        State::Healthy => "True",
        State::Unknown => "Unknown",
        _ => "False",
    }
}

impl Condition {
    /// The condition of this type among `all`, with its position.
    pub(crate) fn find(all: &[Stored]) -> Option<(usize, Self)> {
        let (position, stored) = all.iter().enumerate().find(|(_, condition)| condition.r#type == TYPE)?;
        let state = State::parse(&stored.reason).filter(|state| truth(*state) == stored.status);
        let (message, since) = (stored.message.clone(), stored.last_transition_time);
        // One that someone has spoilt equals none that Vitals wants.
        let generation = if state.is_some() { stored.observed_generation } else { -1 };
        Some((position, Self { state: state.unwrap_or(State::Unknown), message, generation, since }))
    }

    /// A Work's condition.
    pub(crate) fn of_verdict(Verdict { state, reason, message, .. }: &Verdict, generation: i64) -> Self {
        let message = if message.is_empty() && reason != state.name() { reason } else { message };
        Self { state: *state, message: message.as_str().into(), generation, since: None }
    }

    /// A binding's condition, for the template's generation `rendered`.
    pub(crate) fn of_standings(standings: &[&Standing], rendered: Option<i64>, generation: i64) -> Self {
        let mut unwell: Vec<_> =
            standings.iter().map(|each| each.shown()).filter(|each| each.verdict.state != State::Healthy).collect();
        unwell.sort_by_key(|each| each.verdict.state);
        let room = ROOM_FOR_MESSAGES / unwell.len().max(1);
        let entries = unwell.iter().map(|Standing { cluster, verdict, current }| {
            let age = if *current || verdict.state == State::Progressing { "" } else { EARLIER };
            let message = shortened(&verdict.message, room).replace('|', "¦");
            format!("{cluster}: {}{age}: {message}", verdict.state).trim_end_matches([':', ' ']).to_owned()
        });
        let nowhere = standings.is_empty().then(|| "not scheduled to any cluster".to_owned());
        let parts: Vec<_> =
            rendered.map(|number| format!("generation {number}")).into_iter().chain(entries).chain(nowhere).collect();
        let best = if standings.is_empty() { State::Progressing } else { State::Healthy };
        let state = unwell.first().map_or(best, |worst| worst.verdict.state);
        Self { state, message: shortened(&parts.join(SEPARATOR), LONGEST_MESSAGE).into(), generation, since: None }
    }

    /// What a binding's condition says of each of these `clusters`, and the template's generation that it judged.
    pub(crate) fn standings<'a>(&self, clusters: impl Iterator<Item = &'a str>) -> (Vec<Standing>, Option<i64>) {
        let parts = || self.message.split(SEPARATOR);
        let unnamed =
            if self.message.len() + '…'.len_utf8() < LONGEST_MESSAGE { State::Healthy } else { State::Unknown };
        let standing = |cluster: &str| {
            let entry = parts().find_map(|part| part.strip_prefix(cluster)?.strip_prefix(": "));
            let (state, message) =
                entry.map_or((unnamed.name(), ""), |entry| entry.split_once(": ").unwrap_or((entry, "")));
            let verdict =
                Verdict::new(State::parse(state.trim_end_matches(EARLIER)).unwrap_or(State::Unknown), "", message);
            Standing::new(cluster, verdict, !state.ends_with(EARLIER))
        };
        (
            clusters.map(standing).collect(),
            parts().next().and_then(|part| part.strip_prefix("generation ")?.parse().ok()),
        )
    }

    /// The condition as the successor of `stored`: its time moves only when its status does.
    pub(crate) fn after(self, stored: Option<&Self>, now: Timestamp) -> Self {
        let unchanged = stored.filter(|stored| truth(stored.state) == truth(self.state));
        Self { since: unchanged.and_then(|stored| stored.since).or(Some(now)), ..self }
    }

    pub(crate) fn json(&self) -> Value {
        json!({
            "type": TYPE,
            "status": truth(self.state),
            "reason": self.state.name(),
            "message": self.message,
            "observedGeneration": self.generation,
            "lastTransitionTime": format!("{:.0}", self.since.unwrap_or_default()),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn a_bindings_message_is_bounded_and_reads_back_whatever_its_members_say(
            copies in prop::collection::vec((prop::sample::select(State::ALL), "(c1: Healthy| \\| |\n|世{200}|: ){0,4}", any::<bool>()), 1..100),
        ) {
            let standing = |(number, (state, message, current)): (usize, &(State, String, bool))| {
                Standing::new(&format!("c{number}"), Verdict::new(*state, "", message), *current)
            };
            let standings: Vec<_> = copies.iter().enumerate().map(standing).collect();
            let condition = Condition::of_standings(&Vec::from_iter(&standings), Some(7), 1);
            prop_assert!(condition.message.len() < LONGEST_MESSAGE && !condition.message.contains('\n'));

            let (read, generation) = condition.standings(standings.iter().map(|each| each.cluster.as_str()));
            let states = |all: &[Standing]| all.iter().map(|each| each.shown().verdict.state).collect::<Vec<_>>();
            prop_assert_eq!((states(&read), generation), (states(&standings), Some(7)));
            prop_assert_eq!(Some(condition.state), states(&standings).into_iter().min());
        }
    }
}
