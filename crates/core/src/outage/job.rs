//! Jobs. One that retries is on its way, and one whose pod is stuck has failed to start.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Cause, History, Id, Pod, Surroundings,
    case::Case,
    crash,
    id::{Metadata, fingerprint},
    signs::{self, Timed},
    subject::{condition, count, text},
};
use crate::{State, Verdict};

/// What is read of a Job.
#[derive(Clone, Debug)]
pub(super) struct Job {
    pub(super) id: Id,
    /// A digest of its name, to store.
    pub(super) name: String,
    pub(super) created: Option<Timestamp>,
    end: Option<End>,
    suspended: bool,
    active: i64,
    ready: i64,
    /// Whether it has ever had a pod.
    has_started: bool,
}

#[derive(Clone, Debug)]
enum End {
    Complete,
    Failed(Cause),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Stored {
    pub(super) metadata: Metadata,
    spec: Spec,
    status: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    suspend: Option<bool>,
}

impl Job {
    pub(super) fn of(Stored { metadata, spec, status }: &Stored) -> Self {
        let holding = |name| Some(condition(status, name)).filter(|found| found["status"] == "True");
        let failure = holding("Failed").or(holding("FailureTarget"));
        let failure = failure.map(|it| End::Failed(Cause::quoting(text(&it["reason"]), text(&it["message"]))));
        let active = count(&status["active"]);
        Self {
            id: metadata.id("Job"),
            name: fingerprint(&metadata.name),
            created: metadata.creation_timestamp,
            end: failure.or(holding("Complete").map(|_| End::Complete)),
            suspended: spec.suspend == Some(true),
            active,
            ready: status["ready"].as_i64().unwrap_or(active),
            has_started: ["active", "succeeded", "failed"].iter().any(|field| count(&status[field]) > 0),
        }
    }

    pub(super) fn failure(&self) -> Option<&Cause> {
        if let Some(End::Failed(cause)) = &self.end { Some(cause) } else { None }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure().is_some()
    }

    /// Whether it has pods, and all of them are Ready.
    pub(super) fn is_running(&self) -> bool {
        self.active > 0 && self.ready >= self.active
    }

    pub(super) fn serves(&self) -> bool {
        self.end.is_none() && self.ready > 0
    }

    pub(super) fn needs_pods(&self, ruled: &Verdict, history: &History) -> bool {
        match ruled.state {
            State::Progressing => !self.is_running() || history.shows_trouble() || history.hint.is_some(),
            // Nothing changes in a Job that has failed.
            State::Degraded => history.hint.is_none(),
            _ => false,
        }
    }

    pub(super) fn assess(&self, case: &mut Case<'_>) -> Verdict {
        if case.ruled.state >= State::Unknown {
            case.history = case.history.afresh();
            return case.ruled.clone();
        }
        let last_cause = case.history.cause().cloned();
        if let Some(surroundings) = case.surroundings {
            follow(case, &[self], surroundings, Timed::EachPod);
        }
        let verdict = if case.ruled.state == State::Degraded {
            // Its pods may have gone with it.
            let hint = case.history.cause().cloned().or(last_cause);
            case.history = History { hint, ..case.history.afresh() };
            Verdict { reason: case.ruled.reason.clone(), ..case.adding(case.history.cause()) }
        } else if let Some(cause) = failure(case) {
            case.because(State::Degraded, &cause)
        } else if let Some(cause) = case.history.cause() {
            case.because(State::Progressing, cause)
        } else {
            case.admitting(case.ruled.clone())
        };
        Verdict { serving: crash::serves(case, self.serves()), ..verdict }
    }
}

/// Brings the history up to date with the pods of these `jobs`.
pub(super) fn follow(case: &mut Case<'_>, jobs: &[&Job], surroundings: &Surroundings, timed: Timed) {
    let pods = pods_of(jobs, surroundings);
    crash::follow(case, &pods, crash::JOB_CRASHES);
    signs::follow(case, &pods, timed);

    // A Job's status does not say that a quota or a webhook refuses its pods; it only never has any.
    let unstarted = jobs.iter().rfind(|job| job.end.is_none() && !job.suspended && !job.has_started);
    let known = case.history.stalled.take();
    if let Some(job) = unstarted {
        let wait = case.history.stalled.insert(known.unwrap_or(case.clock.start(job.created)));
        case.clock.run(wait, case.waits.for_progress());
    }
    let is_amiss = jobs.iter().any(|job| !job.is_running());
    let ending = pods.iter().rev().find_map(|pod| pod.cause()).cloned();
    let stalled = case.history.hint.clone().filter(|_| unstarted.is_some());
    case.history.hint = ending.or(case.warning(surroundings)).or(stalled).filter(|_| is_amiss);
}

/// Why the Jobs that are followed cannot run, once that has lasted.
pub(super) fn failure(case: &Case<'_>) -> Option<Cause> {
    let history = &case.history;
    let unstarted = history.stalled.filter(|wait| wait.over);
    let unstarted = unstarted.map(|_| history.hint.clone().unwrap_or(Cause::new("NoPodCreated", "no pod is created")));
    history.failure().cloned().or(unstarted)
}

pub(super) fn pods_of<'a>(jobs: &[&Job], surroundings: &'a Surroundings) -> Vec<&'a Pod> {
    let pods = surroundings.pods.iter().map(AsRef::as_ref);
    pods.filter(|pod| jobs.iter().any(|job| pod.owner == Some(job.id))).collect()
}

/// Of `jobs`, newest first, those that are newer than the last that finished.
pub(super) fn unfinished(jobs: &[Job]) -> impl Iterator<Item = &Job> {
    jobs.iter().take_while(|job| job.end.is_none()).filter(|job| !job.suspended)
}

pub(super) fn last_finished(jobs: &[Job]) -> Option<&Job> {
    jobs.iter().find(|job| job.end.is_some())
}
