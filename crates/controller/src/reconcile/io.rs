//! How a running controller answers what a reconcile asks.

use std::sync::Arc;

use vitals_core::{
    Kind, Reference, decide,
    decide::{Object, ReadError, Superseded, Write, WriteReply},
    evaluation::{Answer, Evaluation},
    outage::{PodRead, Query},
};

use super::{
    pages::Pages,
    read::ObjectReader,
    write::{WriteSlots, send},
};
use crate::{
    evaluate::{Evaluator, Rules},
    fleet::SharedFleet,
    index::Collection,
    leader::Writer,
    queue::{Job, Lane},
};

/// What all reconciles share.
pub(super) struct Services {
    pub(super) fleet: Arc<SharedFleet>,
    pub(super) writer: Arc<Writer>,
    pub(super) evaluator: Evaluator,
    pub(super) slots: WriteSlots,
    pub(super) pages: Pages,
}

/// The world, as one reconcile reaches it.
pub(super) struct JobIo<'a> {
    pub(super) services: &'a Services,
    pub(super) job: &'a Job,
    /// The rules that were in force for the job's kinds when it began.
    pub(super) rules: &'a [Arc<Rules>],
}

impl JobIo<'_> {
    fn rules_of(&self, kind: &Kind) -> Result<&Arc<Rules>, Superseded> {
        self.rules.iter().find(|rules| rules.summary.kind == *kind).ok_or(Superseded)
    }

    fn reader<'a>(&'a self, cluster: Option<&Arc<str>>, object: &'a Reference) -> ObjectReader<'a> {
        ObjectReader {
            fleet: &self.services.fleet,
            control_plane: &self.services.writer.client,
            collection: Collection { kind: object.kind.clone(), cluster: cluster.cloned() },
            name: &object.name,
            lane: self.job.lane,
            pages: self.job.in_bulk.then_some(&self.services.pages),
        }
    }
}

// The futures that wait for a server are large, and boxing them keeps every reconcile's own small.
impl decide::Reader for JobIo<'_> {
    async fn get(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.reader(cluster, object).as_watched().await
    }

    async fn get_whole(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        Box::pin(self.reader(cluster, object).whole()).await
    }

    async fn pods(&self, cluster: &Arc<str>, query: Query) -> PodRead {
        self.services.fleet.with(|fleet| fleet.pods.ask(cluster, query, &self.job.key, fleet.now))
    }

    async fn evaluate(&self, evaluation: Evaluation) -> Result<Answer, Superseded> {
        let rules = self.rules_of(&evaluation.kind)?;
        Box::pin(self.services.evaluator.run(rules, evaluation)).await
    }
}

impl decide::Writer for JobIo<'_> {
    async fn get_latest(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        Box::pin(self.reader(cluster, object).latest()).await
    }

    async fn write(&self, write: Write) -> Result<WriteReply, Superseded> {
        let Services { fleet, writer, slots, .. } = self.services;
        let rules = self.rules_of(&write.kind)?;
        // A flood writes beside a sweep, and leaves the live slots to changes elsewhere.
        let lane = if self.job.in_flood { Lane::Sweep } else { self.job.lane };
        let _slot = rules.superseded.run_until_cancelled(slots.acquire(&write.kind, lane)).await.ok_or(Superseded)?;
        Ok(Box::pin(send(fleet, writer, write)).await)
    }
}
