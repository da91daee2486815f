//! When the bindings of the failed placements say so, name the cause, and call them Degraded.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use crate::{
    generator::{CROWDED, Role, Workload, cluster_name},
    scenario::{
        check::condition,
        report::row,
        stage::Stage,
        writes::{Write, Writes},
    },
};

const CAUSE: &str = "CrashLoopBackOff";

/// Something that every failed placement's binding must come to say.
struct Milestone {
    /// The workloads whose bindings have not said it yet.
    awaited: BTreeSet<usize>,
    /// When the latest of the others did.
    latest: Instant,
}

impl Milestone {
    fn new(failing: &[Workload<'_>]) -> Self {
        Self { awaited: failing.iter().map(|workload| workload.number).collect(), latest: Instant::now() }
    }

    fn reach(&mut self, write: &Write) {
        if self.awaited.remove(&write.number) {
            self.latest = write.at;
        }
    }
}

pub(super) struct Verdicts<'a> {
    stage: &'a Stage,
    bindings: Writes<'a>,
    failing: BTreeSet<usize>,
    noticed: Milestone,
    explained: Milestone,
    degraded: Milestone,
}

impl<'a> Verdicts<'a> {
    pub(super) fn new(stage: &'a Stage, failing: &[Workload<'_>]) -> Self {
        Self {
            stage,
            bindings: Writes::to(Role::Binding, stage),
            failing: failing.iter().map(|workload| workload.number).collect(),
            noticed: Milestone::new(failing),
            explained: Milestone::new(failing),
            degraded: Milestone::new(failing),
        }
    }

    /// Reads the bindings' writes. Fails if one takes its verdict back, since the pods stay as they are.
    pub(super) fn collect(&mut self) {
        let member = cluster_name(CROWDED);
        for write in self.bindings.take(|number| self.failing.contains(&number)) {
            let of_member = |name| condition(&write.status, &format!("{member}.vitals.dev/{name}"));
            let has_cause = |state| of_member(state)["status"] == "True" && of_member(state)["reason"] == CAUSE;
            if condition(&write.status, "Healthy")["status"] != "True" {
                self.noticed.reach(&write);
            }
            if has_cause("Progressing") || has_cause("Degraded") {
                self.explained.reach(&write);
            }
            if has_cause("Degraded") && of_member("Serving")["status"] == "False" {
                self.degraded.reach(&write);
            } else {
                assert!(self.degraded.awaited.contains(&write.number), "a verdict was taken back: {}", write.status);
            }
        }
    }

    pub(super) fn have_arrived(&self) -> bool {
        self.degraded.awaited.is_empty()
    }

    /// The end of the first burst of writes.
    pub(super) fn all_noticed(&self) -> Instant {
        self.noticed.latest
    }

    /// Fails if no binding has got further for this long.
    pub(super) fn assert_progress(&self, patience: Duration) {
        let latest = self.noticed.latest.max(self.explained.latest).max(self.degraded.latest);
        if let Some(&number) = self.degraded.awaited.first()
            && latest.elapsed() > patience
        {
            let workload = self.stage.plan().workload(number);
            panic!(
                "{} placements are not Degraded by {CAUSE} and not serving, after {patience:?} with no progress; \
                 the binding of {} has {}",
                self.degraded.awaited.len(),
                workload.name(),
                self.stage.status(Role::Binding, &workload, 0)["conditions"],
            );
        }
    }

    pub(super) fn report(&self, began: Instant) {
        let after = |milestone: &Milestone| format!("{:.2?}", milestone.latest - began);
        row("Until none is Healthy", format_args!("{}, which ends the first burst", after(&self.noticed)));
        row("Until all have the cause", after(&self.explained));
        row("Until all are Degraded", after(&self.degraded));
    }
}
