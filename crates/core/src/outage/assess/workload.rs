//! Assessing a workload. It fails when a sign in its current pods lasts, when it has lost all its pods, or when it
//! makes no progress.

use std::time::Duration;

use jiff::Timestamp;

use super::{
    crash_loop,
    inquiry::Inquiry,
    start_failure::{self, WaitScope},
};
use crate::{
    State, Verdict,
    outage::{
        History, OutageCause, Pod, Surroundings, cause::DEADLINE_EXCEEDED, history::TimedSign, waits::in_words,
        workload::Workload,
    },
};

/// Whether the workload's pods could change its verdict.
pub(in crate::outage) fn needs_pods(workload: &Workload, ruled: &Verdict, history: &History) -> bool {
    let keeps_crashing = history.repeated_crash().is_some() && !ruled.by_user_rule;
    workload.is_observed && (!looks_sound(workload, ruled) || keeps_crashing)
}

pub(in crate::outage) fn assess(workload: &Workload, inquiry: &mut Inquiry<'_>) -> Verdict {
    // Until the workload's controller has seen the spec, nothing says which pods are current.
    let surroundings = if workload.is_observed { inquiry.surroundings } else { None };
    let pods = surroundings.map(|found| workload.current_pods(found, inquiry.ruled));
    let pods = pods.as_deref();
    if let Some(pods) = pods {
        crash_loop::follow(inquiry, pods, crash_loop::WORKLOAD_LIMIT);
        start_failure::follow(inquiry, pods, WaitScope::EachPod);
    }

    let verdict = if looks_sound(workload, inquiry.ruled) {
        if pods.is_none() {
            crash_loop::note_calm(inquiry, None);
        }
        forget_all_but_crashes(workload, &mut inquiry.history);
        conclude_sound(workload, inquiry)
    } else {
        if let Some(surroundings) = surroundings {
            note_hint(inquiry, surroundings);
        }
        time_creation_failure(workload, inquiry);
        time_lack_of_pods(workload, inquiry, pods);
        time_lack_of_progress(workload, inquiry, pods);
        conclude_unsound(workload, inquiry)
    };

    if let Some(most) = &mut inquiry.history.healthy_pods {
        let counts = workload.counts;
        *most = counts.available.min(counts.wanted).max(*most);
    }
    let serves = serves(workload, inquiry, pods.unwrap_or_default());
    Verdict { serving: serves || verdict.state == State::Healthy, ..verdict }
}

/// Whether the workload is sound by its own status. A paused rollout is no reason for pods to be missing.
fn looks_sound(workload: &Workload, ruled: &Verdict) -> bool {
    match ruled.state {
        State::Healthy => true,
        State::Suspended => ruled.by_user_rule || workload.counts.available >= workload.counts.wanted,
        _ => false,
    }
}

fn serves(workload: &Workload, inquiry: &mut Inquiry<'_>, pods: &[&Pod]) -> bool {
    let barely_up = pods.iter().filter(|pod| pod.is_ready && crash_loop::is_barely_up(inquiry, pod)).count();
    let available = workload.counts.available.saturating_sub(barely_up.try_into().unwrap_or(i64::MAX));
    let has_enough_pods = workload.has_enough(available, inquiry.history.healthy_pods);
    crash_loop::serves(inquiry, has_enough_pods)
}

/// Ends every wait of a workload that looks sound, except a crash loop's: that can go on behind good counts.
fn forget_all_but_crashes(workload: &Workload, history: &mut History) {
    let mut kept = History { was_healthy: history.was_healthy, healthy_pods: history.healthy_pods, ..history.blank() };
    if history.crash.is_some() {
        kept.unread = history.unread;
    }
    if workload.counts.wanted > 0 {
        kept.crash = history.crash.take();
    }
    *history = kept;
}

/// The verdict on a workload that looks sound. If it is Healthy, the history notes that.
fn conclude_sound(workload: &Workload, inquiry: &mut Inquiry<'_>) -> Verdict {
    if let Some(crash) = inquiry.history.repeated_crash()
        && !inquiry.ruled.by_user_rule
    {
        return inquiry.verdict(crash.wait.state(), &crash.cause);
    }
    if inquiry.ruled.state == State::Healthy {
        inquiry.history.was_healthy = true;
        inquiry.history.healthy_pods = Some(workload.counts.wanted);
    }
    inquiry.ruled.clone()
}

/// The verdict on a workload that does not look sound, once its waits are up to date.
fn conclude_unsound(workload: &Workload, inquiry: &Inquiry<'_>) -> Verdict {
    let Inquiry { ruled, history, .. } = inquiry;
    let symptom = lasting_symptom(workload, inquiry);
    // The rule takes these two conditions for a failure at once. Here the first may be left over from an earlier spec,
    // and the second gets a wait.
    let rule_may_be_early = workload.timed_out.is_some() || workload.creation_failure.is_some();
    let state = if symptom.is_some() || history.failure().is_some() {
        State::Degraded
    } else if ruled.state == State::Degraded && rule_may_be_early {
        State::Progressing
    } else {
        ruled.state
    };

    if let Some(cause) = history.cause() {
        let stays_paused = state == State::Suspended;
        return if stays_paused { inquiry.ruled_with_cause(Some(cause)) } else { inquiry.verdict(state, cause) };
    }
    if let Some(symptom) = symptom {
        return inquiry.noting_unread_pods(inquiry.verdict(state, &symptom));
    }
    if state == ruled.state {
        return inquiry.noting_unread_pods(Verdict::clone(ruled));
    }
    inquiry.verdict(state, &OutageCause::new("Updating", "a new rollout has begun"))
}

