//! Taking jobs from the queue, and running a reconcile for each.

use std::{sync::Arc, time::Instant};

use jiff::Timestamp;
use tokio::task::JoinSet;
use tracing::Instrument;

use super::{
    io::{JobIo, Services},
    pages::Pages,
    write::WriteSlots,
};
use crate::{
    Error,
    evaluate::Evaluator,
    fleet::{Next, Ready, SharedFleet},
    leader::Writer,
};

pub(crate) struct Reconciler {
    services: Arc<Services>,
}

impl Reconciler {
    /// `writers` bounds one kind's status writes in each lane.
    pub(crate) fn new(fleet: Arc<SharedFleet>, writer: Arc<Writer>, evaluator: Evaluator, writers: usize) -> Self {
        let services = Services { fleet, writer, evaluator, slots: WriteSlots::new(writers), pages: Pages::default() };
        Self { services: Arc::new(services) }
    }

    /// Starts each job in `tasks`. Returns only if one crashes, which would leave its binding unattended.
    pub(crate) async fn dispatch(&self, tasks: &mut JoinSet<()>) -> Error {
        let fleet = &self.services.fleet;
        loop {
            let next_timer = match fleet.with(|fleet| fleet.begin(Timestamp::now())) {
                Next::Run(ready) => {
                    let job = &ready.running.job;
                    let span = tracing::info_span!("reconcile", kind = job.kind.name(), key = %job.key.name());
                    tasks.spawn_local(reconcile(self.services.clone(), *ready).instrument(span));
                    continue;
                }
                Next::WaitUntil(due) => Some(due),
                Next::WaitForChange => None,
            };
            if let Some(damage) = fleet.with(|fleet| fleet.index.graph.groups.damage().map(Error::internal)) {
                return damage;
            }
            if tasks.is_empty() {
                self.services.pages.clear();
            }
            tokio::select! {
                Some(ended) = tasks.join_next() => {
                    if let Err(crash) = ended {
                        return Error::internal(crash);
                    }
                }
                () = fleet.signals.jobs.notified() => {}
                () = tokio::time::sleep_until(next_timer.unwrap_or_else(Instant::now).into()), if next_timer.is_some() => {}
            }
        }
    }
}

async fn reconcile(services: Arc<Services>, ready: Ready) {
    let Ready { running, reconcile, rules } = ready;
    let fleet = &services.fleet;
    fleet.metrics.waited(running.job.lane, running.job.since.elapsed());
    let outcome = reconcile.run(&JobIo { services: &services, job: &running.job, rules: &rules }).await;
    for event in fleet.with(|fleet| fleet.end(&running, outcome)) {
        fleet.events.tell(event);
    }
}
