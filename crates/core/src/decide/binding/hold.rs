//! The hold, for one binding: which placements may not turn Unhealthy, and what a held rule would do to each.
//!
//! A placement with failover turns Unhealthy only if the accepted rule has judged it so, or if it has really failed.
//! Any other is held, those that nothing is known of included. So is what an earlier rule has left on the Work of a
//! member that cannot be seen, even once the rule in force is accepted.

use std::sync::Arc;

use super::{failover, verdicts::Evidence};
use crate::{
    Applied, Binding, ClusterHealth, Health, RuleId, Settings, State,
    decide::{
        plan::Plan,
        work::{JudgedWork, Opinion, SecondOpinion},
    },
    json::digest_of,
    mass_failover::Count,
};

/// What a held rule would do to one placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It turns Unhealthy because of the rule.
    Turns,
    /// It does not.
    Stays,
    /// The rule has not judged it yet, or one of the rule's waits is running.
    Unknown,
}

/// A held rule's effect on one placement that has failover and is not Unhealthy.
#[derive(Clone, Debug)]
pub struct Impact {
    /// The placement's cluster.
    pub cluster: Arc<str>,
    /// What the held rule would do to it.
    pub(crate) effect: Effect,
}

impl Impact {
    /// Its part in a count.
    pub fn count(&self) -> Count {
        Count {
            turning: u32::from(self.effect == Effect::Turns),
            healthy: 1,
            unknown: u32::from(self.effect == Effect::Unknown),
        }
    }
}

/// What the last review of one binding has found.
#[derive(Clone, Default)]
pub(in crate::decide) struct HoldReview {
    /// The clusters whose copies are kept from turning Unhealthy.
    pub(in crate::decide) held: Vec<Arc<str>>,
    /// Those of them that only a held rule finds failed. The others may really have failed.
    pub(super) failed_by_held_rule: Vec<Arc<str>>,
    /// The copies that an agent judges by a rule that is not accepted, and that have served under that rule.
    served: Vec<ServedUnder>,
    /// A digest of the rule in force.
    rule: u64,
    /// The clusters whose Works have a failure and have not been judged, ever since this process has had that rule.
    unchecked: Vec<Arc<str>>,
}

#[derive(Clone, PartialEq)]
struct ServedUnder {
    cluster: Arc<str>,
    rule: RuleId,
}

impl HoldReview {
    /// Finds anew which placements are held, and returns the held rule's impact on each that counts.
    pub(in crate::decide) fn review(&mut self, settings: &Settings, evidence: Evidence<'_>) -> Vec<Impact> {
        let Evidence { binding, plan, works, .. } = evidence;
        let before = std::mem::take(self);
        let Some(accepted) = &plan.accepted else { return Vec::new() };
        // No verdict moves a template that has opted out, so a change of verdicts has no effect on it.
        let is_never_moved = evidence.markers.is_ignored && plan.health_rule.is_verdict();
        if !binding.fails_over || is_never_moved {
            return Vec::new();
        }
        self.note_unchecked(evidence, &before);
        let names_another_rule = |judged: &JudgedWork| judged.work.judged_by().is_some_and(|rule| rule != *accepted);
        if plan.held_change().is_none() && !works.iter().any(names_another_rule) && self.unchecked.is_empty() {
            return Vec::new();
        }

        let mut review = Reviewer {
            settings,
            binding,
            plan,
            accepted,
            accepted_moves_none: moves_none(accepted, evidence),
            on_binding: binding.stored_healths(),
            served_before: before.served,
            served: Vec::new(),
        };
        let mut impacts = Vec::new();
        for judged in evidence.own_works() {
            if judged.work.applied == Applied::NotYet || review.is_unhealthy_already(judged) {
                continue;
            }
            let cluster = &judged.work.cluster;
            let decision = review.decide(judged);
            let is_unchecked = settings.replaces_binding_status && self.unchecked.contains(cluster);
            if decision.is_held || is_unchecked {
                self.held.push(cluster.clone());
            }
            let is_judged_here = judged.second_opinion.as_ref().is_some_and(|second| second.by_held_rule.is_some());
            if decision.is_held && (is_judged_here || names_another_rule(judged)) {
                self.failed_by_held_rule.push(cluster.clone());
            }
            if let Some(effect) = decision.effect {
                impacts.push(Impact { cluster: cluster.clone(), effect });
            }
        }
        self.served = review.served;
        impacts
    }

