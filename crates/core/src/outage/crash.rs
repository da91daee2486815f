//! A crash loop. It passes through Running and Ready, so it is followed across those spells.
//!
//! ```text
//! none --a container is down--> one crash --another--> repeated --down, often and long enough--> failed
//!   ^                               |                      |                                       |
//!   '----------------------- calm: no container down, and no restart, for the whole recovery ------'
//! ```
//!
//! After one crash, the copy is as its counts say. From then on it is not Healthy, and if it has stopped serving it must
//! have enough pods for the whole recovery to serve again.

use super::{
    Pod,
    history::{Calm, CrashLoop},
    inquiry::Inquiry,
    pod::Crash,
};

/// How often a workload's container must crash to be failing. Many crash once or twice at their start, while they wait
/// for something else.
pub(super) const CRASHES: i64 = 3;
/// The most minutes from one crash of a loop to the next: a short run, and a kubelet's longest pause.
const SLOWEST_LOOP: i64 = 15;

/// Brings the history up to date with `pods` that have just been read. `limit` is how many crashes are a failure.
pub(super) fn follow(inquiry: &mut Inquiry<'_>, pods: &[&Pod], limit: i64) {
    let down = pods.iter().filter_map(|pod| Some((*pod, pod.crash().filter(|crash| crash.is_down)?)));
    // Of equals, `max_by_key` takes the last, and the oldest pod is to speak.
    let worst = down.rev().max_by_key(|(_, crash)| crash.count);
    let restarts = pods.iter().filter(|pod| pod.crash().is_some()).map(|pod| pod.restarts).fold(0, i64::saturating_add);
    forget_single_crash(inquiry);
    if inquiry.history.crash.is_none() {
        let seen = worst.or_else(|| pods.iter().find_map(|pod| Some((*pod, lately_up(inquiry, pod)?))));
        inquiry.history.crash = seen.map(|(pod, crash)| begin(inquiry, pod, crash, limit));
    }
    let Some(known) = &mut inquiry.history.crash else { return };
    let Some((_, crash)) = worst else { return calm_down(inquiry, Some(restarts)) };
    known.calm = None;
    known.repeated |= crash.count > 1;
    // Once it has failed, pods that end in different ways do not take turns as the cause.
    if !known.wait.over || crash.cause.message.starts_with(&*known.cause.message) {
        known.cause.update(&crash.cause);
    }
    if crash.count >= limit {
        inquiry.clock.run(&mut known.wait, inquiry.waits.for_error());
    }
}

/// Notes that no container is down, and ends the loop once that has lasted. `restarts` is `None` if only the copy's
/// counts say so.
pub(super) fn calm_down(inquiry: &mut Inquiry<'_>, restarts: Option<i64>) {
    let Some(known) = &mut inquiry.history.crash else { return };
    let fresh = Calm { since: inquiry.clock.now, restarts };
    let calm = known.calm.get_or_insert(fresh);
    if calm.restarts.is_some() && restarts > calm.restarts {
        *calm = fresh;
        known.repeated = true;
    }
    calm.restarts = calm.restarts.or(restarts);
    // Only the pods can show a crash that was too brief for the counts, so they have the last word if they can be read.
    let is_certain =
        restarts.is_some() || inquiry.history.unread.is_some() || !known.repeated || inquiry.ruled.by_user_rule;
    if inquiry.clock.has_passed(calm.since, inquiry.waits.for_recovery()) && is_certain {
        inquiry.history.crash = None;
    }
}

/// Whether a copy serves that has `enough` pods available at this moment. In a crash loop that must first last.
pub(super) fn serves(inquiry: &mut Inquiry<'_>, enough: bool) -> bool {
    let Some(known) = inquiry.history.crash.as_mut().filter(|known| known.repeated) else { return enough };
    if !enough {
        known.dipped = true;
        known.enough_since = None;
    } else if known.dipped {
        let since = *known.enough_since.get_or_insert(inquiry.clock.now);
        known.dipped = !inquiry.clock.has_passed(since, inquiry.waits.for_recovery());
    }
    !known.dipped
}

/// A pod's crash, if it keeps crashing and, by the member's times, has not been up for long enough to be believed.
/// Only a command that looks once finds any; the controller has seen the crashes themselves.
pub(super) fn lately_up<'a>(inquiry: &Inquiry<'_>, pod: &'a Pod) -> Option<&'a Crash> {
    let crash = pod.crash().filter(|crash| !crash.is_down && crash.count >= CRASHES)?;
    let believed_at = inquiry.clock.believed(crash.up_since)?.checked_add(inquiry.waits.for_recovery()).ok()?;
    (inquiry.clock.now < believed_at).then_some(crash)
}

fn begin(inquiry: &mut Inquiry<'_>, pod: &Pod, crash: &Crash, limit: i64) -> CrashLoop {
    // A pod does not say when it first crashed, and its restarts are those of its whole life. If they are as many as a
    // loop would have given it, that began with the pod.
    let age = inquiry.clock.believed(pod.created).map(|created| inquiry.clock.now.duration_since(created));
    let was_born_crashing = crash.count > limit && age.is_some_and(|age| age.as_mins() / SLOWEST_LOOP <= crash.count);
    let reported = if was_born_crashing { pod.created } else { pod.unready_since };
    let mut wait = inquiry.clock.start(reported);
    if crash.count >= limit {
        inquiry.clock.run(&mut wait, inquiry.waits.for_error());
    }
    let cause = crash.cause.clone();
    CrashLoop { wait, cause, repeated: crash.count > 1, calm: None, dipped: false, enough_since: None }
}

/// A crash that stayed the only one for long enough starts no wait for a later one.
fn forget_single_crash(inquiry: &mut Inquiry<'_>) {
    let calm = inquiry.history.crash.as_ref().filter(|known| !known.repeated).and_then(|known| known.calm);
    if calm.is_some_and(|calm| inquiry.clock.has_passed(calm.since, inquiry.waits.for_recovery())) {
        inquiry.history.crash = None;
    }
}
