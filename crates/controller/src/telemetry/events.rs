//! Logging, limiting and queueing Kubernetes Events, so that they never hold up a reconcile.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{sync::mpsc, task::JoinSet};
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};
use vitals_core::{
    Kind,
    notice::{Event, Reason},
    text::{printable, shortened},
};

use super::{
    event_writer::{self, is_normal},
    metrics::Metrics,
};
use crate::{last_error::LastError, leader::Writer};

const LONGEST_MESSAGE: usize = 1024;
/// How many Events may wait to be written. Any more are dropped.
const BACKLOG: usize = 256;
/// An allowance gains one Event in this time.
const REFILL: Duration = Duration::from_secs(10);

pub(crate) struct Events {
    queue: mpsc::Sender<QueuedEvent>,
    /// Has a token out for each Event that is queued or being written.
    unsent: TaskTracker,
    /// When each allowance will be whole again.
    whole_at: Mutex<HashMap<Allowance, Instant>>,
    metrics: Arc<Metrics>,
}

struct QueuedEvent {
    event: Event,
    message: String,
    _unsent: TaskTrackerToken,
}

/// Events are limited for each kind and reason.
#[derive(PartialEq, Eq, Hash)]
struct Allowance {
    kind: Kind,
    reason: Reason,
}

/// How many Events an allowance has when it is whole. A faulty script fails on every object alike, so a few tell it
/// all.
fn burst(reason: Reason) -> u32 {
    match reason {
        Reason::Reevaluated | Reason::ReevaluationHeld | Reason::MemberUnreachable | Reason::AgentMissing => 100,
        _ => 10,
    }
}

impl Events {
    /// Adds to `tasks` the one that writes the Events, one at a time.
    pub(crate) fn start(writer: Arc<Writer>, metrics: Arc<Metrics>, tasks: &mut JoinSet<()>) -> Self {
        let (queue, queued) = mpsc::channel(BACKLOG);
        tasks.spawn(write_queued(queued, writer, metrics.clone()));
        Self { queue, unsent: TaskTracker::new(), whole_at: Mutex::default(), metrics }
    }

    /// Logs an Event and queues it, unless its allowance is spent.
    pub(crate) fn tell(&self, event: Event) {
        let message = shortened(&printable(&event.notice.to_string()), LONGEST_MESSAGE).into_owned();
        let reason = event.notice.reason;
        let object = event.object.reference.to_string();
        let object = printable(&object);
        let cluster = event.cluster.as_deref();
        if !self.spend_allowance(&event.kind, reason) {
            tracing::debug!(?reason, %object, cluster, "{message}");
            self.metrics.event(reason, "dropped");
            return;
        }
        if is_normal(reason) {
            tracing::info!(?reason, %object, cluster, "{message}");
        } else {
            tracing::warn!(?reason, %object, cluster, "{message}");
        }
        if self.queue.try_send(QueuedEvent { event, message, _unsent: self.unsent.token() }).is_err() {
            self.metrics.event(reason, "dropped");
        }
    }

    /// Whether an Event is queued or being written.
    pub(crate) fn is_busy(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Takes one Event from an allowance. Returns false if it has none left.
    fn spend_allowance(&self, kind: &Kind, reason: Reason) -> bool {
        let now = Instant::now();
        let mut allowances = self.whole_at.lock();
        let whole_at = allowances.entry(Allowance { kind: kind.clone(), reason }).or_insert(now);
        let has_one_left = whole_at.duration_since(now) <= REFILL * (burst(reason) - 1);
        if has_one_left {
            *whole_at = (*whole_at).max(now) + REFILL;
        }
        has_one_left
    }
}

async fn write_queued(mut queue: mpsc::Receiver<QueuedEvent>, writer: Arc<Writer>, metrics: Arc<Metrics>) {
    let mut last_error = LastError::default();
    while let Some(queued) = queue.recv().await {
        let reason = queued.event.notice.reason;
        match event_writer::write(&writer, &queued.event, &queued.message).await {
            Ok(()) => {
                metrics.event(reason, "ok");
                last_error.clear();
            }
            Err(error) => {
                metrics.event(reason, "error");
                if last_error.is_news(&error) {
                    tracing::warn!("cannot record an Event: {error}");
                }
            }
        }
    }
}
