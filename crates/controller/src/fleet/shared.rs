//! The fleet behind its lock.

use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::task::TaskTracker;

use super::{Activity, Fleet};
use crate::telemetry::{Events, Metrics};

/// The fleet, for the tasks of a running controller.
pub(crate) struct Shared {
    fleet: Mutex<Fleet>,
    pub(crate) events: Events,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) demand: Notify,
    pub(crate) record: Notify,
    pub(crate) policies: Notify,
    pub(crate) queued: Notify,
    pub(crate) pods: Notify,
    /// Has a token out while the record of kinds is being saved.
    pub(crate) saving_record: TaskTracker,
}

impl Shared {
    pub(crate) fn new(fleet: Fleet, events: Events, metrics: Arc<Metrics>) -> Arc<Self> {
        let (demand, record, policies, queued, pods) = Default::default();
        let saving_record = TaskTracker::new();
        Arc::new(Self {
            fleet: Mutex::new(fleet),
            events,
            metrics,
            demand,
            record,
            policies,
            queued,
            pods,
            saving_record,
        })
    }

    /// Whether this process may write with no further change to its inputs. Whatever can start a write must show here.
    pub(crate) fn activity(&self) -> Activity {
        let of_the_fleet = self.with(|fleet| fleet.activity());
        if self.events.is_busy() {
            Activity::Busy("an Event is being sent")
        } else if !self.saving_record.is_empty() {
            Activity::Busy("the record of kinds is being saved")
        } else {
            of_the_fleet
        }
    }

    /// Reads or changes the fleet, and carries out what that asks for.
    pub(crate) fn with<T>(&self, access: impl FnOnce(&mut Fleet) -> T) -> T {
        let (result, outbox) = {
            let mut fleet = self.fleet.lock();
            fleet.now = Instant::now();
            (access(&mut fleet), fleet.settle())
        };
        outbox.events.into_iter().for_each(|event| self.events.tell(event));
        outbox.swept.iter().for_each(|(kind, took)| self.metrics.swept(kind, *took));
        for (wanted, task) in [
            (outbox.demand, &self.demand),
            (outbox.record, &self.record),
            (outbox.record, &self.policies),
            (outbox.queued, &self.queued),
            (outbox.pods, &self.pods),
        ] {
            wanted.then(|| task.notify_one());
        }
        result
    }
}
