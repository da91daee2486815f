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
    case::Case,
    history::{Calm, CrashLoop},
    pod::Crash,
};

/// How often a workload's container must crash to be failing. Many crash once or twice at their start, while they wait
/// for something else.
pub(super) const CRASHES: i64 = 3;
/// The most minutes from one crash of a loop to the next: a short run, and a kubelet's longest pause.
const SLOWEST_LOOP: i64 = 15;

/// Brings the history up to date with `pods` that have just been read. `limit` is how many crashes are a failure.
pub(super) fn follow(case: &mut Case<'_>, pods: &[&Pod], limit: i64) {
    let down = pods.iter().filter_map(|pod| Some((*pod, pod.crash().filter(|crash| crash.is_down)?)));
    // Of equals, `max_by_key` takes the last, and the oldest pod is to speak.
    let worst = down.rev().max_by_key(|(_, crash)| crash.count);
    let restarts = pods.iter().filter(|pod| pod.crash().is_some()).map(|pod| pod.restarts).fold(0, i64::saturating_add);
    forget_single_crash(case);
    if case.history.crash.is_none() {
        let seen = worst.or_else(|| pods.iter().find_map(|pod| Some((*pod, lately_up(case, pod)?))));
        case.history.crash = seen.map(|(pod, crash)| begin(case, pod, crash, limit));
    }
    let Some(known) = &mut case.history.crash else { return };
    let Some((_, crash)) = worst else { return calm_down(case, Some(restarts)) };
    known.calm = None;
    known.repeated |= crash.count > 1;
    // Once it has failed, pods that end in different ways do not take turns as the cause.
    if !known.wait.over || crash.cause.message.starts_with(&*known.cause.message) {
        known.cause.update(&crash.cause);
    }
    if crash.count >= limit {
        case.clock.run(&mut known.wait, case.waits.for_error());
    }
}

/// Notes that no container is down, and ends the loop once that has lasted. `restarts` is `None` if only the copy's
/// counts say so.
pub(super) fn calm_down(case: &mut Case<'_>, restarts: Option<i64>) {
    let Some(known) = &mut case.history.crash else { return };
    let fresh = Calm { since: case.clock.now, restarts };
    let calm = known.calm.get_or_insert(fresh);
    if calm.restarts.is_some() && restarts > calm.restarts {
        *calm = fresh;
        known.repeated = true;
    }
    calm.restarts = calm.restarts.or(restarts);
    // Only the pods can show a crash that was too brief for the counts, so they have the last word if they can be read.
    let is_certain = restarts.is_some() || case.history.unread.is_some() || !known.repeated || case.ruled.by_user_rule;
    if case.clock.has_passed(calm.since, case.waits.for_recovery()) && is_certain {
        case.history.crash = None;
    }
}

/// Whether a copy serves that has `enough` pods available at this moment. In a crash loop that must first last.
pub(super) fn serves(case: &mut Case<'_>, enough: bool) -> bool {
    let Some(known) = case.history.crash.as_mut().filter(|known| known.repeated) else { return enough };
    if !enough {
        known.dipped = true;
        known.enough_since = None;
    } else if known.dipped {
        let since = *known.enough_since.get_or_insert(case.clock.now);
        known.dipped = !case.clock.has_passed(since, case.waits.for_recovery());
    }
    !known.dipped
}

/// A pod's crash, if it keeps crashing and, by the member's times, has not been up for long enough to be believed.
/// Only a command that looks once finds any; the controller has seen the crashes themselves.
pub(super) fn lately_up<'a>(case: &Case<'_>, pod: &'a Pod) -> Option<&'a Crash> {
    let crash = pod.crash().filter(|crash| !crash.is_down && crash.count >= CRASHES)?;
    let believed_at = case.clock.believed(crash.up_since)?.checked_add(case.waits.for_recovery()).ok()?;
    (case.clock.now < believed_at).then_some(crash)
}

fn begin(case: &mut Case<'_>, pod: &Pod, crash: &Crash, limit: i64) -> CrashLoop {
    // A pod does not say when it first crashed, and its restarts are those of its whole life. If they are as many as a
    // loop would have given it, that began with the pod.
    let age = case.clock.believed(pod.created).map(|created| case.clock.now.duration_since(created));
    let was_born_crashing = crash.count > limit && age.is_some_and(|age| age.as_mins() / SLOWEST_LOOP <= crash.count);
    let reported = if was_born_crashing { pod.created } else { pod.unready_since };
    let mut wait = case.clock.start(reported);
    if crash.count >= limit {
        case.clock.run(&mut wait, case.waits.for_error());
    }
    let cause = crash.cause.clone();
    CrashLoop { wait, cause, repeated: crash.count > 1, calm: None, dipped: false, enough_since: None }
}

/// A crash that stayed the only one for long enough starts no wait for a later one.
fn forget_single_crash(case: &mut Case<'_>) {
    let calm = case.history.crash.as_ref().filter(|known| !known.repeated).and_then(|known| known.calm);
    if calm.is_some_and(|calm| case.clock.has_passed(calm.since, case.waits.for_recovery())) {
        case.history.crash = None;
    }
}
