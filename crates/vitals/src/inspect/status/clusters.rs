//! The sums by cluster, in which one bad cluster stands out from one bad application.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Serialize;
use vitals_core::State;
use vitals_inspect::{Assessed, Summary};

use crate::output;

#[derive(Serialize)]
pub(super) struct Total {
    cluster: String,
    /// That of its worst copy.
    pub(super) state: State,
    #[serde(rename = "total")]
    copies: usize,
    states: BTreeMap<State, usize>,
}

/// The cluster with the most copies in the worst state comes first.
pub(super) fn totals(summaries: &[Assessed<Summary>]) -> Vec<Total> {
    let mut counts = BTreeMap::<&str, BTreeMap<State, usize>>::new();
    for copy in summaries.iter().flat_map(|summary| &summary.verdicts) {
        let none = || State::ALL.iter().map(|state| (*state, 0)).collect();
        *counts.entry(&copy.cluster).or_insert_with(none).entry(copy.verdict.state).or_default() += 1;
    }
    let total = |(cluster, states): (&str, BTreeMap<State, usize>)| Total {
        cluster: cluster.into(),
        state: states.iter().find(|(_, count)| **count > 0).map_or(State::Healthy, |(state, _)| *state),
        copies: states.values().sum(),
        states,
    };
    let mut totals: Vec<_> = counts.into_iter().map(total).collect();
    totals.sort_by_cached_key(|total| Reverse(total.states.values().copied().collect::<Vec<_>>()));
    totals
}

pub(super) fn table(totals: &[Total]) -> String {
    let states = State::ALL.iter().map(|state| state.name().to_uppercase());
    let header = ["CLUSTER", "TOTAL"].map(String::from).into_iter().chain(states).collect();
    let row = |Total { cluster, copies, states, .. }: &Total| {
        [cluster.clone(), copies.to_string()].into_iter().chain(states.values().map(ToString::to_string)).collect()
    };
    output::table(&[header].into_iter().chain(totals.iter().map(row)).collect::<Vec<_>>())
}
