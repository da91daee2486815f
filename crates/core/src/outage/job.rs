//! Jobs. One that retries is on its way, and one whose pod is stuck has failed to start.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{
    History, Id, OutageCause, Pod, Surroundings, crash,
    id::Metadata,
    inquiry::Inquiry,
    signs::{self, Timed},
    subject::{count, time},
};
use crate::{State, Verdict, condition::Conditions, text::fingerprint};

const DEFAULT_RETRIES: i64 = 6;

/// What is read of a Job.
#[derive(Clone, Debug)]
pub(super) struct Job {
    pub(super) id: Id,
    /// A digest of its name, to store.
    pub(super) name: String,
    pub(super) created: Option<Timestamp>,
    /// When it began, or was last resumed.
    started: Option<Timestamp>,
    end: Option<End>,
    suspended: bool,
    active: i64,
    ready: i64,
    /// How many of its pods have ended.
    ended: i64,
    backoff_limit: i64,
}

#[derive(Clone, Debug)]
enum End {
    Complete,
    Failed(OutageCause),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Stored {
    pub(super) metadata: Metadata,
    spec: Spec,
    status: Value,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Spec {
    suspend: Option<bool>,
    parallelism: Option<i64>,
    backoff_limit: Option<i64>,
}

impl Job {
    pub(super) fn of(Stored { metadata, spec, status }: &Stored) -> Self {
        let conditions = Conditions::of(status);
        let holding = |name| conditions.find(name).filter(|found| found.is_true());
        let failure = holding("Failed").or(holding("FailureTarget"));
        let failure = failure.map(|failure| End::Failed(OutageCause::quoting(failure.reason(), failure.message())));
        let active = count(&status["active"]);
        Self {
            id: metadata.id("Job"),
            name: fingerprint(&metadata.name),
            created: metadata.creation_timestamp,
            started: time(&status["startTime"]).or(metadata.creation_timestamp),
            end: failure.or(holding("Complete").map(|_| End::Complete)),
            suspended: spec.suspend == Some(true) || spec.parallelism == Some(0),
            active,
            ready: status["ready"].as_i64().unwrap_or(active),
            ended: count(&status["succeeded"]).saturating_add(count(&status["failed"])),
            backoff_limit: spec.backoff_limit.unwrap_or(DEFAULT_RETRIES),
        }
    }

    pub(super) fn failure(&self) -> Option<&OutageCause> {
        if let Some(End::Failed(cause)) = &self.end { Some(cause) } else { None }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure().is_some()
    }

    /// Whether it has pods, and all of them are Ready.
    pub(super) fn is_running(&self) -> bool {
        self.active > 0 && self.ready >= self.active
    }

    /// Whether it is meant to run, and has no pod that has begun to.
    fn is_idle(&self, surroundings: &Surroundings) -> bool {
        let pods = pods_of(&[self], surroundings);
        let waiting = pods.iter().filter(|pod| pod.is_waiting).count();
        self.end.is_none() && !self.suspended && usize::try_from(self.active).is_ok_and(|active| active <= waiting)
    }

    pub(super) fn serves(&self) -> bool {
        self.end.is_none() && self.ready > 0
    }

    pub(super) fn needs_pods(&self, ruled: &Verdict, history: &History) -> bool {
        match ruled.state {
            State::Progressing => !self.is_running() || history.is_waiting() || history.hint.is_some(),
            // Nothing changes in a Job that has failed.
            State::Degraded => history.hint.is_none(),
            _ => false,
        }
    }

    pub(super) fn assess(&self, inquiry: &mut Inquiry<'_>) -> Verdict {
        if inquiry.ruled.state >= State::Unknown {
            inquiry.history = inquiry.history.afresh();
            return inquiry.ruled.clone();
        }
        let last_cause = inquiry.history.cause().cloned();
        if let Some(surroundings) = inquiry.surroundings {
            follow(inquiry, &[self], surroundings, Timed::EachPod);
        }
        let verdict = if inquiry.ruled.state == State::Degraded {
            // Its pods may have gone with it.
            let hint = inquiry.history.cause().cloned().or(last_cause);
            inquiry.history = History { hint, ..inquiry.history.afresh() };
            Verdict { reason: inquiry.ruled.reason.clone(), ..inquiry.adding(inquiry.history.cause()) }
        } else if let Some(cause) = failure(inquiry) {
            inquiry.because(State::Degraded, &cause)
        } else if let Some(cause) = inquiry.history.cause() {
            inquiry.because(State::Progressing, cause)
        } else {
            inquiry.admitting(inquiry.ruled.clone())
        };
        Verdict { serving: crash::serves(inquiry, self.serves()), ..verdict }
    }
}

/// Brings the history up to date with the pods of these `jobs`.
pub(super) fn follow(inquiry: &mut Inquiry<'_>, jobs: &[&Job], surroundings: &Surroundings, timed: Timed) {
    let pods = pods_of(jobs, surroundings);
    // A Job may use up its retries. Those of a sidecar are not always counted against them.
    let retries = jobs.iter().map(|job| job.backoff_limit).fold(DEFAULT_RETRIES, i64::max);
    crash::follow(inquiry, &pods, retries.saturating_add(1));
    signs::follow(inquiry, &pods, timed);

    let idle = jobs.iter().copied().rfind(|job| job.is_idle(surroundings));
    let ending = pods.iter().rev().find_map(|pod| pod.cause()).cloned();
    let warning = inquiry.warning(surroundings);
    let known = inquiry.history.hint.take();
    if idle.is_some() {
        inquiry.history.hint = warning.or(ending).or(known);
    } else if jobs.iter().any(|job| !job.is_running()) {
        inquiry.history.hint = ending.or(warning);
    }
    time_idleness(inquiry, idle, surroundings);
}

/// A Job's status does not say that a quota refuses its pods, or that their volume cannot be mounted. It is only `idle`.
fn time_idleness(inquiry: &mut Inquiry<'_>, idle: Option<&Job>, surroundings: &Surroundings) {
    let known = inquiry.history.stalled.take();
    let ended_before = inquiry.history.ended_pods.take();
    let Some(job) = idle else { return };
    let has_retried = ended_before.is_some_and(|before| job.ended > before);

    let pods = pods_of(&[job], surroundings);
    let newest_pod = pods.iter().filter(|pod| pod.is_waiting).filter_map(|pod| pod.created).max();
    let reported = if job.ended == 0 { newest_pod.max(job.started) } else { newest_pod };
    let mut wait = known.filter(|_| !has_retried).unwrap_or(inquiry.clock.start(reported));
    // A pod that nothing warns of may be pulling a large image.
    let may_be_pulling = job.active > 0 && inquiry.history.hint.is_none();
    if !may_be_pulling || inquiry.waits.progress_deadline.is_some() {
        inquiry.clock.run(&mut wait, inquiry.waits.for_progress());
    }
    inquiry.history.stalled = Some(wait);
    inquiry.history.ended_pods = Some(job.ended);
}

/// Why the Jobs that are followed cannot run, once that has lasted.
pub(super) fn failure(inquiry: &Inquiry<'_>) -> Option<OutageCause> {
    let history = &inquiry.history;
    let idle = history.stalled.filter(|wait| wait.over);
    let idle = idle.map(|_| history.hint.clone().unwrap_or(OutageCause::new("NoPodStarted", "no pod starts")));
    history.failure().cloned().or(idle)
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
