//! Assessing a `CronJob`. It fares as its last finished or stuck Job does, unless a later run has no Job. A new run is
//! no recovery: that takes a success, or a stuck Job that gets going.

use serde_json::Value;

use super::{inquiry::Inquiry, job, missed_run::Runs, start_failure::WaitScope};
use crate::{
    State, Verdict,
    outage::{History, OutageCause, Surroundings, field, history::FailedRun, job::Job, schedule::NextRun},
};

const LAST_RUN_FAILED: &str = "LastRunFailed";

/// What is read of a `CronJob`.
#[derive(Debug)]
pub(in crate::outage) struct CronJob {
    is_active: bool,
    runs: Runs,
    /// Whether a run that is still active is deleted when the next begins.
    replaces_runs: bool,
    /// Whether its Jobs are deleted the moment that they finish, so that its controller can miss a success.
    deletes_jobs_at_once: bool,
}

impl CronJob {
    pub(in crate::outage) fn of(object: &Value) -> Self {
        let spec = &object["spec"];
        let status = &object["status"];
        Self {
            is_active: status["active"].as_array().is_some_and(|active| !active.is_empty()),
            runs: Runs {
                last_start: field::time(&status["lastScheduleTime"]),
                last_success: field::time(&status["lastSuccessfulTime"]),
                next: NextRun::of(object),
            },
            replaces_runs: spec["concurrencyPolicy"] == "Replace",
            deletes_jobs_at_once: spec["jobTemplate"]["spec"]["ttlSecondsAfterFinished"] == 0,
        }
    }

    /// Whether its Jobs could change its verdict.
    pub(in crate::outage) fn needs_jobs(&self, ruled: &Verdict, history: &History) -> bool {
        ruled.state != State::Suspended && (self.is_active || self.is_in_doubt(history))
    }

    /// Whether there is more to look into than a run that has just begun.
    pub(in crate::outage) fn is_in_doubt(&self, history: &History) -> bool {
        self.ended_without_success()
            || history.failed_run.is_some()
            || history.missed_run.is_some()
            || history.is_waiting()
    }

    /// Whether its status shows a last run that has ended, and no success since that run began.
    fn ended_without_success(&self) -> bool {
        !self.is_active && self.runs.last_success < self.runs.last_start
    }

    /// The worse of two verdicts: that on the runs which had a Job, and that on a run which has none.
    pub(in crate::outage) fn assess(&self, inquiry: &mut Inquiry<'_>) -> Verdict {
        if inquiry.ruled.state == State::Suspended {
            inquiry.history.clear();
            return inquiry.ruled.clone();
        }
        // A missed run is set aside, since it outlasts whatever clears the history of the Jobs.
        let missed_run = inquiry.history.missed_run.take();
        let success_before = inquiry.history.last_success.take();
        if self.runs.last_success > success_before {
            inquiry.history.clear();
        }
        self.follow_runs(inquiry);
        let of_jobs = self.conclude(inquiry);
        // The last success is stored only beside something that a later one would end.
        if !inquiry.history.is_blank() {
            inquiry.history.last_success = self.runs.last_success;
        }

        match self.runs.assess_missed(missed_run, inquiry) {
            Some(of_missed_run) if of_missed_run.state <= of_jobs.state => of_missed_run,
            _ => of_jobs,
        }
    }

    /// Brings the history up to date with the runs since the last success.
    fn follow_runs(&self, inquiry: &mut Inquiry<'_>) {
        if !self.is_active {
            inquiry.history = History { failed_run: inquiry.history.failed_run.take(), ..inquiry.history.blank() };
        }
        self.note_replaced_run(&mut inquiry.history);
        if let Some(surroundings) = inquiry.surroundings {
            self.follow_jobs(inquiry, surroundings);
        }
        if self.ended_without_success() && inquiry.history.failed_run.is_none() && !self.deletes_jobs_at_once {
            let cause = OutageCause::new(LAST_RUN_FAILED, "its last Job did not succeed");
            note_failed_run(&mut inquiry.history, None, cause);
        }
    }

