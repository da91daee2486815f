//! The conditions that a Work is to have: its verdict, its history, and the rule that has judged it.

use super::Stage;
use crate::{
    Health, RuleId, Verdict,
    condition::{self, Condition},
    decide::{
        Plan,
        attempt::Halt,
        examine::{Examined, examine},
        judge::{Judgement, NewVerdict},
        snapshot::Manifest,
        witness::Finding,
    },
    healthy,
};

impl Stage<'_, '_> {
    /// All of Vitals' conditions on the Work. A verdict that is `withdrawn` is not among them.
    pub(super) fn conditions(
        &mut self,
        judgements: &[(&Manifest, Judgement<'_>)],
        withdrawn: bool,
    ) -> Result<Vec<Condition>, Halt> {
        let work = self.work;
        let new = if withdrawn { None } else { self.verdict_conditions(judgements)? };
        let Some(plan) = self.manifests.first().map(|manifest| &manifest.plan) else { return Ok(Vec::new()) };
        let verdict = new.as_deref().and_then(healthy::on_work).map(|(verdict, _)| verdict);
        let is_judged = if plan.health_rule.is_verdict() {
            verdict.is_some() && judgements.iter().all(|(manifest, _)| manifest.presence.is_seen())
        } else {
            judgements.iter().any(|(_, judgement)| judgement.has_new_health)
        };
        // Karmada goes by its built-in rule once a user's is gone, though Vitals then judges the health only once.
        let is_left_to_karmada = plan.health_rule == RuleId::default() && self.attempt.cx.settings.agent;
        let judged_by = if is_left_to_karmada {
            (is_judged || work.judged_by().is_some()).then(RuleId::default)
        } else if is_judged {
            self.names_its_rule(plan, verdict.as_ref()).then(|| plan.health_rule.clone())
        } else {
            work.judged_by().filter(|_| !withdrawn || plan.stamps(false).health.is_some())
        };

        let mut conditions = new.unwrap_or_else(|| work.conditions().to_vec());
        conditions.retain(|condition| !withdrawn && *condition.r#type != *healthy::RULE);
        let finds_unhealthy = judgements.iter().any(|(_, judgement)| {
            let is_by_that_rule = judgement.has_new_health || work.was_found_unhealthy();
            judgement.health == Some(Health::Unhealthy) && is_by_that_rule
        });
        let found_unhealthy = if judgements.is_empty() { work.was_found_unhealthy() } else { finds_unhealthy };
        conditions.extend(judged_by.map(|rule| healthy::of_rule(&rule, found_unhealthy && !rule.is_verdict())));
        condition::date(&mut conditions, work.conditions(), self.attempt.cx.clock);
        Ok(conditions)
    }

    /// Whether the Work is to say which rule has judged it. An agent always says, since it cannot know what is held. The
    /// leader says so of a failure by a held rule, which may outlive that rule in a member that is out of reach.
    fn names_its_rule(&self, plan: &Plan, verdict: Option<&Verdict>) -> bool {
        if self.attempt.cx.settings.agent {
            return plan.rules().karmada_judges;
        }
        let is_named = self.work.judged_by().as_ref() == Some(&plan.health_rule);
        plan.health_rule.is_verdict()
            && verdict.is_some_and(Verdict::is_down)
            && (self.memo.witness.is_some() || is_named)
    }

    /// The conditions for the worst of the new verdicts, or for the last one as time has left it, if there is either.
    fn verdict_conditions(
        &mut self,
        judgements: &[(&Manifest, Judgement<'_>)],
    ) -> Result<Option<Vec<Condition>>, Halt> {
        let work = self.work;
        let verdicts = || judgements.iter().filter_map(|(manifest, it)| Some((*manifest, it.verdict.as_ref()?)));
        let worst = verdicts().min_by_key(|(_, new)| new.verdict().state);
        let followed = self.memo.follow_up.as_ref().map(|follow_up| NewVerdict::Ruled(follow_up.ruling.clone()));
        let Some((manifest, worst)) = worst.or(self.manifests.first().zip(followed.as_ref())) else {
            return Ok(None);
        };
        let examined = match worst {
            NewVerdict::Ruled(ruling) => {
                examine(self.attempt, work, ruling.clone(), manifest.plan.rules().waits(), &mut self.memo.follow_up)?
            }
            NewVerdict::Gone(verdict) | NewVerdict::Unseen(verdict) => {
                self.memo.follow_up = None;
                self.memo.known = None;
                Examined { verdict: verdict.clone(), current: true, history: None, surroundings: None }
            }
        };
        if let Some(judged) = self.judged.iter_mut().find(|judged| judged.object == manifest.object) {
            judged.take_verdict_from(&examined);
        }
        if let Some((witness, history)) = self.memo.witness.as_mut().zip(examined.history.as_ref())
            && manifest.plan.health_rule.is_verdict()
        {
            witness.note(Finding::of_verdict(&examined.verdict, history));
        }
        let generation = if matches!(worst, NewVerdict::Unseen(_)) {
            work.judged_generation().max(0)
        } else if examined.current && verdicts().all(|(_, new)| new.is_current()) {
            work.generation
        } else {
            work.judged_generation().min(work.generation - 1).max(0)
        };
        let mut conditions = healthy::of_work(&examined.verdict, generation);
        conditions.extend(healthy::of_history(&examined.history.unwrap_or_else(|| work.history())));
        Ok(Some(conditions))
    }
}
