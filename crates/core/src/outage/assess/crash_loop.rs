//! Timing a crash loop. A loop passes through Running and Ready, so it is followed across those spells.
//!
//! ```text
//! none --a container is down--> one crash --another--> repeated --down, often and long enough--> failed
//!   ^                               |                      |                                       |
//!   '----------------------- calm: no container down, and no restart, for the whole recovery ------'
//! ```
//!
//! After one crash, the copy is as its counts say. After the second it is not Healthy, and if it has stopped serving,
//! it must have enough pods for the whole recovery to serve again.

use super::inquiry::Inquiry;
use crate::outage::{
    Pod,
    history::{Calm, CrashLoop},
    sign::Crash,
};

/// How often a workload's container must crash to be failing. Many crash once or twice at their start, while they wait
/// for something else.
pub(super) const WORKLOAD_LIMIT: i64 = 3;
/// The most minutes from one crash of a loop to the next: a short run, and a kubelet's longest pause.
const MOST_MINUTES_PER_CRASH: i64 = 15;

#[derive(Clone, Copy)]
struct CrashedPod<'a> {
    pod: &'a Pod,
    crash: &'a Crash,
}

/// Brings the history up to date with `pods` that have just been read, oldest first. `limit` is how many crashes are a
/// failure.
pub(super) fn follow(inquiry: &mut Inquiry<'_>, pods: &[&Pod], limit: i64) {
    forget_single_crash(inquiry);
    let crashed: Vec<_> = pods.iter().filter_map(|pod| Some(CrashedPod { pod, crash: pod.crash()? })).collect();
    // Of equals, `max_by_key` takes the last. The order is reversed so that this is the oldest pod.
    let worst_down = crashed.iter().rev().filter(|each| each.crash.is_down).max_by_key(|each| each.crash.count);

    if inquiry.history.crash.is_none() {
        let first_seen = worst_down.or_else(|| crashed.iter().find(|each| is_barely_up(inquiry, each.pod)));
        let Some(first_seen) = first_seen else { return };
        inquiry.history.crash = Some(begin(inquiry, *first_seen, limit));
    }
    if let Some(worst) = worst_down {
        note_down(inquiry, worst.crash, limit);
    } else {
        let restarts = crashed.iter().map(|each| each.pod.restarts).fold(0, i64::saturating_add);
        note_calm(inquiry, Some(restarts));
    }
}

/// Forgets a crash that has stayed the only one for long enough, so that a later crash gets a wait of its own.
fn forget_single_crash(inquiry: &mut Inquiry<'_>) {
    if let Some(known) = &inquiry.history.crash
        && !known.repeated
        && let Some(calm) = known.calm
        && inquiry.clock.has_passed(calm.since, inquiry.waits.for_recovery())
    {
        inquiry.history.crash = None;
    }
}

/// The loop of a pod whose crash is the first that is seen.
fn begin(inquiry: &mut Inquiry<'_>, first_seen: CrashedPod<'_>, limit: i64) -> CrashLoop {
    let CrashedPod { pod, crash } = first_seen;
    // A pod does not say when it first crashed, and its restarts are those of its whole life. If they are as many as a
    // loop would have given it in that time, the loop began with the pod.
    let age = inquiry.clock.believed(pod.created).map(|created| inquiry.clock.now.duration_since(created));
    let has_always_crashed =
        crash.count > limit && age.is_some_and(|age| age.as_mins() / MOST_MINUTES_PER_CRASH <= crash.count);
    let mut wait = inquiry.clock.start(if has_always_crashed { pod.created } else { pod.unready_since });
    if crash.count >= limit {
        inquiry.clock.end_after(&mut wait, inquiry.waits.for_error());
    }
    let cause = crash.cause.clone();
    CrashLoop { wait, cause, repeated: crash.count > 1, calm: None, dipped: false, enough_since: None }
}

/// Notes that a container is down after this `crash`, and ends the wait once it has crashed often and long enough.
fn note_down(inquiry: &mut Inquiry<'_>, crash: &Crash, limit: i64) {
    let Some(known) = &mut inquiry.history.crash else { return };
    known.calm = None;
    if crash.count > 1 {
        known.repeated = true;
    }
    // Once the copy has failed, its cause can only gain detail. Pods that end in different ways do not take turns.
    if !known.wait.over || crash.cause.includes(&known.cause) {
        known.cause.update(&crash.cause);
    }
    if crash.count >= limit {
        inquiry.clock.end_after(&mut known.wait, inquiry.waits.for_error());
    }
}

/// Notes that no container is down, and ends the loop once that has lasted. `restarts` is the sum over the pods that
/// have crashed, or `None` if the pods were not read and only the copy's counts say that all is well.
pub(super) fn note_calm(inquiry: &mut Inquiry<'_>, restarts: Option<i64>) {
    let Some(known) = &mut inquiry.history.crash else { return };
    let from_now = Calm { since: inquiry.clock.now, restarts };
    let calm = known.calm.get_or_insert(from_now);
    let has_crashed_unseen = calm.restarts.is_some() && restarts > calm.restarts;
    if has_crashed_unseen {
        *calm = from_now;
        known.repeated = true;
    }
    if calm.restarts.is_none() {
        calm.restarts = restarts;
    }

    let has_lasted = inquiry.clock.has_passed(calm.since, inquiry.waits.for_recovery());
    // Only the pods can show a crash that was too brief for the counts, so they have the last word if they are read.
    let pods_will_be_read = known.repeated && !inquiry.ruled.by_user_rule && inquiry.history.unread.is_none();
    let awaits_pods = restarts.is_none() && pods_will_be_read;
    if has_lasted && !awaits_pods {
        inquiry.history.crash = None;
    }
}

/// Whether the copy serves, given whether it has enough pods at this moment. In a crash loop that must first last.
pub(super) fn serves(inquiry: &mut Inquiry<'_>, has_enough_pods: bool) -> bool {
    let Some(known) = inquiry.history.crash.as_mut().filter(|known| known.repeated) else { return has_enough_pods };
    if !has_enough_pods {
        known.dipped = true;
        known.enough_since = None;
    } else if known.dipped {
        let since = *known.enough_since.get_or_insert(inquiry.clock.now);
        known.dipped = !inquiry.clock.has_passed(since, inquiry.waits.for_recovery());
    }
    !known.dipped
}

/// Whether a pod keeps crashing and, by the member's times, has not been up for long enough to be believed. That is
/// only ever so for a command that looks once; the controller has seen the crashes themselves.
pub(super) fn is_barely_up(inquiry: &Inquiry<'_>, pod: &Pod) -> bool {
    let Some(crash) = pod.crash().filter(|crash| !crash.is_down && crash.count >= WORKLOAD_LIMIT) else { return false };
    let Some(up_since) = inquiry.clock.believed(crash.up_since) else { return false };
    up_since.checked_add(inquiry.waits.for_recovery()).is_ok_and(|recovered_at| inquiry.clock.now < recovered_at)
}
