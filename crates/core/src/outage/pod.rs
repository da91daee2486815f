//! What one pod's status shows.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Id, OutageCause, id::Metadata};
use crate::condition::Condition;

/// A kubelet forgets a container's crashes once it has run for this long.
const LONG_RUN: Duration = Duration::from_mins(10);
/// How far apart a kubelet's times for one moment can be.
const MOMENT: Duration = Duration::from_secs(5);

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
    #[serde(skip)]
    pub(super) owner: Option<Id>,
    /// The labels or the owner's name that say which pod template it was made from.
    #[serde(skip)]
    pub(super) revisions: Vec<Box<str>>,
    #[serde(skip)]
    pub(super) created: Option<Timestamp>,
    /// By the member's clock; `None` while it is Ready.
    #[serde(skip)]
    pub(super) unready_since: Option<Timestamp>,
    #[serde(skip)]
    pub(super) ready: bool,
    /// Whether it has been Ready since its containers last started, and has stopped being so with no error.
    #[serde(skip)]
    pub(super) has_lapsed: bool,
    /// Whether none of its containers has begun to run, and no scheduling gate is the cause.
    #[serde(skip)]
    pub(super) is_waiting: bool,
    #[serde(skip)]
    pub(super) sign: Option<Sign>,
}

/// What is wrong with a pod.
#[derive(Clone, Debug)]
pub(super) enum Sign {
    /// It cannot pull an image, or cannot be configured.
    Stuck(OutageCause),
    Unschedulable(OutageCause),
    Crash(Crash),
    /// It has ended for good, as a Job's pod does.
    Failed(OutageCause),
}

/// A container that has crashed, and may be up again for now.
#[derive(Clone, Debug)]
pub(super) struct Crash {
    pub(super) cause: OutageCause,
    pub(super) count: i64,
    pub(super) is_down: bool,
    pub(super) up_since: Option<Timestamp>,
}

impl Sign {
    pub(super) fn cause(&self) -> &OutageCause {
        let (Self::Stuck(cause) | Self::Unschedulable(cause) | Self::Crash(Crash { cause, .. }) | Self::Failed(cause)) =
            self;
        cause
    }
}

