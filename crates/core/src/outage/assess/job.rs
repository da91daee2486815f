//! Assessing a Job. One that retries is on its way, and one whose pod is stuck has failed to start.

use super::{
    crash_loop,
    inquiry::Inquiry,
    start_failure::{self, WaitScope},
};
use crate::{
    State, Verdict,
    outage::{
        History, OutageCause, Surroundings,
        job::{DEFAULT_BACKOFF_LIMIT, Job},
    },
};

/// Whether the Job's pods could change its verdict.
pub(in crate::outage) fn needs_pods(job: &Job, ruled: &Verdict, history: &History) -> bool {
    match ruled.state {
        State::Progressing => !job.is_running() || history.is_waiting() || history.hint.is_some(),
        // Nothing changes in a Job that has failed, so its pods are read only until they have given the cause.
        State::Degraded => history.hint.is_none(),
        _ => false,
    }
}

pub(in crate::outage) fn assess(job: &Job, inquiry: &mut Inquiry<'_>) -> Verdict {
    let ruled = inquiry.ruled;
    if ruled.state.is_sound() || ruled.state == State::Unknown {
        inquiry.history.clear();
        return ruled.clone();
    }
    let earlier_cause = inquiry.history.cause().cloned();
    if let Some(surroundings) = inquiry.surroundings {
        follow(inquiry, &[job], surroundings, WaitScope::EachPod);
    }

    let verdict = if ruled.state == State::Degraded {
        // A failed Job keeps its cause and nothing else. Its pods may have been deleted when it failed.
        let hint = inquiry.history.cause().cloned().or(earlier_cause);
        inquiry.history = History { hint, ..inquiry.history.blank() };
        Verdict { reason: ruled.reason.clone(), ..inquiry.ruled_with_cause(inquiry.history.hint.as_ref()) }
    } else if let Some(cause) = why_stuck(&inquiry.history) {
        inquiry.verdict(State::Degraded, &cause)
    } else if let Some(cause) = inquiry.history.cause() {
        inquiry.verdict(State::Progressing, cause)
    } else {
        inquiry.noting_unread_pods(ruled.clone())
    };
    Verdict { serving: crash_loop::serves(inquiry, job.serves()), ..verdict }
}

/// Brings the history up to date with the pods of these `jobs`, of which the newest is first.
pub(super) fn follow(inquiry: &mut Inquiry<'_>, jobs: &[&Job], surroundings: &Surroundings, scope: WaitScope) {
    let pods = surroundings.pods_of(jobs);
    // Crashes count only beyond the Job's retries. They must count then, because Kubernetes does not always hold a
    // sidecar's crashes against `backoffLimit`.
    let retries = jobs.iter().map(|job| job.backoff_limit).fold(DEFAULT_BACKOFF_LIMIT, i64::max);
    crash_loop::follow(inquiry, &pods, retries.saturating_add(1));
    start_failure::follow(inquiry, &pods, scope);

    let oldest_idle = jobs.iter().copied().rfind(|job| is_idle(job, surroundings));
    let of_pod = surroundings.newest_pod_cause(jobs).cloned();
    let of_event = inquiry.recent_warning(surroundings);
    inquiry.history.hint = if oldest_idle.is_some() {
        of_event.or(of_pod).or(inquiry.history.hint.take())
    } else if jobs.iter().all(|job| job.is_running()) {
        None
    } else {
        of_pod.or(of_event)
    };

    if let Some(job) = oldest_idle {
        time_idleness(inquiry, job, surroundings);
    } else {
        inquiry.history.stalled = None;
        inquiry.history.ended_pods = None;
    }
}

/// Whether a Job is meant to run, and has no pod that has begun to. Its status shows no more than that when a quota
/// refuses its pods, or when their volume cannot be mounted.
fn is_idle(job: &Job, surroundings: &Surroundings) -> bool {
    let waiting_pods = surroundings.pods_of(&[job]).iter().filter(|pod| pod.is_waiting).count();
    let are_all_waiting = usize::try_from(job.active_pods).is_ok_and(|active_pods| active_pods <= waiting_pods);
    !job.is_finished() && !job.is_suspended && are_all_waiting
}

/// Times how long an idle Job has been so. Each retry starts the wait anew.
fn time_idleness(inquiry: &mut Inquiry<'_>, job: &Job, surroundings: &Surroundings) {
    let has_retried = inquiry.history.ended_pods.is_some_and(|before| job.ended_pods > before);
    let mut wait = match inquiry.history.stalled {
        Some(known) if !has_retried => known,
        _ => {
            let pods = surroundings.pods_of(&[job]);
            let newest_pod = pods.iter().filter(|pod| pod.is_waiting).filter_map(|pod| pod.created).max();
            inquiry.clock.start(if job.ended_pods == 0 { newest_pod.max(job.started) } else { newest_pod })
        }
    };
    // A pod that nothing warns of may be pulling a large image, so only a policy's own deadline limits that.
    let may_be_pulling = job.active_pods > 0 && inquiry.history.hint.is_none();
    if !may_be_pulling || inquiry.waits.progress_deadline.is_some() {
        inquiry.clock.end_after(&mut wait, inquiry.waits.for_progress());
    }
    inquiry.history.stalled = Some(wait);
    inquiry.history.ended_pods = Some(job.ended_pods);
}

/// Why the Jobs that are followed cannot run, once that has lasted.
pub(super) fn why_stuck(history: &History) -> Option<OutageCause> {
    if let Some(cause) = history.failure() {
        return Some(cause.clone());
    }
    if !history.has_stalled() {
        return None;
    }
    Some(history.hint.clone().unwrap_or_else(|| OutageCause::new("NoPodStarted", "no pod starts")))
}
