//! What is read of a Job.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{Id, OutageCause, field, metadata::MemberMetadata};
use crate::{condition::Conditions, text::fingerprint};

/// Kubernetes' default for `spec.backoffLimit`.
pub(super) const DEFAULT_BACKOFF_LIMIT: i64 = 6;

#[derive(Clone, Debug)]
pub(super) struct Job {
    pub(super) id: Id,
    /// A digest of its name, which a history can store.
    pub(super) name_digest: String,
    pub(super) created: Option<Timestamp>,
    /// When it began, or was last resumed.
    pub(super) started: Option<Timestamp>,
    end: Option<JobEnd>,
    pub(super) is_suspended: bool,
    pub(super) active_pods: i64,
    ready_pods: i64,
    pub(super) ended_pods: i64,
    pub(super) backoff_limit: i64,
}

#[derive(Clone, Debug)]
enum JobEnd {
    Complete,
    Failed(OutageCause),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct JobJson {
    pub(super) metadata: MemberMetadata,
    spec: JobSpec,
    status: Value,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct JobSpec {
    suspend: Option<bool>,
    parallelism: Option<i64>,
    backoff_limit: Option<i64>,
}

impl Job {
    pub(super) fn of(json: &JobJson) -> Self {
        let JobJson { metadata, spec, status } = json;
        let active_pods = field::count(&status["active"]);
        Self {
            id: metadata.id("Job"),
            name_digest: fingerprint(&metadata.name),
            created: metadata.creation_timestamp,
            started: field::time(&status["startTime"]).or(metadata.creation_timestamp),
            end: JobEnd::of(status),
            is_suspended: spec.suspend == Some(true) || spec.parallelism == Some(0),
            active_pods,
            ready_pods: status["ready"].as_i64().unwrap_or(active_pods),
            ended_pods: field::count(&status["succeeded"]).saturating_add(field::count(&status["failed"])),
            backoff_limit: spec.backoff_limit.unwrap_or(DEFAULT_BACKOFF_LIMIT),
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.end.is_some()
    }

    pub(super) fn failure(&self) -> Option<&OutageCause> {
        match &self.end {
            Some(JobEnd::Failed(cause)) => Some(cause),
            Some(JobEnd::Complete) | None => None,
        }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure().is_some()
    }

    /// Whether the Job has pods, and all of them are Ready.
    pub(super) fn is_running(&self) -> bool {
        self.active_pods > 0 && self.ready_pods >= self.active_pods
    }

    pub(super) fn serves(&self) -> bool {
        !self.is_finished() && self.ready_pods > 0
    }
}

impl JobEnd {
    fn of(status: &Value) -> Option<Self> {
        let if_true = |r#type| Conditions::of(status).find(r#type).filter(|condition| condition.is_true());
        if let Some(failure) = if_true("Failed").or(if_true("FailureTarget")) {
            return Some(Self::Failed(OutageCause::quoting(failure.reason(), failure.message())));
        }
        if_true("Complete").map(|_| Self::Complete)
    }
}
