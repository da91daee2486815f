//! Timing the pods that cannot start.

use super::{
    OutageCause, Pod,
    history::Trouble,
    inquiry::{Clock, Inquiry},
    pod::Sign,
};
use crate::text::fingerprint;

/// Whose wait it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Timed {
    /// Each pod's. In a long rollout, every pod may need a second try.
    EachPod,
    /// That of all pods together, since a `CronJob` may replace its Job before one pod's wait is over.
    AnyPod,
}

/// Brings the history up to date with `pods` that have just been read.
pub(super) fn follow(inquiry: &mut Inquiry<'_>, pods: &[&Pod], timed: Timed) {
    let mut stuck = Vec::new();
    let mut unschedulable = Vec::new();
    for pod in pods {
        match &pod.sign {
            Some(Sign::Stuck(cause)) => stuck.push((*pod, cause)),
            Some(Sign::Unschedulable(cause)) => unschedulable.push((*pod, cause)),
            _ => {}
        }
    }
    let Inquiry { history, clock, waits, .. } = inquiry;
    history.stuck = next(history.stuck.take(), &stuck, timed, clock);
    history.unschedulable = next(history.unschedulable.take(), &unschedulable, timed, clock);
    if let Some(Trouble { wait, cause, .. }) = &mut history.stuck {
        clock.run(wait, if cause.is_passing() { waits.for_start() } else { waits.for_error() });
    }
    if let Some(Trouble { wait, .. }) = &mut history.unschedulable {
        clock.run(wait, waits.for_start());
    }
}

/// The next state of one sort of trouble, given the pods that have it now, oldest first.
fn next(known: Option<Trouble>, pods: &[(&Pod, &OutageCause)], timed: Timed, clock: &Clock) -> Option<Trouble> {
    let same = known.as_ref().and_then(|known| pods.iter().find(|(pod, _)| fingerprint(&pod.name) == known.pod));
    let (pod, cause) = same.or(pods.first())?;
    let going_on = known.filter(|known| same.is_some() || known.wait.over || timed == Timed::AnyPod);
    let mut trouble = going_on.unwrap_or_else(|| Trouble {
        wait: clock.start(pod.unready_since),
        cause: OutageCause::clone(cause),
        pod: fingerprint(&pod.name),
    });
    trouble.cause.update(cause);
    Some(trouble)
}
