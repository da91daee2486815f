//! Terms as leader: everything that writes runs here, and ends with the term.

use std::{convert::Infallible, sync::Arc, time::Duration};

use tokio::{sync::mpsc, task::JoinSet, time::timeout};
use tokio_util::sync::CancellationToken;
use vitals_core::{Health, Name, Operation, Report, record::Count};

use crate::{
    Controller, Error,
    evaluate::Superseded,
    fleet::{Cached, Counting, Plan, ToCount},
    lease::Candidate,
};

/// How long passes in flight get to finish at shutdown. A pod has 30 s by default.
const DRAIN: Duration = Duration::from_secs(10);
const RECORD_AT_EXIT: Duration = Duration::from_secs(2);
const LIST_POLL: Duration = Duration::from_millis(100);

impl Controller {
    /// Leads whenever it can, until `stop`.
    pub(crate) async fn campaign(self: &Arc<Self>, stop: &CancellationToken) -> Result<(), Error> {
        let Some(timing) = self.options.election else {
            self.fence.remove();
            return self.lead(stop).await;
        };
        let lease = Name::new(&self.options.namespace, &self.options.name);
        let mut candidate = Candidate::new(&self.control_plane, &self.fence, timing, lease);
        let mut result = Ok(());
        while let Some(deadline) = stop.run_until_cancelled(candidate.acquire()).await {
            tokio::select! {
                () = candidate.keep(deadline) => self.fleet.lock().stand_by(),
                ended = self.lead(stop) => {
                    result = ended;
                    break;
                }
            }
        }
        if candidate.holds() {
            candidate.release().await;
        }
        result
    }

    async fn lead(self: &Arc<Self>, stop: &CancellationToken) -> Result<(), Error> {
        let Some(record) = stop.run_until_cancelled(self.load_record()).await else { return Ok(()) };
        let mut record = record?;
        let (counts, requests) = mpsc::unbounded_channel();
        self.fleet.lock().lead(record.clone(), counts);

        let mut passes = JoinSet::new();
        tokio::select! {
            () = stop.cancelled() => {}
            crashed = self.dispatch(&mut passes) => return Err(crashed),
            never = self.keep_record(&mut record) => match never {},
            never = self.take_counts(requests) => match never {},
        }
        tracing::info!(in_flight = passes.len(), "stopping");
        _ = timeout(DRAIN, passes.join_all()).await;
        _ = timeout(RECORD_AT_EXIT, self.save_record(&mut record)).await;
        Ok(())
    }

    /// Returns only if a pass crashes, which would leave its binding unattended for ever.
    async fn dispatch(self: &Arc<Self>, passes: &mut JoinSet<()>) -> Error {
        loop {
            tokio::select! {
                biased;
                Some(ended) = passes.join_next() => {
                    if let Err(crash) = ended {
                        return Error::new(format!("internal error: {crash}"));
                    }
                }
                job = self.queue.next() => {
                    let this = self.clone();
                    passes.spawn(async move { this.pass(&job).await });
                }
            }
        }
    }

    async fn take_counts(self: &Arc<Self>, mut requests: mpsc::UnboundedReceiver<Counting>) -> Infallible {
        let mut counts = JoinSet::new();
        while let Some(counting) = requests.recv().await {
            while counts.try_join_next().is_some() {}
            counts.spawn(self.clone().count(counting));
        }
        std::future::pending().await
    }

    /// Counts what a new health script would do, for the hold to decide on.
    async fn count(self: Arc<Self>, counting: Counting) {
        loop {
            let to_count = self.fleet.lock().to_count(&counting);
            match to_count {
                ToCount::Obsolete => return,
                ToCount::NotYet => tokio::time::sleep(LIST_POLL).await,
                ToCount::Objects { plan, objects, unseen } => {
                    if let Ok(count) = self.turning(&plan, &objects).await {
                        return self.fleet.lock().counted(&counting, count, unseen);
                    }
                }
            }
        }
    }

    async fn turning(&self, plan: &Plan, objects: &[Cached]) -> Result<Count, Superseded> {
        let (mut count, unjudged) = (Count::default(), Report::default());
        for member in objects.iter().filter_map(|object| object.parse(&plan.rules.kind).ok()) {
            let judgement =
                self.evaluator.judge(&plan.rules, &[Operation::InterpretHealth], &member, &unjudged).await?;
            count.healthy += 1;
            count.turning += u32::from(judgement.report.health == Some(Health::Unhealthy));
        }
        Ok(count)
    }
}
