//! Timing the pods that cannot start, because they are stuck or cannot be scheduled.

use super::inquiry::Inquiry;
use crate::{
    outage::{OutageCause, Pod, clock::Clock, history::TimedSign, sign::Sign},
    text::fingerprint,
};

/// What happens to a wait when the pod that it times is gone or well, and another pod has the same sign.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WaitScope {
    /// The wait starts anew. In a long rollout, every pod may need a second try.
    EachPod,
    /// The wait goes on, since a `CronJob` may replace its Job before one pod's wait is over.
    AllPods,
}

/// A pod that cannot start.
struct BlockedPod<'a> {
    pod: &'a Pod,
    cause: &'a OutageCause,
}

/// Brings the history up to date with `pods` that have just been read, oldest first.
pub(super) fn follow(inquiry: &mut Inquiry<'_>, pods: &[&Pod], scope: WaitScope) {
    let mut stuck = Vec::new();
    let mut unschedulable = Vec::new();
    for pod in pods {
        match &pod.sign {
            Some(Sign::Stuck(cause)) => stuck.push(BlockedPod { pod, cause }),
            Some(Sign::Unschedulable(cause)) => unschedulable.push(BlockedPod { pod, cause }),
            Some(Sign::Crash(_) | Sign::Failed(_)) | None => {}
        }
    }
    let Inquiry { history, clock, waits, .. } = inquiry;

    history.stuck = updated(history.stuck.take(), &stuck, scope, clock);
    if let Some(sign) = &mut history.stuck {
        let length = if sign.cause.is_transient() { waits.for_start() } else { waits.for_error() };
        clock.end_after(&mut sign.wait, length);
    }

    history.unschedulable = updated(history.unschedulable.take(), &unschedulable, scope, clock);
    if let Some(sign) = &mut history.unschedulable {
        clock.end_after(&mut sign.wait, waits.for_start());
    }
}

/// What to store of one sort of sign, given what is `known` of it and the `pods` that have it now, oldest first.
fn updated(known: Option<TimedSign>, pods: &[BlockedPod<'_>], scope: WaitScope, clock: &Clock) -> Option<TimedSign> {
    let oldest = pods.first()?;
    if let Some(mut known) = known {
        let timed_pod = pods.iter().find(|blocked| fingerprint(&blocked.pod.name) == known.pod);
        // Once the copy has failed, a new pod with the same sign is no recovery.
        let goes_on = timed_pod.is_some() || known.wait.over || scope == WaitScope::AllPods;
        if goes_on {
            known.cause.update(timed_pod.unwrap_or(oldest).cause);
            return Some(known);
        }
    }
    Some(TimedSign {
        wait: clock.start(oldest.pod.unready_since),
        cause: oldest.cause.clone(),
        pod: fingerprint(&oldest.pod.name),
    })
}
