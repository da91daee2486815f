//! While a health rule is held: whether a copy has really failed, whatever that rule says of it.
//!
//! The last accepted rule decides that, if it can be run. If it cannot, as after an upgrade, a copy has really failed
//! once it has been seen to serve and has stopped.

use std::{sync::Arc, time::Instant};

use serde_json::Value;

use super::{examine::Examined, judge::Judgement, member::MemberObject};
use crate::{
    Health, ManifestStatus, RuleId, RuleSource, State, Verdict,
    decide::{context::Context, io::Reader, pass::Pass, plan::Plan, snapshot::WatchedWork, step::Stop},
    evaluation::{Evaluation, Question, WhichRules},
    outage::{History, PodRead, Subject},
};

/// What a health rule says of one copy, as far as the hold cares.
#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub(in crate::decide) struct Opinion {
    /// Whether Karmada would be told Unhealthy, other copies aside.
    pub(in crate::decide) is_down: bool,
    /// Whether time alone can still bring that about.
    pub(in crate::decide) is_waiting: bool,
    pub(in crate::decide) serves: bool,
    /// Whether the member is known not to have the copy. No rule is to blame for that.
    pub(in crate::decide) is_missing: bool,
}

impl Opinion {
    pub(in crate::decide) fn of_health(health: Option<Health>) -> Self {
        Self { is_down: health == Some(Health::Unhealthy), serves: health == Some(Health::Healthy), ..Self::default() }
    }

    pub(in crate::decide) fn of_verdict(verdict: &Verdict, history: &History) -> Self {
        Self {
            is_down: verdict.is_down(),
            is_waiting: verdict.state == State::Progressing && history.is_waiting(),
            serves: verdict.serving,
            is_missing: verdict.state == State::Missing,
        }
    }
}

/// What this process has seen of one copy under one held change of rule.
#[derive(Clone, Default)]
pub(in crate::decide) struct SecondOpinion {
    /// See [`Plan::held_change`].
    pub(in crate::decide) change: u64,
    /// Whether the Work said Unhealthy before the held rule was last run.
    pub(in crate::decide) was_unhealthy: bool,
    /// What the held rule says, once it has been run.
    pub(in crate::decide) by_held_rule: Option<Opinion>,
    /// Whether the accepted rule says Unhealthy; `None` if it cannot be run.
    accepted_says_unhealthy: Option<bool>,
    /// Where it cannot be run, whether the copy serves by Vitals' own rules.
    serves: bool,
    /// Whether the copy has been seen to serve, by those rules or by the held one.
    has_served: bool,
    /// The waits of the accepted rule, which are not the ones that the Work stores.
    history: Option<History>,
    /// When one of those waits ends.
    pub(super) deadline: Option<Instant>,
}

impl SecondOpinion {
    /// A blank one, if the Work could be failed over and the health rule of its kind is held.
    pub(in crate::decide) fn needed_for(cx: &Context, watched: &WatchedWork) -> Option<Box<Self>> {
        if !cx.fails_over {
            return None;
        }
        let change = watched.manifests.first()?.plan.held_change()?;
        Some(Box::new(Self { change, ..Self::default() }))
    }

    /// Whether the copy has failed by some other measure than the held rule.
    pub(in crate::decide) fn has_really_failed(&self) -> bool {
        self.accepted_says_unhealthy.unwrap_or(self.has_served && !self.serves)
    }

    /// Notes the health that the held rule has given, or that the member does not have the copy.
    pub(in crate::decide) fn note_judgement(&mut self, judgement: &Judgement<'_>, stored: &ManifestStatus) {
        self.was_unhealthy = stored.health == Some(Health::Unhealthy);
        if judgement.manifest.is_absent() {
            self.note(Opinion { is_down: true, is_missing: true, ..Opinion::default() });
            self.accepted_says_unhealthy = Some(true);
            self.deadline = None;
        } else if has_health_by_held_rule(judgement) {
            self.note(Opinion::of_health(judgement.wanted.health));
        }
    }

    /// Notes a new verdict, if it is the verdict that sets Karmada's health.
    pub(in crate::decide) fn note_verdict(&mut self, plan: &Plan, examined: &Examined) {
        if plan.health_rule.is_verdict()
            && let Some(history) = &examined.history
        {
            self.note(Opinion::of_verdict(&examined.verdict, history));
        }
    }

    fn note(&mut self, by_held_rule: Opinion) {
        self.by_held_rule = Some(by_held_rule);
        self.has_served |= by_held_rule.serves;
    }

    /// Whether a `judgement` that has been noted turns the Work Unhealthy on the held rule's word alone.
    pub(super) fn objects_to(&self, judgement: &Judgement<'_>) -> bool {
        let turns_unhealthy = judgement.wanted.health == Some(Health::Unhealthy) && !self.was_unhealthy;
        has_health_by_held_rule(judgement) && turns_unhealthy && !self.has_really_failed()
    }

    /// Asks the accepted rule about the `member` object as it is now.
    pub(super) async fn consult(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        member: &MemberObject<'_>,
    ) -> Result<(), Stop> {
        let plan = &member.manifest.plan;
        if plan.is_rollback() {
            // The rule in force is the accepted one, so whatever failure it finds is real.
            self.accepted_says_unhealthy = Some(true);
            return Ok(());
        }
        let Some(source) = &plan.accepted_source else {
            self.accepted_says_unhealthy = None;
            self.serves = self.verdict_by(pass, member, &Arc::default()).await?.serving;
            self.has_served |= self.serves;
            return Ok(());
        };
        let says_unhealthy = if plan.accepted.as_ref().is_some_and(RuleId::is_verdict) {
            self.verdict_by(pass, member, source).await?.is_down()
        } else {
            let answer = pass.evaluate(ask(pass.cx, member, Question::Health, source)).await?;
            matches!(answer.result, Ok(Value::Bool(false)))
        };
        self.accepted_says_unhealthy = Some(says_unhealthy);
        Ok(())
    }

    /// The verdict under the rule in `source`, from the object and time. Pods are read only for the rule in force.
    async fn verdict_by(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        member: &MemberObject<'_>,
        source: &Arc<RuleSource>,
    ) -> Result<Verdict, Stop> {
        let cx = pass.cx;
        let answer = pass.evaluate(ask(cx, member, Question::Verdict { users_health: None }, source)).await?;
        let ruled = answer.verdict.ok_or(Stop::Failed)?;
        let subject = Subject::new(&member.manifest.object.kind, &member.object.value, ruled);
        let history = subject.history(self.history.take().unwrap_or_else(|| member.work.history()));
        let assessment = subject.assess(history, None, &PodRead::None, source.waits, cx.clock);
        self.history = Some(assessment.history);
        self.deadline = assessment.next_deadline.and_then(|left| cx.now.checked_add(left));
        Ok(assessment.verdict)
    }
}

/// Whether the held rule has just given the health in `judgement`. Under a policy's failover, it gives the verdict instead.
fn has_health_by_held_rule(judgement: &Judgement<'_>) -> bool {
    judgement.has_new_health && judgement.manifest.is_present() && !judgement.manifest.plan.health_rule.is_verdict()
}

fn ask(cx: &Context, member: &MemberObject<'_>, question: Question, source: &Arc<RuleSource>) -> Evaluation {
    Evaluation { rules: WhichRules::Accepted(source.clone()), ..member.ask(question, cx.clock) }
}