/// A failure that shows in the workload's own status, and does not say what causes it.
fn lasting_symptom(workload: &Workload, inquiry: &Inquiry<'_>) -> Option<OutageCause> {
    let history = &inquiry.history;
    if history.has_lost_all_pods() {
        Some(OutageCause::new("NoPodAvailable", "no pod is available"))
    } else if history.has_stalled() {
        let deadline = in_words(progress_deadline(workload, inquiry));
        Some(OutageCause::new(DEADLINE_EXCEEDED, &format!("it has made no progress for {deadline}")))
    } else if history.has_timed_out() {
        Some(OutageCause::new(DEADLINE_EXCEEDED, &workload.progress_message))
    } else {
        None
    }
}

/// Notes a cause for when no pod of the current revision has one. Once the workload has failed, the last hint stays
/// until there is another.
fn note_hint(inquiry: &mut Inquiry<'_>, surroundings: &Surroundings) {
    let history = &inquiry.history;
    let has_failed = history.has_timed_out() || history.has_lost_all_pods() || history.has_stalled();
    let mut hint = inquiry.recent_warning(surroundings);
    if hint.is_none() && has_failed && !history.has_timed_cause() {
        hint = cause_in_earlier_revision(surroundings);
    }
    if hint.is_some() || !has_failed {
        inquiry.history.hint = hint;
    }
}

/// An old pod can hold a rollout up, since a `StatefulSet` does not replace a broken pod with a corrected one by
/// itself.
fn cause_in_earlier_revision(surroundings: &Surroundings) -> Option<OutageCause> {
    let cause = surroundings.pods.iter().find_map(|pod| pod.cause())?;
    Some(OutageCause::new(&cause.reason, &format!("in a pod of an earlier revision, {}", cause.message)))
}

/// Times how long the workload has said that it cannot create pods.
fn time_creation_failure(workload: &Workload, inquiry: &mut Inquiry<'_>) {
    if !workload.is_observed {
        return;
    }
    let known = inquiry.history.uncreated.take();
    let Some(failure) = &workload.creation_failure else { return };
    let mut wait = match known {
        Some(known) => known.wait,
        None => inquiry.clock.start_for_condition(failure.since),
    };
    inquiry.clock.end_after(&mut wait, inquiry.waits.for_error());
    inquiry.history.uncreated = Some(TimedSign { wait, cause: failure.cause.clone(), pod: String::new() });
}

/// Times how long a workload that has served with this spec has had no pod available.
fn time_lack_of_pods(workload: &Workload, inquiry: &mut Inquiry<'_>, pods: Option<&[&Pod]>) {
    let history = &mut inquiry.history;
    let has_served = match history.healthy_pods {
        Some(healthy_pods) => history.was_healthy && healthy_pods > 0,
        None => workload.is_rolled_out && workload.is_observed,
    };
    if !has_served || workload.counts.available > 0 || workload.counts.wanted == 0 {
        history.no_pod = None;
        return;
    }
    let wait = history.no_pod.get_or_insert_with(|| inquiry.clock.start(last_unready_at(pods)));
    // A pod that is on its way gets the longer wait, and one with an error has a wait of its own. That leaves the
    // shorter wait for pods that have merely stopped being Ready.
    inquiry.clock.end_after(wait, inquiry.waits.for_start());
    let have_all_lapsed = pods.is_some_and(|pods| !pods.is_empty() && pods.iter().all(|pod| pod.has_lapsed));
    if have_all_lapsed {
        inquiry.clock.end_after(wait, inquiry.waits.for_error());
    }
}

/// Times how long the workload's counts have not improved.
fn time_lack_of_progress(workload: &Workload, inquiry: &mut Inquiry<'_>, pods: Option<&[&Pod]>) {
    let deadline = progress_deadline(workload, inquiry);
    let history = &mut inquiry.history;
    if workload.is_observed {
        history.timed_out.clone_from(&workload.timed_out);
    }

    let has_stalled = history.has_stalled();
    let has_progressed = match history.counts {
        Some(before) if has_stalled => workload.counts.have_recovered_from(before),
        Some(before) => workload.counts.have_moved_on_from(before),
        None => false,
    };
    // A stalled workload keeps the counts at which it stalled, since its recovery is measured from those.
    if has_progressed || !has_stalled {
        history.counts = Some(workload.counts);
    }
    if has_progressed {
        history.stalled = None;
    }

    let ruled = inquiry.ruled;
    let owes_no_progress = matches!(ruled.state, State::Suspended | State::Unknown) || ruled.reason == "Terminating";
    if owes_no_progress {
        history.stalled = None;
        return;
    }
    // During a rollout, a Deployment dates its own deadline better than its pods can.
    let dates_itself = !workload.progress_message.is_empty() && !workload.is_rolled_out;
    let reported = if dates_itself { None } else { last_unready_at(pods) };
    let wait = history.stalled.get_or_insert_with(|| inquiry.clock.start(reported));
    inquiry.clock.end_after(wait, deadline);
}

fn progress_deadline(workload: &Workload, inquiry: &Inquiry<'_>) -> Duration {
    workload.deadline.unwrap_or(inquiry.waits.for_progress())
}

/// When one of these pods last stopped being Ready, or was created.
fn last_unready_at(pods: Option<&[&Pod]>) -> Option<Timestamp> {
    pods?.iter().filter_map(|pod| pod.unready_since).max()
}