    /// The verdict on the runs that had a Job. If nothing is wrong, the history forgets a read that failed.
    fn conclude(&self, inquiry: &mut Inquiry<'_>) -> Verdict {
        if let Some(run) = &inquiry.history.failed_run {
            return inquiry.verdict(State::Degraded, &run.cause);
        }
        if self.ended_without_success() && self.deletes_jobs_at_once {
            let message = "its Jobs are deleted as they finish, so nothing says how the last one ended";
            return inquiry.verdict(State::Unknown, &OutageCause::new("NoSignal", message));
        }
        if let Some(cause) = inquiry.history.cause() {
            return inquiry.verdict(State::Progressing, cause);
        }
        if self.is_active && inquiry.history.unread.is_some() {
            return inquiry.verdict(State::Healthy, &OutageCause::new("Scheduled", "its active Job cannot be read"));
        }
        inquiry.history.unread = None;
        inquiry.ruled.clone()
    }

    /// Counts a run that the next one has replaced as failed. Its Job leaves nothing behind, and the next may hang or
    /// retry for just as long.
    fn note_replaced_run(&self, history: &mut History) {
        let was_replaced = history.run_started.is_some() && history.run_started < self.runs.last_start;
        history.run_started = if self.replaces_runs && self.is_active { self.runs.last_start } else { None };
        if was_replaced && !self.deletes_jobs_at_once {
            let why = history.cause().map(|cause| format!(": {}", cause.message)).unwrap_or_default();
            let message = format!("its last Job was replaced before it succeeded{why}");
            note_failed_run(history, None, OutageCause::new(LAST_RUN_FAILED, &message));
        }
    }

    fn follow_jobs(&self, inquiry: &mut Inquiry<'_>, surroundings: &Surroundings) {
        let unfinished: Vec<_> = surroundings.unfinished_jobs().collect();
        job::follow(inquiry, &unfinished, surroundings, WaitScope::AllPods);
        let history = &mut inquiry.history;

        if let Some(cause) = job::why_stuck(history) {
            let oldest_stuck = unfinished.iter().copied().rfind(|job| !job.is_running());
            let cause = OutageCause::new(&cause.reason, &format!("its Job is stuck: {}", cause.message));
            note_failed_run(history, oldest_stuck, cause);
            return;
        }
        if history.failed_run.as_ref().is_some_and(|run| has_recovered(run, surroundings)) {
            history.failed_run = None;
        }
        if let Some(failed) = surroundings.last_finished_job().filter(|job| job.has_failed()) {
            // A Job that succeeded after this one may have been deleted since.
            let is_last_word = self.ended_without_success() || failed.created > self.runs.last_success;
            if is_last_word {
                note_failed_run(history, Some(failed), why_it_failed(failed, surroundings));
            }
        }
    }
}

/// Whether the Job of a `run` that was stuck has got going, or has been followed to its success.
fn has_recovered(run: &FailedRun, surroundings: &Surroundings) -> bool {
    let running = surroundings.unfinished_jobs().filter(|job| job.is_running());
    let succeeded = surroundings.last_finished_job().filter(|job| !job.has_failed());
    running.chain(succeeded).any(|job| job.name_digest == run.job)
}

/// Notes the run that makes the `CronJob` Degraded, with its `job` if that is seen.
fn note_failed_run(history: &mut History, job: Option<&Job>, cause: OutageCause) {
    let job = job.map(|job| job.name_digest.clone()).unwrap_or_default();
    // A Job's pods may be gone before the Job is, so the cause that was first found for its end stays.
    let is_known = history.failed_run.as_ref().is_some_and(|known| known.job == job);
    if is_known && &*cause.reason == LAST_RUN_FAILED {
        return;
    }
    history.failed_run = Some(FailedRun { cause, job });
}

fn why_it_failed(job: &Job, surroundings: &Surroundings) -> OutageCause {
    let cause = surroundings.newest_pod_cause(&[job]).or(job.failure());
    let why = cause.map_or("", |cause| &cause.message);
    OutageCause::new(LAST_RUN_FAILED, &format!("its last Job failed: {why}"))
}
