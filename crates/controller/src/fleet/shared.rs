//! The fleet behind its lock.

use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::task::TaskTracker;

use super::{actions::Actions, state::Fleet};
use crate::telemetry::{Events, Metrics};

/// The fleet, for the tasks of a running controller.
pub(crate) struct SharedFleet {
    fleet: Mutex<Fleet>,
    pub(crate) events: Events,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) signals: Signals,
    /// Has a token out while the record of kinds is being saved.
    pub(crate) saving_record: TaskTracker,
}

/// Each of these wakes one task, which then asks the fleet what there is to do.
#[derive(Default)]
pub(crate) struct Signals {
    /// Wakes the task that starts and stops watches.
    pub(crate) watches: Notify,
    /// Wakes the task that saves the record of kinds.
    pub(crate) record: Notify,
    /// Wakes the task that writes the policies' statuses.
    pub(crate) policies: Notify,
    /// Wakes the task that starts reconciles.
    pub(crate) jobs: Notify,
    /// Wakes the task that reads pods.
    pub(crate) pods: Notify,
}

impl SharedFleet {
    pub(crate) fn new(fleet: Fleet, events: Events, metrics: Arc<Metrics>) -> Self {
        Self {
            fleet: Mutex::new(fleet),
            events,
            metrics,
            signals: Signals::default(),
            saving_record: TaskTracker::new(),
        }
    }

    /// Reads or changes the fleet, and carries out what that asks for.
    pub(crate) fn with<T>(&self, access: impl FnOnce(&mut Fleet) -> T) -> T {
        let mut fleet = self.fleet.lock();
        fleet.now = Instant::now();
        let result = access(&mut fleet);
        let actions = fleet.flush();
        drop(fleet);
        self.carry_out(actions);
        result
    }

    fn carry_out(&self, actions: Actions) {
        for event in actions.events {
            self.events.tell(event);
        }
        for sweep in &actions.sweeps {
            self.metrics.swept(&sweep.kind, sweep.took);
        }
        if actions.review_watches {
            self.signals.watches.notify_one();
        }
        if actions.save_record {
            self.signals.record.notify_one();
            self.signals.policies.notify_one();
        }
        if actions.start_jobs {
            self.signals.jobs.notify_one();
        }
        if actions.read_pods {
            self.signals.pods.notify_one();
        }
    }
}
