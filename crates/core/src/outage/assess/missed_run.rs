//! A run of a `CronJob` for which no Job is created, as under a quota.
//!
//! The schedule alone can mislead, since the member's clock may be behind. So an overdue run only has the Events read,
//! and makes the `CronJob` Unknown. A failure also takes its controller's word that a Job was refused.

use std::time::Duration;

use jiff::Timestamp;

use super::inquiry::Inquiry;
use crate::{
    State, Verdict,
    outage::{
        OutageCause, Surroundings,
        clock::Clock,
        history::{MissedRun, TimedSign},
        schedule::NextRun,
    },
};

/// What a `CronJob` says of its runs.
#[derive(Debug)]
pub(super) struct Runs {
    pub(super) last_start: Option<Timestamp>,
    pub(super) last_success: Option<Timestamp>,
    pub(super) next: Option<NextRun>,
}

impl Runs {
    /// Brings what was `known` of a missed run up to date, and puts it in the history. Returns a verdict if the missed
    /// run calls for one.
    pub(super) fn assess_missed(&self, known: Option<MissedRun>, inquiry: &mut Inquiry<'_>) -> Option<Verdict> {
        // Only a new Job ends a refusal. An edit does not, since the next run may be refused as well.
        let mut refusal = known.filter(|known| known.last_start == self.last_start).and_then(|known| known.refusal);
        if refusal.is_none() {
            if !self.is_late_by(inquiry.waits.for_refusal(), &mut inquiry.clock) {
                return None;
            }
            refusal = self.new_refusal(inquiry);
        }

        let verdict = if let Some(refusal) = &mut refusal {
            inquiry.clock.end_after(&mut refusal.wait, inquiry.waits.for_error());
            Some(inquiry.verdict(refusal.wait.state(), &refusal.cause))
        } else if self.is_late_by(inquiry.waits.for_start(), &mut inquiry.clock) {
            Some(inquiry.verdict(State::Unknown, &OutageCause::new("RunOverdue", "a run is overdue, and has no Job")))
        } else {
            None
        };
        inquiry.history.missed_run = Some(MissedRun { last_start: self.last_start, refusal });
        verdict
    }

    /// Whether the next run has been due for `length`, whatever the member's time zone.
    fn is_late_by(&self, length: Duration, clock: &mut Clock) -> bool {
        let Some(next) = &self.next else { return false };
        let mut has_passed = |due| clock.has_passed(clock.on_own_clock(due), length);
        has_passed(next.due) && has_passed(next.surely_due())
    }

    /// The refusal of the overdue run's Job, if an Event that has just been read tells of one.
    fn new_refusal(&self, inquiry: &Inquiry<'_>) -> Option<TimedSign> {
        let cause = self.why_refused(inquiry.surroundings?)?;
        let wait = inquiry.clock.start(self.next.as_ref().map(NextRun::surely_due));
        Some(TimedSign { wait, cause, pod: String::new() })
    }

    /// Why the controller could not create this run's Job. An Event from before the last Job or the last edit is about
    /// another run.
    fn why_refused(&self, surroundings: &Surroundings) -> Option<OutageCause> {
        let last_job_created = surroundings.jobs.iter().filter_map(|job| job.created).max();
        let expected_after = self.next.as_ref().map(|next| next.after);
        let earliest = last_job_created.max(self.last_start).max(self.last_success).max(expected_after);
        let mut events = surroundings.events.iter();
        let event = events.find(|event| event.is_about_a_refused_job() && event.last_seen > earliest)?;
        Some(event.cause.clone())
    }
}
