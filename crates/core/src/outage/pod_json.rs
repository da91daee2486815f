//! A pod as the API server sends it, and the signs of failure in its status.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{
    OutageCause,
    metadata::MemberMetadata,
    sign::{Crash, Sign},
};
use crate::condition::Condition;

/// A kubelet forgets a container's crashes once it has run for this long.
const LONG_RUN: Duration = Duration::from_mins(10);
/// How far apart a kubelet's times for one moment can be.
const MOMENT: Duration = Duration::from_secs(5);
/// The reasons for which a container waits after a crash.
const BACK_OFF_REASONS: [&str; 3] = ["CrashLoopBackOff", "RunContainerError", "PostStartHookError"];

/// The parts of a pod that are read. A termination's message is not among them, since it can hold secrets.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PodJson {
    pub(super) metadata: MemberMetadata,
    spec: PodSpec,
    status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct PodSpec {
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
struct PodStatus {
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
    running: Option<ContainerRun>,
    terminated: Option<ContainerRun>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Waiting {
    reason: String,
    message: String,
}

/// One run of a container, which may still be going on.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ContainerRun {
    reason: String,
    exit_code: i64,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
}

impl PodJson {
    pub(super) fn phase(&self) -> &str {
        &self.status.phase
    }

    /// Whether the pod says nothing about its owner: it is being deleted, was evicted, or has succeeded.
    pub(super) fn is_irrelevant(&self) -> bool {
        let is_disrupted = !self.status.reason.is_empty() || self.condition("DisruptionTarget", "True").is_some();
        let was_evicted = self.phase() == "Failed" && is_disrupted;
        self.metadata.deletion_timestamp.is_some() || was_evicted || self.phase() == "Succeeded"
    }

    pub(super) fn is_ready(&self) -> bool {
        self.condition("Ready", "True").is_some()
    }

    pub(super) fn unready_since(&self) -> Option<Timestamp> {
        self.condition("Ready", "False")?.last_transition_time
    }

    pub(super) fn restarts(&self) -> i64 {
        self.containers().map(|container| container.restart_count).fold(0, i64::saturating_add)
    }

    /// Whether no container has begun to run, and no scheduling gate is the cause.
    pub(super) fn is_waiting(&self) -> bool {
        let is_gated = self.unscheduled_for("SchedulingGated").is_some();
        let has_run = |container: &ContainerStatus| container.state.running.is_some() || container.restart_count > 0;
        self.phase() == "Pending" && !is_gated && !self.containers().any(has_run)
    }

    /// Whether a pod that is not Ready was Ready at some time after its containers last started. It was if its `Ready` condition
    /// turned False after that start.
    pub(super) fn was_ready_since_last_start(&self) -> bool {
        let restarted = self.containers().filter(|container| container.restart_count > 0);
        let restart_times = restarted.filter_map(|container| container.state.running.as_ref()?.started_at);
        let Some(last_start) = restart_times.chain(self.status.start_time).max() else { return false };
        self.unready_since().is_some_and(|unready_since| spans(last_start, unready_since, MOMENT))
    }

    /// What is wrong with the pod. Of several things, this is the one that keeps the pod furthest from running.
    pub(super) fn sign(&self) -> Option<Sign> {
        if self.phase() == "Failed" {
            return self.containers().find_map(|container| self.failure(container)).map(Sign::Failed);
        }
        if let Some(refusal) = self.unscheduled_for("Unschedulable") {
            let why = OutageCause::quoting("", &refusal.message).message;
            let cause = OutageCause::new("Unschedulable", &format!("a pod cannot be scheduled: {why}"));
            return Some(Sign::Unschedulable(cause));
        }
        if let Some(cause) = self.containers().find_map(|container| self.why_stuck(container)) {
            return Some(Sign::Stuck(cause));
        }
        let crashes = self.containers().filter_map(|container| self.crash(container));
        crashes.max_by_key(|crash| (crash.is_down, crash.count)).map(Sign::Crash)
    }

    /// The condition of this type, if it has this status.
    fn condition(&self, r#type: &str, status: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|condition| *condition.r#type == *r#type && *condition.status == *status)
    }

    /// The `PodScheduled` condition, if it is False for this reason.
    fn unscheduled_for(&self, reason: &str) -> Option<&Condition> {
        self.condition("PodScheduled", "False").filter(|condition| *condition.reason == *reason)
    }

    fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.status.init_container_statuses.iter().chain(&self.status.container_statuses)
    }

    fn spec_of(&self, container: &ContainerStatus) -> Option<&Container> {
        self.spec.init_containers.iter().chain(&self.spec.containers).find(|spec| spec.name == container.name)
    }

    /// Why a container has ended with an error, if it has.
    fn failure(&self, container: &ContainerStatus) -> Option<OutageCause> {
        let run = container.state.terminated.as_ref().filter(|run| run.exit_code != 0)?;
        Some(self.why_it_ended(container, Some(run), "Error"))
    }

    fn why_stuck(&self, container: &ContainerStatus) -> Option<OutageCause> {
        let waiting = container.state.waiting.as_ref()?;
        let image = self.spec_of(container).map_or("", |spec| &spec.image);
        OutageCause::of_waiting(&format!("container {}", container.name), image, &waiting.reason, &waiting.message)
    }

    /// A container's crash, if it is down, or if its last run was short.
    fn crash(&self, container: &ContainerStatus) -> Option<Crash> {
        if self.has_completed(container) {
            return None;
        }
        let state = &container.state;
        let backs_off = state.waiting.as_ref().is_some_and(|waiting| BACK_OFF_REASONS.contains(&&*waiting.reason));
        let is_down = backs_off || state.terminated.is_some();
        let last_run = state.terminated.as_ref().or(container.last_state.terminated.as_ref());
        // With no times, as after a node's restart, nothing says that the container crashed soon after its start.
        let ran_long = last_run.and_then(ContainerRun::was_long);
        if !is_down && ran_long != Some(false) {
            return None;
        }
        // A crash is counted as a restart only once the container is up again.
        let crashes = container.restart_count.saturating_add(is_down.into());
        Some(Crash {
            cause: self.why_it_ended(container, last_run, "CrashLoopBackOff"),
            count: if ran_long == Some(true) { 1 } else { crashes },
            is_down,
            up_since: state.running.as_ref().and_then(|run| run.started_at),
        })
    }

    /// Whether a container that is meant to end has done so with success.
    fn has_completed(&self, container: &ContainerStatus) -> bool {
        let is_init = self.spec.init_containers.iter().any(|init| init.name == container.name);
        let may_end = is_init || matches!(self.spec.restart_policy.as_str(), "Never" | "OnFailure");
        may_end && container.state.terminated.as_ref().is_some_and(|run| run.exit_code == 0)
    }

    /// How a container's `run` ended. The cause has this `reason`, unless the container ran out of memory.
    fn why_it_ended(&self, container: &ContainerStatus, run: Option<&ContainerRun>, reason: &str) -> OutageCause {
        let crashes = format!("container {} crashes", container.name);
        let Some(run) = run else { return OutageCause::new(reason, &crashes) };
        match run.reason.as_str() {
            "OOMKilled" => {
                let limit = match self.memory_limit(container) {
                    Some(limit) => format!("at its limit of {limit}"),
                    None => "and has no limit".to_owned(),
                };
                OutageCause::new("OOMKilled", &format!("{crashes}: it runs out of memory, {limit}"))
            }
            "StartError" | "ContainerCannotRun" => {
                OutageCause::new(reason, &format!("{crashes}: its command cannot be run"))
            }
            _ => OutageCause::new(reason, &format!("{crashes}: it exits with code {}", run.exit_code)),
        }
    }

    fn memory_limit(&self, container: &ContainerStatus) -> Option<&str> {
        self.spec_of(container)?.resources.limits.get("memory")?.as_str()
    }
}

impl ContainerRun {
    /// Whether the run was long enough for a kubelet to forget earlier crashes. `None` if the run lacks its times.
    fn was_long(&self) -> Option<bool> {
        let start = self.started_at?;
        let end = self.finished_at?;
        // A container that never started has the year 1970 as its start.
        Some(start.as_second() > 0 && spans(start, end, LONG_RUN))
    }
}

/// Whether at least `length` lies between `start` and `end`.
fn spans(start: Timestamp, end: Timestamp, length: Duration) -> bool {
    Duration::try_from(end.duration_since(start)).is_ok_and(|gap| gap >= length)
}
