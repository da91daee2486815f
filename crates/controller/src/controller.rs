//! A controller's life: it starts the watches, leads whenever it can, and stops.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    signal::unix::{SignalKind, signal},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use vitals_client::Client;
use vitals_core::{Name, record::Record, rules::RuleSet};

use crate::{
    Error, Options, Replace, Role,
    evaluate::{Evaluator, Schemas},
    fleet::{Fleet, FleetOptions, SharedFleet},
    index::Budget,
    leader::{Candidate, Fence, Writer, without_election},
    pods, policy_status,
    reconcile::Reconciler,
    rollout::record::{self, RecordStore},
    server::Server,
    startup,
    telemetry::{Events, Metrics},
    watch::{self, ScopedWatch},
};

/// How long reconciles in flight get to finish at shutdown. A pod has 30 s by default.
const DRAIN: Duration = Duration::from_secs(10);
/// How long the record of kinds gets to be saved after that.
const RECORD_AT_EXIT: Duration = Duration::from_secs(2);
/// How often the record's `ConfigMap` is read for a confirmation while a rule is held.
const HOLD_POLL: Duration = Duration::from_secs(2);
/// How often a leader that waits for the policies looks whether they have been listed.
const POLICY_POLL: Duration = Duration::from_secs(5);

struct Controller {
    options: Options,
    fleet: Arc<SharedFleet>,
    writer: Arc<Writer>,
    reconciler: Reconciler,
}

/// Runs the controller until SIGTERM or SIGINT.
///
/// All I/O shares one thread, and scripts run on others. The API server is the limit long before that thread is. With
/// one thread, a watch that has been stopped can never report again, and no late reconcile can reach the state of the
/// next term as leader.
pub fn run(options: Options) -> Result<(), Error> {
    startup::block_on(async {
        let stop = stop_on_signals()?;
        let mut tasks = JoinSet::new();
        let Some(started) = stop.run_until_cancelled(start(options, &mut tasks)).await else { return Ok(()) };
        let controller = started?;
        tokio::select! {
            result = controller.campaign(&stop) => result,
            Some(Err(crash)) = tasks.join_next() => Err(Error::internal(crash)),
        }
    })
}

fn stop_on_signals() -> Result<CancellationToken, Error> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let mut signal = signal(kind).map_err(Error::cannot_start)?;
        let stop = stop.clone();
        tokio::spawn(async move {
            if signal.recv().await.is_some() {
                stop.cancel();
            }
        });
    }
    Ok(stop)
}

/// Starts everything that a standby also runs, and returns once the control plane's watches have synced.
async fn start(options: Options, tasks: &mut JoinSet<()>) -> Result<Controller, Error> {
    let client = options.control_plane.connect(options.qps).await?;
    let writer = Arc::new(Writer { client: client.clone(), fence: Fence::default() });
    let metrics = Arc::new(Metrics::new().map_err(Error::cannot_start)?);
    let events = Events::start(writer.clone(), metrics.clone(), tasks);
    let watches = watch::control_plane_watches(&options.role);
    let fleet = Arc::new(SharedFleet::new(new_fleet(&options, &watches).await?, events, metrics.clone()));

    let synced = CancellationToken::new();
    Server { fleet: fleet.clone(), writer: writer.clone(), synced: synced.clone() }.start(&options, tasks).await?;
    startup::wait_for_access(&client, &watches).await?;
    announce(options.replace, &client);
    for scoped in watches {
        tasks.spawn(scoped.run(client.clone(), fleet.clone(), synced.clone()));
    }
    synced.cancelled().await;
    tracing::info!("the control plane's watches have synced");

    let schemas = Schemas::new(client.clone());
    tasks.spawn(watch::on_demand(client.clone(), fleet.clone(), schemas.clone()));
    tasks.spawn(watch::look_for_agents(client.clone(), fleet.clone()));
    let evaluator = Evaluator::new(options.limits, client, schemas, Some(metrics));
    let reconciler = Reconciler::new(fleet.clone(), writer.clone(), evaluator, options.writers());
    Ok(Controller { options, fleet, writer, reconciler })
}

