//! While a health rule is held: whether a copy has really failed, whatever that rule says of it.
//!
//! The last accepted rule decides that, if it can be run. If it cannot, as after an upgrade, a copy has really failed
//! once it has been seen to serve and has stopped.

use std::{sync::Arc, time::Instant};

use serde_json::Value;

use super::{
    Object, Plan, Run, Served,
    attempt::{Attempt, Halt},
    step::Step,
};
use crate::{
    Health, Operation, RuleId, RuleSource, State, Verdict, Work,
    outage::{History, PodRead, Subject},
};

/// What a health rule says of one copy, as far as the hold cares.
#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub(super) struct Finding {
    /// Whether Karmada would be told Unhealthy, other copies aside.
    pub(super) is_down: bool,
    /// Whether time alone can still bring that about.
    pub(super) is_waiting: bool,
    pub(super) serves: bool,
    /// Whether the member is known not to have it. No rule is to blame for that.
    pub(super) is_missing: bool,
}

impl Finding {
    pub(super) fn of_health(health: Option<Health>) -> Self {
        Self { is_down: health == Some(Health::Unhealthy), serves: health == Some(Health::Healthy), ..Self::default() }
    }

    pub(super) fn of_verdict(verdict: &Verdict, history: &History) -> Self {
        let is_waiting = verdict.state == State::Progressing && history.is_waiting();
        Self {
            is_down: verdict.is_down(),
            is_waiting,
            serves: verdict.serving,
            is_missing: verdict.state == State::Missing,
        }
    }
}

/// What this process has seen of one copy under one held change of rule.
#[derive(Clone, Default)]
pub(super) struct Witness {
    /// See [`Plan::held_change`].
    pub(super) change: u64,
    /// Whether the Work said Unhealthy before the held rule was last run.
    pub(super) was_unhealthy: bool,
    /// What the held rule says, once it has been run.
    pub(super) finding: Option<Finding>,
    /// Whether the accepted rule says Unhealthy; `None` if it cannot be run.
    accepted_says_unhealthy: Option<bool>,
    /// Where it cannot, whether the copy serves by Vitals' own rules, and whether it has by those or by the held one.
    serves: bool,
    has_served: bool,
    /// The waits of the accepted rule, which are not the ones that the Work stores.
    history: Option<History>,
    /// When one of those ends.
    deadline: Option<Instant>,
}

impl Witness {
    pub(super) fn new(change: u64) -> Self {
        Self { change, ..Self::default() }
    }

    /// Whether the copy has failed by some other measure than the held rule.
    pub(super) fn has_really_failed(&self) -> bool {
        self.accepted_says_unhealthy.unwrap_or(self.has_served && !self.serves)
    }

    /// Notes what the held rule says.
    pub(super) fn note(&mut self, finding: Finding) {
        self.finding = Some(finding);
        self.has_served |= finding.serves;
    }

    /// Notes that the member does not have the copy.
    pub(super) fn note_absence(&mut self) {
        self.note(Finding { is_down: true, is_missing: true, ..Finding::default() });
        self.accepted_says_unhealthy = Some(true);
        self.deadline = None;
    }

    /// Asks the accepted rule about the `member` object as it is now.
    pub(super) fn consult(
        &mut self,
        attempt: &mut Attempt<'_>,
        work: &Work,
        plan: &Plan,
        member: &Object,
        served: &Arc<Served>,
    ) -> Result<(), Halt> {
        let source = plan.accepted_source.clone().unwrap_or_default();
        let run = Run {
            instead: Some(source.clone()),
            ..Run::new(&plan.rules().kind, served, Operation::InterpretHealth, &member.value, attempt.cx.clock)
        };
        if plan.is_return() {
            // The rule in force is the accepted one, so whatever failure it finds is real.
            self.accepted_says_unhealthy = Some(true);
        } else if plan.accepted_source.is_none() {
            self.accepted_says_unhealthy = None;
            self.serves = self.verdict(attempt, work, &source, &run)?.serving;
            self.has_served |= self.serves;
        } else if plan.accepted.as_ref().is_some_and(RuleId::is_verdict) {
            self.accepted_says_unhealthy = Some(self.verdict(attempt, work, &source, &run)?.is_down());
        } else {
            let answer = attempt.run(|| run)?;
            self.accepted_says_unhealthy = Some(matches!(answer.result, Ok(Value::Bool(false))));
        }
        Ok(())
    }

    /// The verdict under the rule in `source`, from the object and time. Pods are read only for the rule in force.
    fn verdict(
        &mut self,
        attempt: &mut Attempt<'_>,
        work: &Work,
        source: &RuleSource,
        run: &Run,
    ) -> Result<Verdict, Halt> {
        let cx = attempt.cx;
        let answer = attempt.run(|| Run { verdict: true, ..run.clone() })?;
        let Some(ruled) = answer.verdict.clone() else { return Err(attempt.failed()) };
        let subject = Subject::new(&run.kind, &run.object, ruled);
        let history = subject.history(self.history.take().unwrap_or_else(|| work.history()));
        let assessment = subject.assess(history, None, &PodRead::None, source.waits, cx.clock);
        self.history = Some(assessment.history);
        self.deadline = assessment.next_deadline.and_then(|left| cx.now.checked_add(left));
        Ok(assessment.verdict)
    }

    pub(super) fn is_due(&self, now: Instant) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= now)
    }

    /// Has the copy looked at again when a wait ends.
    pub(super) fn step(&self, now: Instant) -> Step {
        let left = self.deadline.map(|deadline| deadline.duration_since(now));
        Step::look_after(left.filter(|left| !left.is_zero()))
    }
}
