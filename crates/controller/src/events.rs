//! Kubernetes Events. They mark transitions, are rate-limited, and never hold up a pass.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use vitals_core::{
    Kind, Name, Reference,
    json::digest_of,
    text::{printable, shortened},
};
use vitals_interpreter::Origin;

use crate::{
    Controller,
    client::{self, Body, Reply, Resource},
    metrics::Metrics,
};

const LONGEST_MESSAGE: usize = 1024;
const BACKLOG: usize = 256;
const REFILL: Duration = Duration::from_secs(10);

/// An Event's reason. These names are part of Vitals' interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    ReflectStatusFailed,
    InterpretHealthFailed,
    AggregateStatusFailed,
    StatusFieldsPruned,
    StatusDoesNotSettle,
    ResultsDisagree,
    Reevaluated,
    ReevaluationHeld,
    MemberUnreachable,
    AgentMissing,
}

impl Reason {
    /// How many may come at once for one kind. A faulty script fails on every object alike, so a few tell it all.
    fn burst(self) -> u32 {
        match self {
            Self::Reevaluated | Self::ReevaluationHeld | Self::MemberUnreachable | Self::AgentMissing => 100,
            _ => 10,
        }
    }
}

/// Something to tell about an object.
#[derive(Clone, Debug)]
pub(crate) struct Notice {
    pub(crate) reason: Reason,
    pub(crate) message: String,
    /// Notices with one reason and identity are the same Event, whatever their text.
    pub(crate) identity: u64,
}

impl Notice {
    pub(crate) fn new(reason: Reason, message: String) -> Self {
        Self { reason, identity: digest_of(&message), message }
    }
}

/// The object that an Event is about.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub(crate) object: Reference,
    pub(crate) uid: Box<str>,
}

impl From<&Origin> for Subject {
    fn from(origin: &Origin) -> Self {
        let object = Reference { kind: crate::kinds::configuration(origin.kind), name: Name::new("", &origin.name) };
        Self { object, uid: origin.uid.as_str().into() }
    }
}

/// Whether a notice is known to be news, or may have been told by an earlier process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Novelty {
    Transition,
    MaybeTold,
}

pub(crate) struct Pending {
    subject: Subject,
    notice: Notice,
    novelty: Novelty,
}

#[derive(Clone)]
pub(crate) struct Events {
    sender: mpsc::Sender<Pending>,
    /// For each kind and reason, when its allowance will be whole again.
    refilled: Arc<Mutex<HashMap<(Kind, Reason), Instant>>>,
    metrics: Arc<Metrics>,
}

impl Events {
    pub(crate) fn new(metrics: Arc<Metrics>) -> (Self, mpsc::Receiver<Pending>) {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        (Self { sender, refilled: Arc::default(), metrics }, receiver)
    }

    /// Logs a notice and queues its Event, against the allowance of `kind`.
    pub(crate) fn tell(&self, kind: &Kind, subject: Subject, mut notice: Notice, novelty: Novelty) {
        notice.message = shortened(&printable(&notice.message), LONGEST_MESSAGE).into();
        let (reason, message, object) = (notice.reason, &notice.message, subject.object.to_string());
        let object = printable(&object);
        if !self.allowed(kind, reason) {
            tracing::debug!(?reason, %object, "{message}");
            return self.metrics.event(reason, "dropped");
        }
        if reason == Reason::Reevaluated {
            tracing::info!(?reason, %object, "{message}");
        } else {
            tracing::warn!(?reason, %object, "{message}");
        }
        if self.sender.try_send(Pending { subject, notice, novelty }).is_err() {
            self.metrics.event(reason, "dropped");
        }
    }

    fn allowed(&self, kind: &Kind, reason: Reason) -> bool {
        let (now, mut refilled) = (Instant::now(), self.refilled.lock());
        let whole_at = refilled.entry((kind.clone(), reason)).or_insert(now);
        let allowed = whole_at.duration_since(now) <= REFILL * (reason.burst() - 1);
        if allowed {
            *whole_at = (*whole_at).max(now) + REFILL;
        }
        allowed
    }
}

impl Controller {
    /// Writes queued Events, one at a time.
    pub(crate) async fn record_events(&self, mut queued: mpsc::Receiver<Pending>) {
        let mut last_error = None;
        while let Some(pending) = queued.recv().await {
            let result = self.record(&pending).await;
            self.metrics.event(pending.notice.reason, if result.is_ok() { "ok" } else { "error" });
            if let Err(error) = &result
                && last_error.as_ref() != Some(error)
            {
                tracing::warn!("cannot record an Event: {error}");
            }
            last_error = result.err();
        }
    }

    /// An Event's name comes from what it says, so a new process finds the one that the last process wrote.
    async fn record(&self, Pending { subject, notice, novelty }: &Pending) -> Result<(), client::Error> {
        let Reference { kind, name: object } = &subject.object;
        let reason = format!("{:?}", notice.reason);
        let stem: String = object.name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(200).collect();
        let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("vitals").to_lowercase();
        let suffix = digest_of(&(&subject.uid, &reason, notice.identity));
        let namespace = if object.namespace.is_empty() { "default" } else { &object.namespace };
        let name = Name::new(namespace, &format!("{stem}.{suffix:016x}"));
        let events = Resource::known(Kind::new("v1", "Event"));
        let now = format!("{:.0}", Timestamp::now());

        let (path, body) = match self.control_plane.find::<Value>(&events.object(&name)).await? {
            Some(_) if *novelty == Novelty::MaybeTold => return Ok(()),
            Some(event) => {
                let count = event["count"].as_u64().unwrap_or(1).saturating_add(1);
                let patch = json!({"count": count, "lastTimestamp": now, "message": notice.message});
                (events.object(&name), Body::MergePatch(patch))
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
                        "uid": subject.uid,
                    },
                    "type": if notice.reason == Reason::Reevaluated { "Normal" } else { "Warning" },
                    "reason": reason,
                    "message": notice.message,
                    "source": {"component": "vitals"},
                    "reportingComponent": "vitals",
                    "count": 1,
                    "firstTimestamp": now,
                    "lastTimestamp": now,
                });
                (events.collection(namespace), Body::Create(event))
            }
        };
        self.write(&path, body, Reply::Metadata).await.map(drop)
    }
}
