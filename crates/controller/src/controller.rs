//! The parts of a running controller, and its life from start to stop.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::{Notify, Semaphore, watch},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

use crate::{
    Error, Options, Role,
    client::{self, Body, Client, Reply},
    evaluate::Evaluator,
    events::Events,
    fleet::{Fleet, Outlets},
    follow::Feed,
    lease::Fence,
    metrics::Metrics,
    queue::{Lane, Queue},
    startup,
};

pub(crate) struct Controller {
    pub(crate) options: Arc<Options>,
    pub(crate) control_plane: Client,
    pub(crate) fleet: Mutex<Fleet>,
    pub(crate) queue: Arc<Queue>,
    pub(crate) evaluator: Evaluator,
    pub(crate) events: Events,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) fence: Fence,
    /// Bounds the status writes in flight, for each lane.
    pub(crate) writers: [Semaphore; 2],
    pub(crate) ready: watch::Sender<bool>,
    pub(crate) demand: Arc<Notify>,
    pub(crate) record_changed: Arc<Notify>,
}

/// Runs the controller until SIGTERM or SIGINT.
///
/// All I/O shares one thread, and scripts run on others. The API server is the limit long before that thread is, and
/// a watch that has been stopped can then never report again.
pub fn run(options: Options) -> Result<(), Error> {
    let runtime = runtime()?;
    let result = runtime.block_on(async {
        let stop = CancellationToken::new();
        for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
            let (mut signal, stop) = (signal(kind).map_err(|error| cannot_start(&error))?, stop.clone());
            tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
        }
        let mut tasks = JoinSet::new();
        let Some(controller) = stop.run_until_cancelled(start(options, &mut tasks)).await else { return Ok(()) };
        let controller = controller?;
        tokio::select! {
            result = controller.campaign(&stop) => result,
            Some(Err(crash)) = tasks.join_next() => Err(Error::new(format!("internal error: {crash}"))),
        }
    });
    runtime.shutdown_background();
    result
}

pub(crate) fn runtime() -> Result<tokio::runtime::Runtime, Error> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| cannot_start(&error))
}

fn cannot_start(error: &std::io::Error) -> Error {
    Error::new(format!("cannot start: {error}"))
}

/// Starts everything that a standby also runs, and returns once the control plane's watches have synced.
async fn start(options: Options, tasks: &mut JoinSet<()>) -> Result<Arc<Controller>, Error> {
    let options = Arc::new(options);
    let control_plane = options.control_plane.connect(options.qps).await?;
    let metrics = Arc::new(Metrics::new().map_err(|error| Error::new(format!("cannot set up metrics: {error}")))?);
    let (events, queued_events) = Events::new(metrics.clone());
    let queue = Arc::new(Queue::new(options.concurrency));
    let (demand, record_changed) = (Arc::new(Notify::new()), Arc::new(Notify::new()));
    let outlets = Outlets {
        queue: queue.clone(),
        events: events.clone(),
        metrics: metrics.clone(),
        demand: demand.clone(),
        record: record_changed.clone(),
    };
    let mut fleet = Fleet::new(options.clone(), outlets);
    if let Role::Agent { cluster, member } = &options.role {
        fleet.set_client(&cluster.as_str().into(), Some(Ok(member.connect(None).await?)));
    }
    let controller = Arc::new(Controller {
        evaluator: Evaluator::new(options.limits, control_plane.clone(), Some(metrics.clone())),
        writers: Lane::BOTH.map(|_| Semaphore::new(options.writers())),
        fleet: Mutex::new(fleet),
        fence: Fence::default(),
        ready: watch::Sender::new(false),
        options: options.clone(),
        control_plane,
        queue,
        events,
        metrics,
        demand,
        record_changed,
    });
    controller.expect_feeds();
    controller.serve(tasks).await?;

    let inputs: Vec<_> = Feed::all(&options).into_iter().map(|feed| feed.objects(&options)).collect();
    startup::wait_for_access(&controller.control_plane, &inputs).await?;
    controller.announce();
    controller.follow_control_plane(tasks);
    _ = controller.ready.subscribe().wait_for(|ready| *ready).await;
    tracing::info!("the control plane's watches have synced");

    tasks.spawn(controller.clone().follow_demand());
    tasks.spawn(controller.clone().look_for_agents());
    let recorder = controller.clone();
    tasks.spawn(async move { recorder.record_events(queued_events).await });
    Ok(controller)
}

impl Controller {
    fn announce(&self) {
        let replace = self.options.replace;
        tracing::info!(
            version = env!("CARGO_PKG_VERSION"),
            server = self.control_plane.address(),
            replaces_work_status = replace.work_status,
            replaces_binding_status = replace.binding_status,
            "starting"
        );
        if replace.work_status {
            tracing::warn!(
                "replacing workStatus: through Karmada v1.18 that controller also repairs drift and re-creates deleted \
                 member objects. Vitals never writes to a member, so nothing does that now"
            );
        }
    }

    /// Every write but the Lease's goes through here, so none is sent once the Lease may have passed on.
    pub(crate) async fn write(&self, path: &str, body: Body, reply: Reply) -> Result<Bytes, client::Error> {
        self.control_plane.turn().await;
        if !self.fence.is_open() {
            return Err(client::Error::Unreachable("this process is not the leader".into()));
        }
        self.control_plane.write(path, body, reply).await
    }
}
