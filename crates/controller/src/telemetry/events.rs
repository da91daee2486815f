//! Kubernetes Events. They mark transitions, are rate-limited, and never hold up a reconcile. kube-runtime's recorder
//! folds Events whatever their text, and would repeat them after a restart.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use k8s_openapi::api::core::v1 as core;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};
use vitals_client::{self as client, Body, Resource, Returning};
use vitals_core::{
    InvolvedObject, Kind, Name, Reference,
    json::digest_of,
    notice::{Event, Reason},
    text::{printable, shortened},
};

use super::Metrics;
use crate::leader::Writer;

const LONGEST_MESSAGE: usize = 1024;
const BACKLOG: usize = 256;
const REFILL: Duration = Duration::from_secs(10);

/// How many may come at once for one kind. A faulty script fails on every object alike, so a few tell it all.
fn burst(reason: Reason) -> u32 {
    match reason {
        Reason::Reevaluated | Reason::ReevaluationHeld | Reason::MemberUnreachable | Reason::AgentMissing => 100,
        _ => 10,
    }
}

fn is_normal(reason: Reason) -> bool {
    matches!(reason, Reason::Reevaluated | Reason::PlacementRecovered)
}

/// An Event that is yet to be written.
struct Queued {
    event: Event,
    message: String,
    /// Counts the Event as unsent until it is dropped.
    token: TaskTrackerToken,
}

pub(crate) struct Events {
    sender: mpsc::Sender<Queued>,
    unsent: TaskTracker,
    /// For each kind and reason, when its allowance will be whole again.
    refilled: Mutex<HashMap<(Kind, Reason), Instant>>,
    metrics: Arc<Metrics>,
}

impl Events {
    /// The Events, and the task that writes them one at a time.
    pub(crate) fn new(writer: Arc<Writer>, metrics: Arc<Metrics>) -> (Self, impl Future<Output = ()>) {
        let (sender, mut queued) = mpsc::channel(BACKLOG);
        let events = Self { sender, unsent: TaskTracker::new(), refilled: Mutex::default(), metrics: metrics.clone() };
        (events, async move {
            let mut last_error = None;
            while let Some(Queued { event, message, token }) = queued.recv().await {
                let error = record(&writer, &event, message).await.err();
                metrics.event(event.notice.reason, if error.is_none() { "ok" } else { "error" });
                if let Some(error) = error.as_ref().filter(|error| last_error.as_ref() != Some(*error)) {
                    tracing::warn!("cannot record an Event: {error}");
                }
                last_error = error;
                drop(token);
            }
        })
    }

    /// Logs an Event and queues it, against the allowance of its kind.
    pub(crate) fn tell(&self, event: Event) {
        let message = shortened(&printable(&event.notice.to_string()), LONGEST_MESSAGE).into_owned();
        let (reason, object, cluster) =
            (event.notice.reason, event.object.reference.to_string(), event.cluster.as_deref());
        let object = printable(&object);
        if !self.allowed(&event.kind, reason) {
            tracing::debug!(?reason, %object, cluster, "{message}");
            return self.metrics.event(reason, "dropped");
        }
        if is_normal(reason) {
            tracing::info!(?reason, %object, cluster, "{message}");
        } else {
            tracing::warn!(?reason, %object, cluster, "{message}");
        }
        if self.sender.try_send(Queued { event, message, token: self.unsent.token() }).is_err() {
            self.metrics.event(reason, "dropped");
        }
    }

    /// Whether an Event is queued or being written.
    pub(crate) fn is_busy(&self) -> bool {
        !self.unsent.is_empty()
    }

    fn allowed(&self, kind: &Kind, reason: Reason) -> bool {
        let (now, mut refilled) = (Instant::now(), self.refilled.lock());
        let whole_at = refilled.entry((kind.clone(), reason)).or_insert(now);
        let allowed = whole_at.duration_since(now) <= REFILL * (burst(reason) - 1);
        if allowed {
            *whole_at = (*whole_at).max(now) + REFILL;
        }
        allowed
    }
}

/// An Event's name comes from what it says, so a new process finds the one that the last process wrote.
async fn record(
    writer: &Writer,
    Event { notice, object, is_transition: news, .. }: &Event,
    message: String,
) -> Result<(), client::Error> {
    let InvolvedObject { reference: Reference { kind, name: object }, uid } = object;
    let reason = format!("{:?}", notice.reason);
    let stem: String = object.name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(200).collect();
    let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("vitals").to_lowercase();
    let namespace = if object.namespace.is_empty() { "default" } else { &object.namespace };
    let name = Name::new(namespace, &format!("{stem}.{:016x}", digest_of(&(uid, &reason, notice.identity))));
    let (events, now) = (Resource::known(Kind::new("v1", "Event")), format!("{:.0}", Timestamp::now()));

    let (path, body) = match writer.client.find::<core::Event>(&events.object_path(&name)).await? {
        Some(_) if !news => return Ok(()),
        Some(event) => {
            let count = event.count.unwrap_or(1).saturating_add(1);
            (
                events.object_path(&name),
                Body::MergePatch(json!({"count": count, "lastTimestamp": now, "message": message})),
            )
        }
        None => {
            let event = json!({
                "apiVersion": "v1",
                "kind": "Event",
                "metadata": {"name": name.name},
                "involvedObject": {
                    "apiVersion": kind.api_version(),
                    "kind": kind.name(),
                    "namespace": object.namespace,
                    "name": object.name,
                    "uid": uid,
                },
                "type": if is_normal(notice.reason) { "Normal" } else { "Warning" },
                "reason": reason,
                "message": message,
                "source": {"component": "vitals"},
                "reportingComponent": "vitals",
                "count": 1,
                "firstTimestamp": now,
                "lastTimestamp": now,
            });
            (events.collection_path(namespace), Body::Create(event))
        }
    };
    writer.write(&path, body, Returning::Metadata).await.map(drop)
}
