//! A `CronJob` is as its last finished or stuck Job is, unless a later run has no Job. A new run is no recovery.

use serde_json::Value;

use super::{
    History, OutageCause, Surroundings,
    history::FailedRun,
    inquiry::Inquiry,
    job::{self, Job},
    missed_run::Runs,
    schedule::NextRun,
    signs::Timed,
    subject::time,
};
use crate::{Kind, State, Verdict};

const FAILED: &str = "LastRunFailed";

/// Whether it is the kind whose verdict needs to know from `managedFields` when its spec was last edited.
pub fn is_cron_job(kind: &Kind) -> bool {
    (kind.group(), kind.name()) == ("batch", "CronJob")
}

/// What is read of a `CronJob`.
#[derive(Debug)]
pub(super) struct CronJob {
    is_active: bool,
    runs: Runs,
    /// Whether a run that is still active is deleted when the next begins.
    replaces: bool,
    /// Whether its Jobs are deleted the moment that they finish, which its controller can miss.
    forgets_jobs: bool,
}

impl CronJob {
    pub(super) fn of(object: &Value) -> Self {
        let status = &object["status"];
        Self {
            is_active: status["active"].as_array().is_some_and(|active| !active.is_empty()),
            runs: Runs {
                last_start: time(&status["lastScheduleTime"]),
                last_success: time(&status["lastSuccessfulTime"]),
                next: NextRun::of(object),
            },
            replaces: object["spec"]["concurrencyPolicy"] == "Replace",
            forgets_jobs: object["spec"]["jobTemplate"]["spec"]["ttlSecondsAfterFinished"] == 0,
        }
    }

    /// Whether its status shows a run that has ended with no success.
    fn lacks_success(&self) -> bool {
        !self.is_active && self.runs.last_success < self.runs.last_start
    }

    pub(super) fn needs_jobs(&self, ruled: &Verdict, history: &History) -> bool {
        ruled.state != State::Suspended && (self.is_active || self.is_in_doubt(history))
    }

    /// Whether there is more to look into than a run that has just begun.
    pub(super) fn is_in_doubt(&self, history: &History) -> bool {
        self.lacks_success() || history.failed_run.is_some() || history.missed_run.is_some() || history.is_waiting()
    }

    pub(super) fn assess(&self, inquiry: &mut Inquiry<'_>) -> Verdict {
        if inquiry.ruled.state == State::Suspended {
            inquiry.history = inquiry.history.afresh();
            return inquiry.ruled.clone();
        }
        let missed_run = inquiry.history.missed_run.take();
        // The last success is stored only beside something that a later one would end.
        let success_before = inquiry.history.last_success.take();
        if self.runs.last_success > success_before {
            inquiry.history = inquiry.history.afresh();
        }
        let verdict = self.since_last_success(inquiry);
        if inquiry.history != inquiry.history.afresh() {
            inquiry.history.last_success = self.runs.last_success;
        }
        let of_missed_run = self.runs.assess_missed(missed_run, inquiry);
        of_missed_run.filter(|missed| missed.state <= verdict.state).unwrap_or(verdict)
    }

    fn since_last_success(&self, inquiry: &mut Inquiry<'_>) -> Verdict {
        if !self.is_active {
            inquiry.history = History { failed_run: inquiry.history.failed_run.take(), ..inquiry.history.afresh() };
        }
        self.notice_replacement(inquiry);
        if let Some(surroundings) = inquiry.surroundings {
            self.follow_jobs(inquiry, surroundings);
        }
        if self.lacks_success() && inquiry.history.failed_run.is_none() {
            if self.forgets_jobs {
                let message = "its Jobs are deleted as they finish, so nothing says how the last one ended";
                return inquiry.because(State::Unknown, &OutageCause::new("NoSignal", message));
            }
            fail(inquiry, String::new(), OutageCause::new(FAILED, "its last Job did not succeed"));
        }
        if let Some(run) = &inquiry.history.failed_run {
            return inquiry.because(State::Degraded, &run.cause);
        }
        if let Some(cause) = inquiry.history.cause() {
            return inquiry.because(State::Progressing, cause);
        }
        if self.is_active && inquiry.history.unread.is_some() {
            return inquiry.because(State::Healthy, &OutageCause::new("Scheduled", "its active Job cannot be read"));
        }
        inquiry.history.unread = None;
        inquiry.ruled.clone()
    }

    /// A Job that is replaced leaves nothing behind, and the next may hang or retry just as long.
    fn notice_replacement(&self, inquiry: &mut Inquiry<'_>) {
        let earlier_run = inquiry.history.run_started;
        inquiry.history.run_started = self.runs.last_start.filter(|_| self.replaces && self.is_active);
        if earlier_run.is_some() && earlier_run < self.runs.last_start && !self.forgets_jobs {
            let why = inquiry.history.cause().map(|cause| format!(": {}", cause.message)).unwrap_or_default();
            let cause = OutageCause::new(FAILED, &format!("its last Job was replaced before it succeeded{why}"));
            fail(inquiry, String::new(), cause);
        }
    }

    fn follow_jobs(&self, inquiry: &mut Inquiry<'_>, surroundings: &Surroundings) {
        let unfinished: Vec<_> = job::unfinished(&surroundings.jobs).collect();
        job::follow(inquiry, &unfinished, surroundings, Timed::AnyPod);
        if let Some(cause) = job::failure(inquiry) {
            let stuck = unfinished.iter().rfind(|job| !job.is_running());
            let cause = OutageCause::new(&cause.reason, &format!("its Job is stuck: {}", cause.message));
            return fail(inquiry, stuck.map(|job| job.name.clone()).unwrap_or_default(), cause);
        }
        // The Job that was stuck has got going, or has been followed to its success.
        let finished = job::last_finished(&surroundings.jobs);
        let is_well = |name: &str| {
            let running = unfinished.iter().copied().filter(|job| job.is_running());
            running.chain(finished.filter(|job| !job.has_failed())).any(|job| job.name == name)
        };
        inquiry.history.failed_run.take_if(|run| is_well(&run.job));
        // A Job that succeeded later may have been deleted since.
        let failed =
            finished.filter(|job| job.has_failed() && (self.lacks_success() || job.created > self.runs.last_success));
        if let Some(job) = failed {
            fail(inquiry, job.name.clone(), why_it_failed(job, surroundings));
        }
    }
}

fn fail(inquiry: &mut Inquiry<'_>, job: String, mut cause: OutageCause) {
    // A Job's pods may be gone before the Job is.
    if let Some(known) = inquiry.history.failed_run.take().filter(|known| known.job == job)
        && &*cause.reason == FAILED
    {
        cause = known.cause;
    }
    inquiry.history.failed_run = Some(FailedRun { cause, job });
}

fn why_it_failed(job: &Job, surroundings: &Surroundings) -> OutageCause {
    let pods = job::pods_of(&[job], surroundings);
    let cause = pods.iter().rev().find_map(|pod| pod.cause()).or(job.failure());
    OutageCause::new(FAILED, &format!("its last Job failed: {}", cause.map_or("", |cause| &cause.message)))
}
