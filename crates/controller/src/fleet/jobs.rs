//! A job on its way from the queue to a reconcile, and back.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use vitals_core::decide::{Outcome, Reconcile, Trigger};

use crate::{
    evaluate::Rules,
    queue::{Job, Lane, Timer},
    rollout::SweepPart,
};

/// What the driver of a fleet is to do next about reconciles.
pub enum Next {
    /// Run this one, and ask again.
    Run(Box<Ready>),
    /// Ask again at this time, or after a change of the fleet.
    WaitUntil(Instant),
    /// Ask again after a change of the fleet.
    WaitForChange,
}

/// A reconcile that is ready to run.
pub struct Ready {
    /// The fleet needs this back with the outcome.
    pub running: RunningJob,
    /// All that the reconcile starts from.
    pub reconcile: Reconcile,
    /// The rules that are in force for its kinds.
    pub rules: Vec<Arc<Rules>>,
}

/// A job that has begun, with the sweeps that are to hear how it ends.
pub struct RunningJob {
    pub(crate) job: Job,
    pub(super) sweeps: Vec<SweepPart>,
}

impl RunningJob {
    /// Why the job runs. Several sweeps count as one, whose epoch changes whenever any of theirs does.
    pub(super) fn trigger(&self) -> Trigger {
        let mut trigger = Trigger { is_live: self.job.lane == Lane::Live, sweep: None };
        for part in &self.sweeps {
            let combined = trigger.sweep.get_or_insert_default();
            combined.is_awaited |= part.visit.is_awaited;
            combined.epoch += part.visit.epoch;
        }
        trigger
    }

    /// The earliest of the timers that the outcome asks for, since the queue keeps one for each key.
    pub(super) fn timer_after(&self, outcome: &Outcome, now: Instant) -> Option<Timer> {
        let timer = |lane: Lane, after: Option<Duration>| Some(Timer { lane, due: now.checked_add(after?)? });
        // A recheck that comes before a follow-up stands in for it, and so must not wait behind a sweep either.
        let recheck_lane = if outcome.follow_up_after.is_some() { Lane::Live } else { Lane::Sweep };
        let timers = [
            timer(self.job.lane, outcome.requeue_after),
            timer(recheck_lane, outcome.recheck_after),
            timer(Lane::Live, outcome.follow_up_after),
        ];
        timers.into_iter().flatten().min_by_key(|timer| timer.due)
    }
}
