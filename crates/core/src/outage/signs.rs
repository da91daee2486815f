//! Timing the pods that cannot start.

use std::time::Duration;

use super::{
    Cause, Pod,
    case::{Case, Clock},
    history::Trouble,
    id::fingerprint,
    pod::Sign,
};

/// Whose wait it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Timed {
    /// Each pod's. In a long rollout, every pod may need a second try.
    EachPod,
    /// That of all pods together, since a `CronJob` may replace its Job before one pod's wait is over.
    AnyPod,
}

/// Brings the history up to date with `pods` that have just been read.
pub(super) fn follow(case: &mut Case<'_>, pods: &[&Pod], timed: Timed) {
    let mut stuck = Vec::new();
    let mut unschedulable = Vec::new();
    for pod in pods {
        match &pod.sign {
            Some(Sign::Stuck(cause)) => stuck.push((*pod, cause)),
            Some(Sign::Unschedulable(cause)) => unschedulable.push((*pod, cause)),
            _ => {}
        }
    }
    let Case { history, clock, waits, .. } = case;
    history.stuck = time(history.stuck.take(), &stuck, timed, waits.for_error(), clock);
    history.unschedulable = time(history.unschedulable.take(), &unschedulable, timed, waits.for_start(), clock);
}

/// The next state of one sort of trouble, given the pods that have it now, oldest first.
fn time(
    known: Option<Trouble>,
    pods: &[(&Pod, &Cause)],
    timed: Timed,
    length: Duration,
    clock: &mut Clock,
) -> Option<Trouble> {
    let same = known.as_ref().and_then(|known| pods.iter().find(|(pod, _)| fingerprint(&pod.name) == known.pod));
    let (pod, cause) = same.or(pods.first())?;
    let going_on = known.filter(|known| same.is_some() || known.wait.over || timed == Timed::AnyPod);
    let mut trouble = going_on.unwrap_or_else(|| Trouble {
        wait: clock.start(pod.unready_since),
        cause: Cause::clone(cause),
        pod: fingerprint(&pod.name),
    });
    trouble.cause.update(cause);
    clock.run(&mut trouble.wait, length);
    Some(trouble)
}