/// The parts of a pod that are read. A termination's message is not among them, since it can hold secrets.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Stored {
    pub(super) metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Spec {
    restart_policy: String,
    init_containers: Vec<Container>,
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Container {
    name: String,
    image: String,
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    limits: HashMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Status {
    phase: String,
    reason: String,
    start_time: Option<Timestamp>,
    conditions: Vec<Condition>,
    init_container_statuses: Vec<ContainerStatus>,
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ContainerStatus {
    name: String,
    restart_count: i64,
    state: ContainerState,
    last_state: ContainerState,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContainerState {
    waiting: Option<Waiting>,
    running: Option<Run>,
    terminated: Option<Run>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Waiting {
    reason: String,
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Run {
    reason: String,
    exit_code: i64,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
}

impl Pod {
    /// `None` for a pod that is well, or that decides nothing: it is being deleted, was evicted, or has succeeded.
    pub(super) fn of(pod: &Stored) -> Option<Self> {
        let Stored { metadata, status, .. } = pod;
        let was_evicted = status.phase == "Failed"
            && (!status.reason.is_empty() || pod.condition("DisruptionTarget", "True").is_some());
        if metadata.deletion_timestamp.is_some() || was_evicted || status.phase == "Succeeded" {
            return None;
        }
        let ready = pod.condition("Ready", "True").is_some();
        let sign = pod.sign();
        if ready && sign.is_none() {
            return None;
        }
        let owner = metadata.owner_references.first();
        let labels = ["controller-revision-hash", "apps.kruise.io/controller-revision-hash", "pod-template-generation"];
        let replica_set = owner.filter(|owner| owner.kind == "ReplicaSet").map(|owner| &owner.name);
        let revisions = labels.iter().filter_map(|label| metadata.labels.get(*label)).chain(replica_set);
        // The API server set the time of creation, so a node's clock cannot make the pod older than it is.
        let unready_since = pod.unready_since().max(metadata.creation_timestamp);
        let status = match &sign {
            Some(Sign::Crash(Crash { is_down: false, .. })) | None if ready => "Running",
            Some(Sign::Crash(Crash { is_down: false, .. })) | None if status.phase == "Running" => "NotReady",
            Some(Sign::Crash(Crash { is_down: false, .. })) | None => &status.phase,
            Some(sign) => &sign.cause().reason,
        };
        Some(Self {
            name: metadata.name.as_str().into(),
            status: status.into(),
            restarts: pod.containers().map(|container| container.restart_count).fold(0, i64::saturating_add),
            id: metadata.id("Pod"),
            owner: owner.map(|owner| owner.id(&metadata.namespace)),
            revisions: revisions.map(|revision| revision.as_str().into()).collect(),
            created: metadata.creation_timestamp,
            unready_since: unready_since.filter(|_| !ready),
            ready,
            has_lapsed: pod.has_lapsed(sign.as_ref()),
            is_waiting: pod.is_waiting(),
            sign,
        })
    }

    pub(super) fn crash(&self) -> Option<&Crash> {
        if let Some(Sign::Crash(crash)) = &self.sign { Some(crash) } else { None }
    }

    /// What is wrong with it at this moment.
    pub(super) fn cause(&self) -> Option<&OutageCause> {
        self.sign.as_ref().filter(|_| self.crash().is_none_or(|crash| crash.is_down)).map(Sign::cause)
    }
}

impl Stored {
    fn condition(&self, name: &str, status: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|condition| *condition.r#type == *name && *condition.status == *status)
    }

    fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.status.init_container_statuses.iter().chain(&self.status.container_statuses)
    }

    fn spec_of(&self, container: &ContainerStatus) -> Option<&Container> {
        self.spec.init_containers.iter().chain(&self.spec.containers).find(|spec| spec.name == container.name)
    }

    fn unready_since(&self) -> Option<Timestamp> {
        self.condition("Ready", "False")?.last_transition_time
    }

    fn sign(&self) -> Option<Sign> {
        if self.status.phase == "Failed" {
            return self.containers().find_map(|container| {
                let end = container.state.terminated.as_ref().filter(|end| end.exit_code != 0)?;
                Some(Sign::Failed(self.ending(container, Some(end), "Error")))
            });
        }
        if let Some(refusal) = self.condition("PodScheduled", "False").filter(|it| &*it.reason == "Unschedulable") {
            let message = format!("a pod cannot be scheduled: {}", OutageCause::quoting("", &refusal.message).message);
            return Some(Sign::Unschedulable(OutageCause::new("Unschedulable", &message)));
        }
        let stuck = self.containers().find_map(|container| self.stuck(container));
        let crashes = self.containers().filter_map(|container| self.crash(container));
        let crash = crashes.max_by_key(|crash| (crash.is_down, crash.count));
        stuck.map(Sign::Stuck).or(crash.map(Sign::Crash))
    }

    fn stuck(&self, container: &ContainerStatus) -> Option<OutageCause> {
        let Waiting { reason, message } = container.state.waiting.as_ref()?;
        let image = self.spec_of(container).map_or("", |spec| &spec.image);
        OutageCause::of_waiting(&format!("container {}", container.name), image, reason, message)
    }

    fn crash(&self, container: &ContainerStatus) -> Option<Crash> {
        let is_init = self.spec.init_containers.iter().any(|init| init.name == container.name);
        let may_end = is_init || matches!(self.spec.restart_policy.as_str(), "Never" | "OnFailure");
        let state = &container.state;
        if may_end && state.terminated.as_ref().is_some_and(|end| end.exit_code == 0) {
            return None;
        }
        let backs_off = state.waiting.as_ref().is_some_and(|waiting| {
            matches!(waiting.reason.as_str(), "CrashLoopBackOff" | "RunContainerError" | "PostStartHookError")
        });
        let is_down = backs_off || state.terminated.is_some();
        let end = state.terminated.as_ref().or(container.last_state.terminated.as_ref());
        let times = end.and_then(|end| end.started_at.zip(end.finished_at));
        // A container that never started has the year 1970 as its start.
        let ran_long = times.is_some_and(|(start, end)| start.as_second() > 0 && is_later(end, start, LONG_RUN));
        // With no times, as after a node's restart, nothing says that it crashed soon after its start.
        if !is_down && (times.is_none() || ran_long) {
            return None;
        }
        Some(Crash {
            cause: self.ending(container, end, "CrashLoopBackOff"),
            count: if ran_long { 1 } else { container.restart_count.saturating_add(is_down.into()) },
            is_down,
            up_since: state.running.as_ref().and_then(|run| run.started_at),
        })
    }

    /// How a container ended, under this `reason` unless there is a better one.
    fn ending(&self, container: &ContainerStatus, end: Option<&Run>, reason: &str) -> OutageCause {
        let crashes = format!("container {} crashes", container.name);
        let Some(end) = end else { return OutageCause::new(reason, &crashes) };
        match end.reason.as_str() {
            "OOMKilled" => {
                let limit = self.spec_of(container).and_then(|spec| spec.resources.limits.get("memory")?.as_str());
                let limit = limit.map_or("and has no limit".into(), |limit| format!("at its limit of {limit}"));
                OutageCause::new("OOMKilled", &format!("{crashes}: it runs out of memory, {limit}"))
            }
            "StartError" | "ContainerCannotRun" => {
                OutageCause::new(reason, &format!("{crashes}: its command cannot be run"))
            }
            _ => OutageCause::new(reason, &format!("{crashes}: it exits with code {}", end.exit_code)),
        }
    }

    fn is_waiting(&self) -> bool {
        let is_gated = self.condition("PodScheduled", "False").is_some_and(|it| &*it.reason == "SchedulingGated");
        let has_run = |container: &ContainerStatus| container.state.running.is_some() || container.restart_count > 0;
        self.status.phase == "Pending" && !is_gated && !self.containers().any(has_run)
    }

    fn has_lapsed(&self, sign: Option<&Sign>) -> bool {
        let has_error = sign.is_some_and(|sign| !matches!(sign, Sign::Crash(Crash { is_down: false, .. })));
        let restarted = self.containers().filter(|container| container.restart_count > 0);
        let restarts = restarted.filter_map(|container| container.state.running.as_ref()?.started_at);
        let last_start = restarts.chain(self.status.start_time).max();
        let has_been_ready =
            self.unready_since().zip(last_start).is_some_and(|(end, start)| is_later(end, start, MOMENT));
        has_been_ready && !has_error
    }
}

fn is_later(time: Timestamp, than: Timestamp, by: Duration) -> bool {
    Duration::try_from(time.duration_since(than)).is_ok_and(|gap| gap >= by)
}
