//! A controller's life: it starts the watches, leads whenever it can, and stops.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use http::StatusCode;
use tokio::{
    signal::unix::{SignalKind, signal},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use vitals_client::RawObject;
use vitals_core::{Name, rules::RuleSet};
use vitals_interpreter::Policy;

use crate::{
    Error, Options, Role,
    evaluate::{Evaluator, Schemas},
    fleet::{Activity, Fleet, Shared},
    index::Members,
    leader::{Candidate, Fence, Writer, without_election},
    pods,
    reconcile::Reconciler,
    rollout::{policies, record, record::Store},
    startup,
    telemetry::{self, Events, Metrics},
    watch,
};

/// How long reconciles in flight get to finish at shutdown. A pod has 30 s by default.
const DRAIN: Duration = Duration::from_secs(10);
/// How often the record's `ConfigMap` is read for a confirmation while a rule is held.
const HOLD_POLL: Duration = Duration::from_secs(2);
const RECORD_AT_EXIT: Duration = Duration::from_secs(2);

struct Controller {
    options: Options,
    fleet: Arc<Shared>,
    writer: Arc<Writer>,
    reconciler: Reconciler,
}

/// Runs the controller until SIGTERM or SIGINT.
///
/// All I/O shares one thread, and scripts run on others. The API server is the limit long before that thread is, a
/// watch that has been stopped can never report again, and no late reconcile can reach the next leader's state.
pub fn run(options: Options) -> Result<(), Error> {
    startup::block_on(async {
        let stop = CancellationToken::new();
        for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
            let (mut signal, stop) = (signal(kind).map_err(startup::cannot_start)?, stop.clone());
            tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
        }
        let mut tasks = JoinSet::new();
        let Some(controller) = stop.run_until_cancelled(start(options, &mut tasks)).await else {
            return Ok(());
        };
        let controller = controller?;
        tokio::select! {
            result = controller.campaign(&stop) => result,
            Some(Err(crash)) = tasks.join_next() => Err(Error::new(format!("internal error: {crash}"))),
        }
    })
}

/// Starts everything that a standby also runs, and returns once the control plane's watches have synced.
async fn start(options: Options, tasks: &mut JoinSet<()>) -> Result<Controller, Error> {
    let client = options.control_plane.connect(options.qps).await?;
    let writer = Arc::new(Writer { client: client.clone(), fence: Fence::default() });
    let metrics = Arc::new(Metrics::new().map_err(startup::cannot_start)?);
    let (events, recorder) = Events::new(writer.clone(), metrics.clone());
    let own = if let Role::Agent { cluster, member } = &options.role {
        Some((cluster, member.connect(None).await?))
    } else {
        None
    };
    let settings = options.settings();
    let members =
        Members::new(own.as_ref().map(|(cluster, _)| cluster.as_str()), !settings.cluster_selector.is_empty());
    let ((feeds, objects), synced) = (watch::feeds(&options.role), CancellationToken::new());
    let fleet = Shared::new(Fleet::new(settings, members, &feeds, Instant::now()), events, metrics.clone());
    if let Some((cluster, member)) = own {
        fleet.with(|fleet| fleet.index.set_client(&cluster.as_str().into(), Some(Ok(member)), fleet.now));
    }

    let (scraped, fenced, probed, ready) = (fleet.clone(), writer.clone(), client.clone(), synced.clone());
    let scrape = move || scraped.metrics.scrape(&scraped.with(|fleet| fleet.figures()), fenced.fence.is_open());
    // A later outage does not take readiness away: that would hide the metrics that report it.
    let unready = move || {
        let refused = probed.is_unauthorized().then_some("the control plane refuses the kubeconfig's credentials\n");
        refused.or((!ready.is_cancelled()).then_some("the control plane's watches have not synced\n"))
    };
    let observed = fleet.clone();
    let idle = move || match observed.activity() {
        Activity::Idle => (StatusCode::OK, "idle"),
        Activity::Standby => (StatusCode::OK, "standby"),
        Activity::Busy(work) => (StatusCode::SERVICE_UNAVAILABLE, work),
    };
    telemetry::serve(&options, scrape, unready, idle, tasks).await?;
    let required: Vec<_> = objects.iter().filter(|(kind, _)| *kind != Policy::kind()).cloned().collect();
    startup::wait_for_access(&client, &required).await?;
    announce(&options, client.address());
    for (feed, objects) in feeds.into_iter().zip(objects) {
        tasks.spawn(watch::feed(client.clone(), fleet.clone(), feed, objects, synced.clone()));
    }
    synced.cancelled().await;
    tracing::info!("the control plane's watches have synced");

    let schemas = Schemas::new(client.clone());
    tasks.spawn(watch::on_demand(client.clone(), fleet.clone(), schemas.clone()));
    tasks.spawn(watch::look_for_agents(client.clone(), fleet.clone()));
    tasks.spawn(recorder);
    let evaluator = Evaluator::new(options.limits, client, schemas, Some(metrics));
    let reconciler = Reconciler::new(fleet.clone(), writer.clone(), evaluator, options.writers());
    Ok(Controller { options, fleet, writer, reconciler })
}

