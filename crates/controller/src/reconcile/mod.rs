//! Carrying out reconciles: `vitals_core` decides, and this reads, evaluates and writes as it asks.

mod pages;
mod read;
mod write;

use std::{sync::Arc, time::Instant};

use futures::{StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;
use tokio::task::JoinSet;
use tracing::Instrument;
use vitals_core::{
    Kind,
    decide::{Outcome, Reconcile, Reply, Request},
};

use crate::{
    Error,
    evaluate::{Evaluator, Rules},
    fleet::{Begun, Claimed, Shared},
    leader::Writer,
    queue::{Job, Lane},
};

/// How many requests one reconcile has open at most, so that a binding in many clusters leaves room for others.
const OPEN_REQUESTS: usize = 8;

/// Runs a reconcile to its end, with `serve` replying to its requests.
pub async fn drive<F: Future<Output = Reply>>(mut reconcile: Reconcile, serve: impl Fn(Request) -> F) -> Outcome {
    let mut open = FuturesUnordered::new();
    loop {
        while open.len() < OPEN_REQUESTS
            && let Some((ticket, request)) = reconcile.poll()
        {
            let reply = serve(request);
            open.push(async move { (ticket, reply.await) });
        }
        let Some((ticket, reply)) = open.next().await else { return reconcile.finish() };
        reconcile.reply(ticket, reply);
    }
}

pub(crate) struct Reconciler {
    fleet: Arc<Shared>,
    writer: Arc<Writer>,
    evaluator: Evaluator,
    slots: write::Slots,
    pages: pages::Pages,
}

impl Reconciler {
    /// `writers` bounds one kind's status writes in each lane.
    pub(crate) fn new(fleet: Arc<Shared>, writer: Arc<Writer>, evaluator: Evaluator, writers: usize) -> Arc<Self> {
        Arc::new(Self { fleet, writer, evaluator, slots: write::Slots::new(writers), pages: pages::Pages::default() })
    }

    /// Starts each job in `tasks`. Returns only if one crashes, which would leave its binding unattended.
    pub(crate) async fn dispatch(self: &Arc<Self>, tasks: &mut JoinSet<()>) -> Error {
        loop {
            let due = match self.fleet.with(|fleet| fleet.begin(Timestamp::now())) {
                Ok((claimed, begun)) => {
                    let span =
                        tracing::info_span!("reconcile", kind = claimed.job.kind.name(), key = %claimed.job.key.name());
                    tasks.spawn(self.clone().reconcile(claimed, begun).instrument(span));
                    continue;
                }
                Err(due) => due,
            };
            if let Some(damage) = self.fleet.with(|fleet| fleet.index.damage().map(ToString::to_string)) {
                return Error::new(format!("internal error: {damage}"));
            }
            tasks.is_empty().then(|| self.pages.clear());
            tokio::select! {
                Some(ended) = tasks.join_next() => {
                    if let Err(crash) = ended {
                        return Error::new(format!("internal error: {crash}"));
                    }
                }
                () = self.fleet.queued.notified() => {}
                () = tokio::time::sleep_until(due.unwrap_or_else(Instant::now).into()), if due.is_some() => {}
            }
        }
    }

    async fn reconcile(self: Arc<Self>, claimed: Claimed, (reconcile, rules): Begun) {
        let lane = claimed.job.lane;
        self.fleet.metrics.waited(lane, claimed.job.since.elapsed());
        let outcome = drive(reconcile, |request| self.serve(request, &rules, &claimed.job)).await;
        self.fleet
            .with(|fleet| fleet.end(&claimed, outcome))
            .into_iter()
            .for_each(|event| self.fleet.events.tell(event));
    }

    async fn serve(&self, request: Request, rules: &[Arc<Rules>], job: &Job) -> Reply {
        let lane = job.lane;
        let rules_of = |kind: &Kind| rules.iter().find(|rules| rules.summary.kind == *kind);
        let reader = |_: &Kind| read::Reader {
            fleet: &self.fleet,
            control_plane: &self.writer.client,
            lane,
            wanted: read::Wanted::AsWatched,
            pages: job.in_bulk.then_some(&self.pages),
        };
        match request {
            Request::Recall(cluster, object) => reader(&object.kind).recall(cluster, &object).await,
            Request::Fetch(cluster, object) => Box::pin(reader(&object.kind).latest_version(cluster, &object)).await,
            Request::Whole(cluster, object) => Box::pin(reader(&object.kind).whole(cluster, &object)).await,
            Request::Pods(cluster, query) => {
                Reply::Pods(self.fleet.with(|fleet| fleet.pods.ask(&cluster, query, &job.key, fleet.now)))
            }
            Request::Run(run) if let Some(rules) = rules_of(&run.kind) => self.evaluator.run(rules, run).await,
            Request::Write(write) if let Some(rules) = rules_of(&write.kind) => {
                // A flood writes beside a sweep, and leaves the live slots to changes elsewhere.
                let slots = if job.in_flood { Lane::Sweep } else { lane };
                let slot = rules.superseded.run_until_cancelled(self.slots.acquire(&write.kind, slots)).await;
                let Some(_slot) = slot else { return Reply::Superseded };
                Box::pin(write::send(&self.fleet, &self.writer, write)).await
            }
            _ => Reply::Superseded,
        }
    }
}
