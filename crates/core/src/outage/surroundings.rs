//! The pods, Jobs and Events of one copy.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::{Id, OutageCause, Pod, Warning, job::Job};

/// What one copy owns that is not well, and the Warning Events about the copy and about what it owns.
#[derive(Debug, Default, Serialize)]
pub struct Surroundings {
    /// The pods that are not Ready or have restarted, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pods: Vec<Arc<Pod>>,
    /// The Warning Events, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Arc<Warning>>,
    /// The time in the member, if the times that it reports are to be believed. See [`Self::at`].
    #[serde(skip)]
    pub(super) member_time: Option<Timestamp>,
    /// The Jobs, newest first.
    #[serde(skip)]
    pub(super) jobs: Vec<Job>,
    #[serde(skip)]
    pub(super) replica_sets: Vec<ReplicaSet>,
}

/// One revision of a Deployment.
#[derive(Debug)]
pub(super) struct ReplicaSet {
    pub(super) id: Id,
    pub(super) revision: Box<str>,
}

impl Surroundings {
    /// The surroundings as of `member_time`, by the member's clock. With that time, a wait that is not on record starts
    /// when the member says that its sign began. That is for a command that looks once; the controller goes by its own
    /// clock alone.
    #[must_use]
    pub fn at(self, member_time: Option<Timestamp>) -> Self {
        Self { member_time, ..self }
    }

    /// The pods of these Jobs, oldest first.
    pub(super) fn pods_of(&self, jobs: &[&Job]) -> Vec<&Pod> {
        let pods = self.pods.iter().map(AsRef::as_ref);
        pods.filter(|pod| jobs.iter().any(|job| pod.owner == Some(job.id))).collect()
    }

    /// What is wrong with the newest of these Jobs' pods that has something wrong.
    pub(super) fn newest_pod_cause(&self, jobs: &[&Job]) -> Option<&OutageCause> {
        self.pods_of(jobs).into_iter().rev().find_map(Pod::cause)
    }

    /// The Jobs that are newer than the last one that finished, and are not suspended. The newest is first.
    pub(super) fn unfinished_jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().take_while(|job| !job.is_finished()).filter(|job| !job.is_suspended)
    }

    pub(super) fn last_finished_job(&self) -> Option<&Job> {
        self.jobs.iter().find(|job| job.is_finished())
    }
}
