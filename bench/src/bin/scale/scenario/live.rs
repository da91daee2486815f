//! Live changes beside an outage. A Deployment in a sound member loses one pod to its readiness probe, and has it back
//! once the template says so. Both changes are timed.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    ops::RangeBounds,
    time::{Duration, Instant},
};

use vitals_bench::Delays;

use super::{crowded, run::Run, stage::Stage, writes::Writes};
use crate::generator::{PodState, REPLICAS, Role};

pub(super) const BETWEEN_CHANGES: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_mins(1);

/// A change that has not reached its template.
struct Pending {
    made: Instant,
    available: u64,
}

struct Timed {
    made: Instant,
    delay: Duration,
}

/// Workloads go by their numbers, and each is in one of `whole`, `pending` and `lacking`.
pub(super) struct LiveChanges<'a> {
    stage: &'a Stage,
    templates: Writes<'a>,
    whole: VecDeque<usize>,
    pending: BTreeMap<usize, Pending>,
    lacking: VecDeque<usize>,
    changed: BTreeSet<usize>,
    timed: Vec<Timed>,
}

impl<'a> LiveChanges<'a> {
    /// Prepares to change the workloads that have no copy in the crowded member.
    pub(super) fn new(stage: &'a Stage) -> Self {
        let workloads = stage.plan().workloads().filter(|workload| !crowded::has(workload));
        Self {
            stage,
            templates: Writes::to(Role::Template, stage),
            whole: workloads.map(|workload| workload.number).collect(),
            pending: BTreeMap::new(),
            lacking: VecDeque::new(),
            changed: BTreeSet::new(),
            timed: Vec::new(),
        }
    }

    /// Gives a pod back, or else takes one away.
    pub(super) fn change_one(&mut self) {
        if !self.lacking.is_empty() {
            self.restore_one();
        } else if let Some(number) = self.whole.pop_front() {
            self.change(number, PodState::NotReady);
        }
    }

    fn restore_one(&mut self) {
        if let Some(number) = self.lacking.pop_front() {
            self.change(number, PodState::Ready);
        }
    }

    fn change(&mut self, number: usize, pod: PodState) {
        let workload = self.stage.plan().workload(number);
        let clusters = workload.clusters();
        let cluster = clusters[fastrand::Rng::with_seed(number as u64).usize(..clusters.len())];
        let available = if pod == PodState::Ready { REPLICAS } else { REPLICAS - 1 };
        self.stage.api.generator.set_pod(&workload, cluster, 0, pod);
        self.changed.insert(number);
        self.pending.insert(number, Pending { made: Instant::now(), available });
        self.stage.api.generator.set_ready(&workload, cluster, available);
    }

    /// Times the changes that have reached their templates.
    pub(super) fn collect(&mut self) {
        for write in self.templates.take(|number| self.pending.contains_key(&number)) {
            let Some(&Pending { made, available }) = self.pending.get(&write.number) else { continue };
            if write.status["availableReplicas"] != available {
                continue;
            }
            self.pending.remove(&write.number);
            self.timed.push(Timed { made, delay: write.at - made });
            if available == REPLICAS {
                self.whole.push_back(write.number);
            } else {
                self.lacking.push_back(write.number);
            }
        }
    }

    /// Gives every Deployment its pods back, and waits until every template says so.
    pub(super) fn finish(&mut self, run: &Run) {
        let began = Instant::now();
        while !self.pending.is_empty() || !self.lacking.is_empty() {
            self.restore_one();
            run.pause(self.stage, BETWEEN_CHANGES / 10);
            self.collect();
            assert!(began.elapsed() < PATIENCE, "a live change has not reached its template after {PATIENCE:?}");
        }
    }

    pub(super) fn changed(self) -> BTreeSet<usize> {
        self.changed
    }

    /// The delays of the changes that were made in this time.
    pub(super) fn delays(&self, time: impl RangeBounds<Instant>) -> Delays {
        self.timed.iter().filter(|timed| time.contains(&timed.made)).map(|timed| timed.delay).collect()
    }
}
