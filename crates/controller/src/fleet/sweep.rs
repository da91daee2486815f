//! Sweeps: evaluating every object of a kind again after one of its rules has changed.

use std::{collections::HashSet, fmt::Write, ops::AddAssign, sync::Arc, time::Instant};

use vitals_core::{Kind, Operation, json::digest_of};
use vitals_interpreter::{Origin, Webhook};

use super::Fleet;
use crate::{
    evaluate::Rules,
    events::{Notice, Novelty, Reason},
    queue::{Key, Lane},
};

pub(super) struct Sweep {
    /// Passes that began in an earlier epoch saw earlier rules.
    epoch: u64,
    started: Instant,
    pub(super) operations: Vec<Operation>,
    /// Who gets the Event.
    origins: Vec<Arc<Origin>>,
    size: usize,
    pending: HashSet<Key>,
    /// Groups that cannot be brought up to date for now. They do not delay the Event.
    blocked: HashSet<Key>,
    tally: Tally,
    reported: bool,
}

/// How far a pass got, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Progress {
    #[default]
    Done,
    /// Something outside is in the way: a dead member, a refused write, a hold.
    Blocked,
    /// It will go further shortly.
    Waiting,
}

/// What passes wrote, and how many evaluations failed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) works: usize,
    pub(crate) bindings: usize,
    pub(crate) templates: usize,
    pub(crate) failures: usize,
}

impl Tally {
    pub(crate) fn writes(self) -> usize {
        self.works + self.bindings + self.templates
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.works += other.works;
        self.bindings += other.bindings;
        self.templates += other.templates;
        self.failures += other.failures;
    }
}

impl Sweep {
    pub(super) fn stale(&self) -> usize {
        self.pending.len() + self.blocked.len()
    }

    fn covers(&self, key: &Key) -> bool {
        self.pending.contains(key) || self.blocked.contains(key)
    }

    fn summary(&self, kind: &Kind) -> String {
        let Tally { works, bindings, templates, failures } = self.tally;
        let operations: Vec<_> = self.operations.iter().map(|operation| operation.name()).collect();
        let mut text = format!(
            "re-evaluated {} of {} objects of {kind} ({}) in {:.1} s: updated {works} Works, {bindings} bindings and \
             {templates} templates",
            self.size - self.blocked.len(),
            self.size,
            operations.join(", "),
            self.started.elapsed().as_secs_f64(),
        );
        if failures > 0 {
            _ = write!(text, "; {failures} evaluations failed");
        }
        if !self.blocked.is_empty() {
            text.push_str("; the rest follow when their member, webhook or API server allows");
        }
        text
    }
}

impl Fleet {
    /// The epoch for a pass that begins now, and whether a sweep is waiting for it. A live change to a group that is
    /// blocked, perhaps for days, is an ordinary change.
    pub(crate) fn begin_pass(&self, key: &Key, lane: Lane) -> (u64, bool) {
        let awaited = |sweep: &Sweep| sweep.pending.contains(key) || (lane == Lane::Sweep && sweep.covers(key));
        (self.epoch, self.sweeps.values().any(awaited))
    }

    pub(crate) fn end_pass(&mut self, key: &Key, epoch: u64, progress: Progress, tally: Tally) {
        let mut finished = Vec::new();
        for (kind, sweep) in self.sweeps.iter_mut().filter(|(_, sweep)| sweep.epoch <= epoch && sweep.covers(key)) {
            sweep.tally += tally;
            match progress {
                Progress::Waiting => continue,
                Progress::Blocked => sweep.blocked.insert(key.clone()),
                Progress::Done => sweep.blocked.remove(key),
            };
            sweep.pending.remove(key);
            finished.extend(sweep.pending.is_empty().then(|| kind.clone()));
        }
        for kind in finished {
            self.conclude_sweep(&kind);
        }
    }

    /// Starts a sweep for the `changed` operations. One that is under way gives way to it.
    pub(super) fn begin_sweep(&mut self, kind: &Kind, changed: &[Operation], before: &Rules) {
        let Some(plan) = self.plan(kind) else { return };
        let earlier = self.sweeps.remove(kind);
        let mut operations = changed.to_vec();
        operations.extend(earlier.iter().flat_map(|sweep| &sweep.operations));
        operations.sort_unstable();
        operations.dedup();

        let rules = [&plan.rules, before].into_iter().flat_map(|rules| changed.iter().map(|change| rules.of(*change)));
        let unreported = earlier.iter().filter(|sweep| !sweep.reported).flat_map(|sweep| &sweep.origins);
        let mut origins: Vec<_> = rules.filter_map(|rule| rule.origin()).chain(unreported).cloned().collect();
        let mut named = HashSet::new();
        origins.retain(|origin| named.insert((origin.kind, origin.name.clone())));

        let pending = self.keys_of(kind);
        let sweep = Sweep {
            epoch: 0,
            started: Instant::now(),
            operations,
            origins,
            size: pending.len(),
            pending,
            blocked: HashSet::new(),
            tally: Tally::default(),
            reported: false,
        };
        self.sweeps.insert(kind.clone(), sweep);
        self.resume_sweep(kind);
    }

    /// Gives every group that is still stale a new pass.
    pub(super) fn resume_sweep(&mut self, kind: &Kind) {
        let Some(sweep) = self.sweeps.get_mut(kind) else { return };
        self.epoch += 1;
        sweep.epoch = self.epoch;
        sweep.started = Instant::now();
        sweep.pending.extend(sweep.blocked.drain());
        let mut keys: Vec<_> = sweep.pending.iter().collect();
        keys.sort_unstable();
        for key in keys {
            self.outlets.queue.push(key, kind, Lane::Sweep);
        }
    }

    /// Reports a sweep that has done what it can, and closes one that has nothing left.
    pub(super) fn conclude_sweep(&mut self, kind: &Kind) {
        let Some((sweep, state)) = self.sweeps.get_mut(kind).zip(self.kinds.get_mut(kind)) else { return };
        if !sweep.pending.is_empty() || state.entry.hold.is_some() {
            return;
        }
        if !std::mem::replace(&mut sweep.reported, true) {
            self.outlets.metrics.swept(kind, sweep.started.elapsed());
            let message = sweep.summary(kind);
            // A wildcard webhook applies to each new kind before that has any object.
            sweep
                .origins
                .retain(|origin| self.options.is_central() && (sweep.size > 0 || origin.kind != Webhook::KIND));
            if sweep.origins.is_empty() {
                tracing::info!("{}", vitals_core::text::printable(&message));
            }
            for origin in &sweep.origins {
                let identity = digest_of(&(kind, origin.generation, &state.swept_for));
                let notice = Notice { reason: Reason::Reevaluated, message: message.clone(), identity };
                self.outlets.events.tell(kind, origin.as_ref().into(), notice, Novelty::MaybeTold);
            }
        }
        if sweep.blocked.is_empty() {
            self.sweeps.remove(kind);
            let digests = Operation::STATUS.into_iter().zip(state.swept_for.clone());
            state.entry.rules =
                digests.filter_map(|(operation, digest)| Some((operation.name().into(), digest?))).collect();
            self.replan(kind);
        }
    }
}