/// An agent's fleet has the client of its one member from the start. Any other member's comes from its Secret.
async fn new_fleet(options: &Options, watches: &[ScopedWatch]) -> Result<Fleet, Error> {
    let mut fleet_options = FleetOptions {
        settings: options.settings(),
        own_cluster: None,
        watches: watches.iter().map(|scoped| scoped.watch).collect(),
        budget: Budget::default(),
    };
    let Role::Agent { cluster, member } = &options.role else { return Ok(Fleet::new(fleet_options, Instant::now())) };
    let client = member.connect(None).await?;
    let cluster: Arc<str> = cluster.as_str().into();
    fleet_options.own_cluster = Some(cluster.clone());
    let mut fleet = Fleet::new(fleet_options, Instant::now());
    fleet.index.set_client(&cluster, Ok(client), fleet.now);
    Ok(fleet)
}

fn announce(replace: Replace, control_plane: &Client) {
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        server = control_plane.address(),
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
            self.writer.fence.open_for_good();
            return without_election(&self.writer.client, lease, self.lead(stop)).await;
        };
        let mut candidate = Candidate::new(&self.writer.client, &self.writer.fence, timing, lease);
        let result = loop {
            let Some(deadline) = stop.run_until_cancelled(candidate.acquire()).await else { break Ok(()) };
            tokio::select! {
                () = candidate.renew_until_lost(deadline) => self.fleet.with(Fleet::stand_by),
                result = self.lead(stop) => break result,
            }
        };
        candidate.release_if_held().await;
        result
    }

    /// One term as the leader. Every write of a status or of the record is made from here, and ends when this does.
    async fn lead(&self, stop: &CancellationToken) -> Result<(), Error> {
        let record_name = self.options.settings().record;
        let prepare = async {
            let store = RecordStore::open(&self.writer, &record_name).await?;
            self.wait_for_policies(store.record()).await;
            Ok::<_, Error>(store)
        };
        let Some(prepared) = stop.run_until_cancelled(prepare).await else { return Ok(()) };
        let mut store = prepared?;
        self.fleet.with(|fleet| fleet.lead(store.record(), self.options.concurrency));

        let mut reconciles = JoinSet::new();
        let is_central = matches!(self.options.role, Role::Central { .. });
        tokio::select! {
            () = stop.cancelled() => {}
            crash = self.reconciler.dispatch(&mut reconciles) => return Err(crash),
            () = self.keep_record_saved(&mut store) => {}
            () = self.poll_holds(&record_name) => {}
            () = pods::serve(&self.fleet) => {}
            () = policy_status::keep_current(&self.fleet, &self.writer), if is_central => {}
        }
        tracing::info!(in_flight = reconciles.len(), "stopping");
        // What is not done in time, the next leader does.
        _ = timeout(DRAIN, reconciles.join_all()).await;
        _ = timeout(RECORD_AT_EXIT, self.save_record(&mut store)).await;
        Ok(())
    }

    /// Policies that cannot be read are not deleted, so what they have written must not be swept away.
    async fn wait_for_policies(&self, record: &Record) {
        let had_policies = record.values().any(|entry| entry.rules.contains_key(RuleSet::VERDICT));
        while had_policies && !self.fleet.with(|fleet| fleet.knows_policies()) {
            sleep(POLICY_POLL).await;
        }
    }

    async fn keep_record_saved(&self, store: &mut RecordStore<'_>) {
        loop {
            let saving = self.fleet.saving_record.token();
            self.save_record(store).await;
            drop(saving);
            self.fleet.signals.record.notified().await;
        }
    }

    async fn save_record(&self, store: &mut RecordStore<'_>) {
        store.save(|| self.fleet.with(|fleet| fleet.record())).await;
    }

    /// Looks for the confirmation of a held rule on the record's `ConfigMap`, which is not watched.
    async fn poll_holds(&self, record_name: &Name) {
        loop {
            sleep(HOLD_POLL).await;
            if self.fleet.with(|fleet| fleet.has_holds()) {
                let tokens = record::tokens(&self.writer.client, record_name).await.unwrap_or_default();
                self.fleet.with(|fleet| fleet.recheck_holds(&tokens));
            }
        }
    }
}
