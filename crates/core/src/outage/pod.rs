//! What is kept of a pod that is not well.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::{
    Id, OutageCause, Warning,
    metadata::MemberMetadata,
    pod_json::PodJson,
    sign::{Crash, Sign},
};

/// The labels by which a workload marks the pod template that a pod was made from.
const REVISION_LABELS: [&str; 3] =
    ["controller-revision-hash", "apps.kruise.io/controller-revision-hash", "pod-template-generation"];

/// A pod that is not Ready, or has restarted.
#[derive(Clone, Debug, Serialize)]
pub struct Pod {
    /// Its name.
    pub name: Box<str>,
    /// What `kubectl get pods` would say of it, such as `CrashLoopBackOff`.
    pub status: Box<str>,
    /// How often its containers have restarted.
    pub restarts: i64,
    #[serde(skip)]
    pub(super) id: Id,
    /// Its first owner.
    #[serde(skip)]
    pub(super) owner: Option<Id>,
    /// What says which pod template it was made from: the values of its labels, and the name of its `ReplicaSet`.
    #[serde(skip)]
    pub(super) revision_marks: Vec<Box<str>>,
    #[serde(skip)]
    pub(super) created: Option<Timestamp>,
    /// Since when it has not been Ready, by the member's clock.
    #[serde(skip)]
    pub(super) unready_since: Option<Timestamp>,
    #[serde(skip)]
    pub(super) is_ready: bool,
    /// Whether it has been Ready since its containers last started, and has stopped being so with no error.
    #[serde(skip)]
    pub(super) has_lapsed: bool,
    /// Whether none of its containers has begun to run, and no scheduling gate is the cause.
    #[serde(skip)]
    pub(super) is_waiting: bool,
    #[serde(skip)]
    pub(super) sign: Option<Sign>,
}

impl Pod {
    /// `None` for a pod that is well, or that says nothing about its owner.
    pub(super) fn of(json: &PodJson) -> Option<Self> {
        if json.is_irrelevant() {
            return None;
        }
        let is_ready = json.is_ready();
        let sign = json.sign();
        if is_ready && sign.is_none() {
            return None;
        }
        let ongoing_cause = sign.as_ref().and_then(Sign::ongoing_cause);
        let status = match ongoing_cause {
            Some(cause) => &cause.reason,
            None if is_ready => "Running",
            None if json.phase() == "Running" => "NotReady",
            None => json.phase(),
        };
        let metadata = &json.metadata;
        // The API server set the time of creation, so a node's clock cannot make the pod older than it is.
        let unready_since = if is_ready { None } else { json.unready_since().max(metadata.creation_timestamp) };
        Some(Self {
            name: metadata.name.as_str().into(),
            status: status.into(),
            restarts: json.restarts(),
            id: metadata.id("Pod"),
            owner: metadata.owner_references.first().map(|owner| owner.id(&metadata.namespace)),
            revision_marks: revision_marks(metadata),
            created: metadata.creation_timestamp,
            unready_since,
            is_ready,
            has_lapsed: json.was_ready_since_last_start() && ongoing_cause.is_none(),
            is_waiting: json.is_waiting(),
            sign,
        })
    }

    pub(super) fn crash(&self) -> Option<&Crash> {
        match &self.sign {
            Some(Sign::Crash(crash)) => Some(crash),
            _ => None,
        }
    }

    /// What is wrong with the pod at this moment.
    pub(super) fn cause(&self) -> Option<&OutageCause> {
        self.sign.as_ref()?.ongoing_cause()
    }

    /// The pod with what only its `events` say added to its cause, or `None` if they add nothing. They can say why a
    /// pull failed, which an older kubelet leaves out of the status, and that a probe is what ends a container.
    pub(super) fn explained_by(&self, events: &[Arc<Warning>]) -> Option<Self> {
        let sign = match self.sign.as_ref()? {
            Sign::Stuck(cause) if cause.is_unexplained_pull() => {
                let pull = events.iter().find(|event| event.is_about_a_pull())?;
                Sign::Stuck(cause.followed_by(&format!(": {}", pull.cause.explanation()?)))
            }
            Sign::Crash(crash) if &*crash.cause.reason != "OOMKilled" => {
                let probe = events.iter().find_map(|event| event.fatal_probe())?;
                Sign::Crash(Crash { cause: crash.cause.followed_by(&format!(", and fails its {probe}")), ..*crash })
            }
            _ => return None,
        };
        Some(Self { sign: Some(sign), ..self.clone() })
    }
}

fn revision_marks(metadata: &MemberMetadata) -> Vec<Box<str>> {
    let labels = REVISION_LABELS.iter().filter_map(|label| metadata.labels.get(*label));
    let replica_set = metadata.owner_references.first().filter(|owner| owner.kind == "ReplicaSet");
    labels.chain(replica_set.map(|owner| &owner.name)).map(|mark| mark.as_str().into()).collect()
}
