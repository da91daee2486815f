//! Taking jobs from the queue, and running a reconcile for each.

use std::{sync::Arc, time::Instant};

use jiff::Timestamp;
use tokio::task::JoinSet;
use tracing::Instrument;

use super::{
    io::{JobIo, Services},
    pages::Pages,
    write::Slots,
};
use crate::{
    Error,
    evaluate::Evaluator,
    fleet::{Begun, Shared},
    leader::Writer,
};

pub(crate) struct Reconciler {
    services: Arc<Services>,
}

impl Reconciler {
    /// `writers` bounds one kind's status writes in each lane.
    pub(crate) fn new(fleet: Arc<Shared>, writer: Arc<Writer>, evaluator: Evaluator, writers: usize) -> Self {
        let services = Services { fleet, writer, evaluator, slots: Slots::new(writers), pages: Pages::default() };
        Self { services: Arc::new(services) }
    }

    /// Starts each job in `tasks`. Returns only if one crashes, which would leave its binding unattended.
    pub(crate) async fn dispatch(&self, tasks: &mut JoinSet<()>) -> Error {
        let fleet = &self.services.fleet;
        loop {
            let next_timer = match fleet.with(|fleet| fleet.begin(Timestamp::now())) {
                Ok(begun) => {
                    let job = &begun.claimed.job;
                    let span = tracing::info_span!("reconcile", kind = job.kind.name(), key = %job.key.name());
                    tasks.spawn_local(reconcile(self.services.clone(), begun).instrument(span));
                    continue;
                }
                Err(next_timer) => next_timer,
            };
            if let Some(damage) = fleet.with(|fleet| fleet.index.damage().map(ToString::to_string)) {
                return Error::new(format!("internal error: {damage}"));
            }
            if tasks.is_empty() {
                self.services.pages.clear();
            }
            tokio::select! {
                Some(ended) = tasks.join_next() => {
                    if let Err(crash) = ended {
                        return Error::new(format!("internal error: {crash}"));
                    }
                }
                () = fleet.queued.notified() => {}
                () = tokio::time::sleep_until(next_timer.unwrap_or_else(Instant::now).into()), if next_timer.is_some() => {}
            }
        }
    }
}

async fn reconcile(services: Arc<Services>, begun: Begun) {
    let Begun { claimed, reconcile, rules } = begun;
    let fleet = &services.fleet;
    fleet.metrics.waited(claimed.job.lane, claimed.job.since.elapsed());
    let outcome = reconcile.run(&JobIo { services: &services, job: &claimed.job, rules: &rules }).await;
    for event in fleet.with(|fleet| fleet.end(&claimed, outcome)) {
        fleet.events.tell(event);
    }
}