    /// Notes the Works whose failure may be an earlier rule's, since the rule in force has not got to judge them.
    fn note_unchecked(&mut self, evidence: Evidence<'_>, before: &Self) {
        let in_force = &evidence.plan.health_rule;
        self.rule = digest_of(in_force);
        for judged in evidence.works.iter().filter(|judged| judged.is_unjudged) {
            let cluster = &judged.work.cluster;
            let may_be_by_earlier_rule = before.rule != self.rule || before.unchecked.contains(cluster);
            if may_be_by_earlier_rule && stored_opinion(in_force, evidence.binding, judged).is_down {
                self.unchecked.push(cluster.clone());
            }
        }
    }
}

/// Whether the `accepted` rule is a policy's that would move no copy, while the rule in force is no policy's.
fn moves_none(accepted: &RuleId, evidence: Evidence<'_>) -> bool {
    let was_by_policy_and_is_not_now = accepted.is_verdict() && !evidence.plan.health_rule.is_verdict();
    was_by_policy_and_is_not_now && (evidence.markers.is_ignored || all_have_failed(evidence))
}

/// Whether the template has been in several clusters, and has really failed in each.
fn all_have_failed(evidence: Evidence<'_>) -> bool {
    let binding = evidence.binding;
    let placed: Vec<_> =
        evidence.works.iter().filter(|judged| binding.runs_replicas_in(&judged.work.cluster)).collect();
    let has_failed =
        |judged: &&JudgedWork| judged.second_opinion.as_deref().is_some_and(SecondOpinion::has_really_failed);
    placed.len() + binding.evictions().count() > 1 && placed.iter().all(has_failed)
}

/// What is decided about one placement.
struct Decision {
    /// `None` if the held rule has no say in it.
    effect: Option<Effect>,
    is_held: bool,
}

/// Decides about each placement of one binding.
struct Reviewer<'a> {
    settings: &'a Settings,
    binding: &'a Binding,
    plan: &'a Plan,
    accepted: &'a RuleId,
    /// Whether the accepted rule would move no copy, since the template has opted out or the rule finds them all down.
    accepted_moves_none: bool,
    /// The health that the binding has stored for each cluster.
    on_binding: Vec<ClusterHealth>,
    /// [`HoldReview::served`] as the last review left it, and as this one does.
    served_before: Vec<ServedUnder>,
    served: Vec<ServedUnder>,
}

