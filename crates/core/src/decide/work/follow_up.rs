//! Looking at a copy again, for as long as its pods or the time can change its verdict.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    examine::{Examination, Examined},
    judge::Ruling,
};
use crate::{
    Work,
    decide::{context::Context, io::Reader, pass::Pass, step::earliest},
    outage::{PodRead, Waits},
};

/// What is remembered of such a copy.
#[derive(Clone)]
pub(super) struct FollowUp {
    /// The rule's last verdict. A look that only the time calls for does not run the rule again.
    pub(super) ruling: Arc<Ruling>,
    pods_asked_at: Option<Instant>,
    /// Whether that read of the pods is still under way.
    awaits_pods: bool,
    next_look: Instant,
}

impl FollowUp {
    pub(super) fn is_due(&self, now: Instant) -> bool {
        self.awaits_pods || self.next_look <= now
    }

    pub(super) fn time_to_next_look(&self, now: Instant) -> Duration {
        self.next_look.duration_since(now)
    }

    /// Until when the pods are not read again merely because the copy has changed, as it does all the time in a rollout.
    fn rests_until(&self, now: Instant, waits: Waits) -> Option<Instant> {
        let until = self.pods_asked_at?.checked_add(waits.shortest_pause())?;
        (now < until && !self.is_due(now)).then_some(until)
    }
}

/// Examines a copy, with its pods if they are needed and have not just been read. Replaces the `follow_up`.
pub(super) async fn examine(
    pass: &mut Pass<'_, impl Reader>,
    work: &Work,
    ruling: &Arc<Ruling>,
    waits: Waits,
    follow_up: &mut Option<Box<FollowUp>>,
) -> Examined {
    let cx = pass.cx;
    let examination = Examination::new(work, ruling, waits);
    let last = follow_up.take();
    let resting_until = last.as_ref().and_then(|last| last.rests_until(cx.now, waits));

    let query = examination.query();
    let reads_pods = query.is_needed && resting_until.is_none();
    let pods = if reads_pods { pass.io.pods(&work.cluster, query).await } else { PodRead::None };
    let examined = examination.conclude(&pods, cx.clock);

    if let Some(next_look) = next_look(cx, &examination, &examined) {
        let next = FollowUp {
            ruling: ruling.clone(),
            pods_asked_at: if reads_pods { Some(cx.now) } else { last.and_then(|last| last.pods_asked_at) },
            awaits_pods: reads_pods && matches!(pods, PodRead::None),
            next_look: resting_until.map_or(next_look, |until| until.min(next_look)),
        };
        pass.step.follow_up(Some(next.time_to_next_look(cx.now)));
        *follow_up = Some(Box::new(next));
    }
    examined
}

/// When a wait ends or the pods are to be read again, whichever is first.
fn next_look(cx: &Context, examination: &Examination<'_>, examined: &Examined) -> Option<Instant> {
    let Examination { ruling, waits, .. } = *examination;
    let Examined { verdict, history, next_deadline, .. } = examined;
    let needs_pods = history.as_ref().is_some_and(|history| ruling.subject.query(history, waits).is_needed);
    let time_in_state = verdict.since.and_then(|since| cx.clock.duration_since(since).try_into().ok());
    let next_read = needs_pods.then(|| ruling.subject.pause(verdict.state, time_in_state.unwrap_or_default(), waits));
    cx.now.checked_add(earliest(next_read, *next_deadline)?)
}
