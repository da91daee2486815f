//! The sums by cluster, in which one bad cluster stands out from one bad application.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Serialize;
use vitals_core::State;
use vitals_inspect::{ClusterVerdict, status::BindingSummary};

use crate::output;

/// How the copies in one cluster fare.
#[derive(Serialize)]
pub(super) struct ClusterTotal {
    cluster: String,
    /// The state of its worst copy.
    pub(super) state: State,
    /// How many copies it has.
    total: usize,
    /// How many are in each state, worst first. A state that none is in has a zero.
    states: BTreeMap<State, usize>,
    /// How many of the Unknown ones are so because no one can see them.
    unseen: usize,
}

impl ClusterTotal {
    fn new(cluster: &str) -> Self {
        let states = State::ALL.iter().map(|state| (*state, 0)).collect();
        Self { cluster: cluster.into(), state: State::Healthy, total: 0, states, unseen: 0 }
    }

    /// How many copies have failed, or might have for all that is known.
    fn in_trouble(&self) -> usize {
        let failed = self.states.iter().filter(|(state, _)| state.is_failure());
        failed.map(|(_, count)| count).sum::<usize>() + self.unseen
    }

    fn count(&mut self, copy: &ClusterVerdict) {
        let state = copy.verdict.state;
        self.unseen += usize::from(copy.is_unseen);
        self.state = self.state.min(state);
        self.total += 1;
        *self.states.entry(state).or_default() += 1;
    }
}

/// The cluster with the most copies that have failed or cannot be seen comes first. A tie goes by the worst state.
pub(super) fn totals(summaries: &[BindingSummary]) -> Vec<ClusterTotal> {
    let mut by_cluster = BTreeMap::new();
    for copy in summaries.iter().flat_map(|summary| &summary.assessment.verdicts) {
        by_cluster.entry(&copy.cluster).or_insert_with(|| ClusterTotal::new(&copy.cluster)).count(copy);
    }
    let mut totals: Vec<_> = by_cluster.into_values().collect();
    totals
        .sort_by_cached_key(|total| Reverse((total.in_trouble(), total.states.values().copied().collect::<Vec<_>>())));
    totals
}

pub(super) fn table(totals: &[ClusterTotal]) -> String {
    let mut header = vec!["CLUSTER".to_owned(), "TOTAL".to_owned()];
    header.extend(State::ALL.iter().map(|state| state.name().to_uppercase()));
    header.push("UNSEEN".into());
    let mut rows = vec![header];
    for ClusterTotal { cluster, total, states, unseen, .. } in totals {
        let mut row = vec![cluster.clone(), total.to_string()];
        row.extend(states.values().map(ToString::to_string));
        row.push(unseen.to_string());
        rows.push(row);
    }
    output::table(&rows)
}
