//! A run of a `CronJob` for which no Job is created, as under a quota.
//!
//! The schedule alone can mislead, since the member's clock may be behind. So it says only when to look, and that
//! nothing shows the `CronJob` to be well. A failure also takes its controller's word that a Job was refused.

use std::time::Duration;

use jiff::Timestamp;

use super::{
    OutageCause, Surroundings,
    history::{MissedRun, Trouble},
    inquiry::{Clock, Inquiry},
    schedule::NextRun,
};
use crate::{State, Verdict};

/// What a `CronJob` says of its runs.
#[derive(Debug)]
pub(super) struct Runs {
    pub(super) last_start: Option<Timestamp>,
    pub(super) last_success: Option<Timestamp>,
    pub(super) next: Option<NextRun>,
}

impl Runs {
    /// Brings what was `known` up to date in the history. Gives a verdict if the missed run calls for one.
    pub(super) fn assess_missed(&self, known: Option<MissedRun>, inquiry: &mut Inquiry<'_>) -> Option<Verdict> {
        // Only a new Job ends a refusal. An edit does not, since it may be refused as well.
        let known_refusal = known.filter(|known| known.last_start == self.last_start).and_then(|known| known.refusal);
        if known_refusal.is_none() && !self.is_late_by(inquiry.waits.for_refusal(), &mut inquiry.clock) {
            return None;
        }
        let mut refusal = known_refusal.or_else(|| {
            let cause = self.refusal(inquiry.surroundings?)?;
            let wait = inquiry.clock.start(self.next.as_ref().map(NextRun::surely_due));
            Some(Trouble { wait, cause, pod: String::new() })
        });
        let verdict = if let Some(Trouble { wait, cause, .. }) = &mut refusal {
            inquiry.clock.run(wait, inquiry.waits.for_error());
            Some(inquiry.because(if wait.over { State::Degraded } else { State::Progressing }, cause))
        } else if self.is_late_by(inquiry.waits.for_start(), &mut inquiry.clock) {
            Some(inquiry.because(State::Unknown, &OutageCause::new("RunOverdue", "a run is overdue, and has no Job")))
        } else {
            None
        };
        inquiry.history.missed_run = Some(MissedRun { last_start: self.last_start, refusal });
        verdict
    }

    fn is_late_by(&self, length: Duration, clock: &mut Clock) -> bool {
        let mut has_passed = |due| clock.has_passed(clock.on_own_clock(due), length);
        self.next.as_ref().is_some_and(|next| has_passed(next.due) && has_passed(next.surely_due()))
    }

    /// Why its controller could not create this run's Job. An Event from before the last Job or edit is about another run.
    fn refusal(&self, surroundings: &Surroundings) -> Option<OutageCause> {
        let last_created = surroundings.jobs.iter().filter_map(|job| job.created).max();
        let expected_after = self.next.as_ref().map(|next| next.after);
        let earliest = last_created.max(self.last_start).max(self.last_success).max(expected_after);
        let mut events = surroundings.events.iter();
        let event = events.find(|event| event.is_about_a_refused_job() && event.last_seen > earliest)?;
        Some(event.cause.clone())
    }
}