fn announce(Options { replace, .. }: &Options, server: &str) {
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        server,
        replaces_work_status = replace.work_status,
        replaces_binding_status = replace.binding_status,
        "starting"
    );
    if replace.work_status {
        tracing::warn!(
            "replacing workStatus: through Karmada v1.19.0-rc.0 that controller also repairs drift and re-creates \
             deleted member objects, and Vitals never writes to a member. In later versions its execution controller \
             does both, and nothing is lost"
        );
    }
}

impl Controller {
    /// Leads whenever it can, until `stop`.
    async fn campaign(&self, stop: &CancellationToken) -> Result<(), Error> {
        let lease = Name::new(&self.options.namespace, &self.options.name);
        let Some(timing) = self.options.election else {
            self.writer.fence.remove();
            return without_election(&self.writer.client, lease, self.lead(stop)).await;
        };
        let mut candidate = Candidate::new(&self.writer.client, &self.writer.fence, timing, lease);
        let mut result = Ok(());
        while let Some(deadline) = stop.run_until_cancelled(candidate.acquire()).await {
            tokio::select! {
                () = candidate.keep(deadline) => self.fleet.with(Fleet::stand_by),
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

    async fn keep_policy_statuses(&self) {
        loop {
            let mut failed = false;
            for stale in self.fleet.with(|fleet| fleet.stale_policies(jiff::Timestamp::now())) {
                let written = policies::write_status(&self.writer, stale).await;
                match written.as_deref().map(RawObject::in_reply) {
                    Ok(Ok(seen)) => self.fleet.with(|fleet| fleet.policy_written(seen)),
                    _ => failed = true,
                }
            }
            _ = timeout(if failed { policies::RETRY } else { Duration::MAX }, self.fleet.policies.notified()).await;
        }
    }

    async fn keep_holds(&self, name: &Name) {
        loop {
            sleep(HOLD_POLL).await;
            if self.fleet.with(|fleet| fleet.rollouts.held().is_empty()) {
                continue;
            }
            let tokens = record::tokens(&self.writer.client, name).await.unwrap_or_default();
            self.fleet.with(|fleet| fleet.rollouts.recheck_holds(&tokens, &fleet.index, fleet.now));
        }
    }

    /// Everything that writes runs here, and ends when this does.
    async fn lead(&self, stop: &CancellationToken) -> Result<(), Error> {
        let name = self.options.settings().record;
        let Some(store) = stop.run_until_cancelled(Store::open(&self.writer, name.clone())).await else {
            return Ok(());
        };
        let mut store = store?;
        // Policies that cannot be read are not deleted, so what they wrote must not be swept away.
        let had_policies = store.stored.0.values().any(|entry| entry.rules.contains_key(RuleSet::VERDICT));
        while had_policies && !self.fleet.with(|fleet| fleet.knows_policies()) {
            if stop.run_until_cancelled(sleep(policies::RETRY)).await.is_none() {
                return Ok(());
            }
        }
        self.fleet.with(|fleet| fleet.lead(&store.stored.0, self.options.concurrency));
        let latest = || self.fleet.with(|fleet| fleet.rollouts.record());

        let mut reconciles = JoinSet::new();
        let keep_record = async {
            loop {
                let saving = self.fleet.saving_record.token();
                store.save(latest).await;
                drop(saving);
                self.fleet.record.notified().await;
            }
        };
        tokio::select! {
            () = stop.cancelled() => {}
            crashed = self.reconciler.dispatch(&mut reconciles) => return Err(crashed),
            () = keep_record => {}
            () = self.keep_holds(&name) => {}
            () = pods::serve(&self.fleet) => {}
            () = self.keep_policy_statuses(), if matches!(self.options.role, Role::Central { .. }) => {}
        }
        tracing::info!(in_flight = reconciles.len(), "stopping");
        _ = timeout(DRAIN, reconciles.join_all()).await;
        _ = timeout(RECORD_AT_EXIT, store.save(latest)).await;
        Ok(())
    }
}