impl Reviewer<'_> {
    /// Karmada acts on the binding. While it writes that itself, it copies the Work.
    fn is_unhealthy_already(&self, judged: &JudgedWork) -> bool {
        if self.settings.replaces_binding_status {
            let mut stored = self.on_binding.iter();
            return stored.any(|stored| *stored.cluster == *judged.work.cluster && stored.health == Health::Unhealthy);
        }
        match &judged.second_opinion {
            Some(second_opinion) => second_opinion.was_unhealthy,
            None => judged.work.health_of(&self.binding.template) == Some(Health::Unhealthy),
        }
    }

    fn decide(&mut self, judged: &JudgedWork) -> Decision {
        let is_rollback = self.plan.is_rollback();
        if judged.work.applied != Applied::Yes {
            // Its copy may be running all the same, and is judged again once the Work is applied.
            let effect = if is_rollback { None } else { Some(Effect::Unknown) };
            return Decision { effect, is_held: false };
        }
        let mut decision = self.decide_applied(judged);
        if is_rollback {
            // Only what the withdrawn rule may have left on a Work is in question, until that Work is judged again.
            decision.effect = Some(if decision.is_held { Effect::Unknown } else { Effect::Stays });
        }
        decision
    }

    fn decide_applied(&mut self, judged: &JudgedWork) -> Decision {
        let on_work = stored_opinion(&self.plan.health_rule, self.binding, judged);
        if let Some(second_opinion) = &judged.second_opinion
            && Some(second_opinion.change) == self.plan.held_change()
            && let Some(by_held_rule) = second_opinion.by_held_rule
        {
            return self.decide_judged_here(second_opinion, by_held_rule, on_work);
        }
        if !self.settings.replaces_binding_status {
            // Whatever the Work says is not Vitals' to keep back, but Vitals may yet judge it.
            return Decision { effect: judged.is_ours.then_some(Effect::Unknown), is_held: false };
        }
        if on_work.is_missing {
            return Decision { effect: Some(Effect::Stays), is_held: false };
        }
        // After an upgrade, a failure by the earlier release is no news: the copy may have been left in place because
        // all the others fail too.
        let is_accepted_current = !self.accepted.is_of_another_release(&self.settings.release);
        match judged.work.judged_by() {
            Some(named) if is_accepted_current && self.is_same_rule(&named, self.accepted) => {
                self.decide_judged_by_accepted(judged, &named, on_work)
            }
            Some(named) => self.decide_judged_by_another(judged, named, on_work),
            None => self.decide_naming_no_rule(judged, on_work),
        }
    }

    /// This process has run both the held rule and the accepted one on the copy.
    fn decide_judged_here(&self, second_opinion: &SecondOpinion, by_held_rule: Opinion, on_work: Opinion) -> Decision {
        let is_real = if self.plan.is_rollback() {
            by_held_rule.is_down
        } else {
            by_held_rule.is_missing || (second_opinion.has_really_failed() && !self.accepted_moves_none)
        };
        if is_real {
            return Decision { effect: Some(Effect::Stays), is_held: false };
        }
        Decision { effect: Some(effect_of(by_held_rule)), is_held: by_held_rule.is_down || on_work.is_down }
    }

    /// The Work says that the accepted rule has judged it.
    fn decide_judged_by_accepted(&self, judged: &JudgedWork, named: &RuleId, on_work: Opinion) -> Decision {
        // Karmada's agent may have written the health since, by a script that is held or withdrawn.
        let may_be_karmadas_word =
            self.plan.held_change().is_some() && !self.accepted.is_verdict() && !judged.work.was_found_unhealthy();
        // The rule in force may go by another field of the Work than the accepted one does.
        let is_down = stored_opinion(self.accepted, self.binding, judged).is_down;
        let is_real = is_down && !may_be_karmadas_word && !self.accepted_moves_none;
        let effect = if self.is_same_rule(named, &self.plan.health_rule) { Effect::Stays } else { Effect::Unknown };
        Decision { effect: Some(effect), is_held: on_work.is_down && !is_real }
    }

    /// The Work names a rule that is not accepted. Its failure is real if the copy has served under that very rule.
    fn decide_judged_by_another(&mut self, judged: &JudgedWork, named: RuleId, on_work: Opinion) -> Decision {
        let found_unhealthy = judged.work.was_found_unhealthy();
        let is_in_force = self.is_same_rule(&named, &self.plan.health_rule);
        // Karmada's agent may have written the health since, by another script than the one that is named.
        let serves = stored_opinion(&named, self.binding, judged).serves && !found_unhealthy;
        let is_by_named_rule = named.is_verdict() || found_unhealthy || self.plan.held_change().is_none();

        let copy = ServedUnder { cluster: judged.work.cluster.clone(), rule: named };
        let has_served = serves || self.served_before.contains(&copy);
        if has_served {
            self.served.push(copy);
        }
        let has_stopped = has_served && !serves && is_by_named_rule;
        let effect = if !is_in_force {
            Effect::Unknown
        } else if has_stopped {
            Effect::Stays
        } else {
            effect_of(Opinion { is_down: on_work.is_down || found_unhealthy, ..on_work })
        };
        Decision { effect: Some(effect), is_held: on_work.is_down && !has_stopped }
    }

    fn decide_naming_no_rule(&self, judged: &JudgedWork, on_work: Opinion) -> Decision {
        // An upgrade alone changes nothing of what Karmada or an earlier agent writes.
        if self.plan.health_rule.is_same_but_for_release(self.accepted) && !self.plan.may_have_leftovers() {
            let may_be_judged = judged.is_ours || judged.work.has_verdict() || self.settings.replaces_work_status;
            return Decision { effect: may_be_judged.then_some(Effect::Unknown), is_held: false };
        }
        Decision { effect: Some(Effect::Unknown), is_held: on_work.is_down }
    }

    fn is_same_rule(&self, named: &RuleId, rule: &RuleId) -> bool {
        named == rule || named.is_builtin_like(rule, &self.settings.release)
    }
}

/// What the binding would be told under `rule`, going by what the Work has stored.
fn stored_opinion(rule: &RuleId, binding: &Binding, judged: &JudgedWork) -> Opinion {
    let work = &judged.work;
    if rule.is_verdict() {
        let verdict = failover::verdict_on(binding, work, judged.is_ours);
        return verdict.map(|verdict| Opinion::of_verdict(&verdict, &work.history())).unwrap_or_default();
    }
    let is_missing = work.verdict().is_some_and(|verdict| verdict.state == State::Missing);
    Opinion { is_missing, ..Opinion::of_health(work.health_of(&binding.template)) }
}

/// The effect of what a held rule says of a copy that has not really failed.
fn effect_of(opinion: Opinion) -> Effect {
    if opinion.is_down {
        Effect::Turns
    } else if opinion.is_waiting {
        Effect::Unknown
    } else {
        Effect::Stays
    }
}
