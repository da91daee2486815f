//! The conditions that a Work is to have: its verdict, its history, what runs, and the name of the rule that has judged it.

use super::{
    examine::{About, Examined},
    judge::{Judgement, NewVerdict},
};
use crate::{
    Health, RuleId, Verdict,
    condition::{self, Condition},
    decide::{context::Context, plan::Plan, snapshot::WatchedWork},
    verdict_conditions::{
        on_work::{self, NamedRule},
        revisions,
    },
};

/// What the conditions are made from.
pub(in crate::decide) struct NewConditions<'a> {
    pub(in crate::decide) cx: &'a Context,
    pub(in crate::decide) watched: &'a WatchedWork,
    pub(in crate::decide) judgements: &'a [Judgement<'a>],
    /// The new verdict. With none, the stored one stays.
    pub(in crate::decide) examined: Option<&'a Examined>,
    /// Whether no policy asks for a verdict any more, so that the stored one goes.
    pub(in crate::decide) is_withdrawn: bool,
    /// Whether the health rule is held for this copy.
    pub(in crate::decide) is_held: bool,
}

impl NewConditions<'_> {
    /// All of Vitals' conditions on the Work.
    pub(in crate::decide) fn build(&self) -> Vec<Condition> {
        let work = &self.watched.work;
        let Some(first) = self.watched.manifests.first() else { return Vec::new() };
        let mut conditions = match self.examined {
            _ if self.is_withdrawn => Vec::new(),
            Some(examined) => self.of_verdict(examined),
            None => work.conditions().iter().filter(|stored| *stored.r#type != *on_work::RULE).cloned().collect(),
        };
        if let Some(rule) = self.rule_to_name(&first.plan) {
            let found_unhealthy = self.rule_finds_unhealthy() && !rule.is_verdict();
            conditions.push(on_work::rule_condition(&NamedRule { rule, found_unhealthy }));
        }
        condition::date(&mut conditions, work.conditions(), self.cx.clock);
        conditions
    }

    fn of_verdict(&self, examined: &Examined) -> Vec<Condition> {
        let mut conditions = on_work::verdict_conditions(&examined.verdict, self.observed_generation(examined));
        match &examined.history {
            Some(history) => conditions.extend(on_work::history_condition(history)),
            None => conditions.extend(on_work::history_condition(&self.watched.work.history())),
        }
        let running = match examined.about {
            About::Unknown => self.watched.work.running_revision(),
            About::Current | About::Earlier => examined.running.clone(),
        };
        conditions.extend(running.as_ref().map(revisions::on_work));
        conditions
    }

    /// The last generation of the Work that a verdict has been about. The binding reads from it whether the copy is
    /// current.
    fn observed_generation(&self, examined: &Examined) -> i64 {
        let work = &self.watched.work;
        let mut verdicts = self.judgements.iter().filter_map(|judgement| judgement.verdict.as_ref());
        match examined.about {
            About::Unknown => work.judged_generation().max(0),
            About::Current if !verdicts.any(NewVerdict::is_behind) => work.generation,
            About::Current | About::Earlier => work.judged_generation().min(work.generation - 1).max(0),
        }
    }

    /// The health rule that the Work is to say has judged it. The hold reads that.
    fn rule_to_name(&self, plan: &Plan) -> Option<RuleId> {
        let named = self.watched.work.judged_by();
        let has_just_judged = self.health_rule_has_judged(plan);
        // Karmada goes by its built-in rule once a user's is gone, though Vitals then judges the health only once.
        if plan.health_rule == RuleId::default() && self.cx.settings.is_agent {
            return (has_just_judged || named.is_some()).then(RuleId::default);
        }
        if has_just_judged {
            return self.must_name_rule(plan).then(|| plan.health_rule.clone());
        }
        let judges_nothing = self.is_withdrawn && plan.owned().health.is_none();
        if judges_nothing { None } else { named }
    }

    /// Whether the rule that sets Karmada's health has just been run.
    fn health_rule_has_judged(&self, plan: &Plan) -> bool {
        if plan.health_rule.is_verdict() {
            self.examined.is_some() && self.judgements.iter().all(|judgement| judgement.manifest.is_seen())
        } else {
            self.judgements.iter().any(|judgement| judgement.has_new_health)
        }
    }

    /// An agent always names its rule, since it cannot know what is held. The leader names a held rule that finds a
    /// failure, since that may outlive the rule in a member that is out of reach.
    fn must_name_rule(&self, plan: &Plan) -> bool {
        if self.cx.settings.is_agent {
            return plan.rules().karmada_judges;
        }
        let is_down = self.examined.map(|examined| &examined.verdict).is_some_and(Verdict::is_down);
        let is_named_already = self.watched.work.judged_by().as_ref() == Some(&plan.health_rule);
        plan.health_rule.is_verdict() && is_down && (self.is_held || is_named_already)
    }

    /// Whether the Work is Unhealthy by the rule that it names, and not by one of Karmada's.
    fn rule_finds_unhealthy(&self) -> bool {
        let found_it_before = self.watched.work.was_found_unhealthy();
        if self.judgements.is_empty() {
            return found_it_before;
        }
        self.judgements.iter().any(|judgement| {
            judgement.wanted.health == Some(Health::Unhealthy) && (judgement.has_new_health || found_it_before)
        })
    }
}
