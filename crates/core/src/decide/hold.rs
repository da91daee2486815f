//! The hold, for one binding: which placements may not turn Unhealthy, and what a held rule would do to each.
//!
//! A placement with failover turns Unhealthy only if the accepted rule has judged it so, or if it has really failed.
//! Any other is held, those that nothing is known of included. So is what an earlier rule has left on the Work of a
//! member that cannot be seen, even once the rule in force is accepted.

use std::sync::Arc;

use super::{Plan, failover, reconcile::Context, witness::Finding, work};
use crate::{Applied, Binding, Health, RuleId, State, Work, json::digest_of, record::Count};

/// What a held rule would do to one placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It turns Unhealthy because of the rule.
    Turns,
    /// It does not.
    Stays,
    /// The rule has not judged it yet, or one of the rule's waits is running.
    Unknown,
}

/// One placement that has failover and is not Unhealthy.
#[derive(Clone, Debug)]
pub struct Stake {
    /// Its cluster.
    pub cluster: Arc<str>,
    /// What the held rule would do to it.
    pub effect: Effect,
}

impl Stake {
    /// Its part in a count.
    pub fn count(&self) -> Count {
        let is = |effect| u32::from(self.effect == effect);
        Count { turning: is(Effect::Turns), healthy: 1, unknown: is(Effect::Unknown) }
    }
}

#[derive(Clone, Default)]
pub(super) struct Memo {
    /// The clusters whose copies are kept from turning Unhealthy.
    pub(super) held: Vec<Arc<str>>,
    /// Those of them that only a held rule finds failed. The others may really have failed.
    pub(super) failed_by_held_rule: Vec<Arc<str>>,
    /// The copies that another process judges by a rule that is not accepted, and that have served under that rule.
    served: Vec<(Arc<str>, RuleId)>,
    /// A digest of the rule in force.
    rule: u64,
    /// The clusters whose Works have a failure and have not been judged, ever since this process has had that rule.
    unchecked: Vec<Arc<str>>,
}

/// What is decided about one placement.
struct Decision {
    /// `None` if the held rule has no say in it.
    effect: Option<Effect>,
    is_held: bool,
}

struct Review<'a> {
    cx: &'a Context,
    binding: &'a Binding,
    plan: &'a Plan,
    accepted: &'a RuleId,
    /// Whether the accepted rule would move no copy, since it finds them all down.
    all_stay: bool,
    /// As the last review left it, and as this one does.
    before: Memo,
    after: &'a mut Memo,
}

/// Notes in `memo` which placements are held, and returns those that count.
pub(super) fn review(
    cx: &Context,
    binding: &Binding,
    plan: &Plan,
    works: &[Arc<Work>],
    work_memos: &[work::Memo],
    memo: &mut Memo,
) -> Vec<Stake> {
    let before = std::mem::take(memo);
    let Some(accepted) = plan.accepted.as_ref().filter(|_| binding.fails_over) else { return Vec::new() };
    let names_another_rule = |work: &Arc<Work>| work.judged_by().is_some_and(|rule| rule != *accepted);
    note_unchecked(binding, plan, works.iter().zip(work_memos), &before, memo);
    if plan.held_change().is_none() && !works.iter().any(names_another_rule) && memo.unchecked.is_empty() {
        return Vec::new();
    }

    let placed = works.iter().zip(work_memos).filter(|(work, _)| binding.runs_replicas_in(&work.cluster));
    let have_failed: Vec<_> =
        placed.map(|(_, memo)| memo.witness.as_ref().is_some_and(|witness| witness.has_really_failed())).collect();
    let all_fail = have_failed.len() + binding.evictions().count() > 1 && !have_failed.contains(&false);
    let all_stay = all_fail && accepted.is_verdict() && !plan.health_rule.is_verdict();
    let mut review = Review { cx, binding, plan, accepted, all_stay, before, after: memo };
    let items = binding.healths_by_cluster();
    let mut stakes = Vec::new();
    for (work, work_memo) in works.iter().zip(work_memos) {
        // Karmada acts on the binding. While it writes that itself, it copies the Work.
        let is_unhealthy = if cx.settings.binding_status {
            items.iter().any(|(cluster, health)| **cluster == *work.cluster && *health == Health::Unhealthy)
        } else {
            let on_work = || work.health_of(&binding.template) == Some(Health::Unhealthy);
            work_memo.witness.as_ref().map_or_else(on_work, |witness| witness.was_unhealthy)
        };
        if !binding.owns(work) || work.applied == Applied::NotYet || is_unhealthy {
            continue;
        }
        let Decision { effect, is_held } = review.decide(work, work_memo);
        let is_unchecked = cx.settings.binding_status && review.after.unchecked.contains(&work.cluster);
        if is_held || is_unchecked {
            review.after.held.push(work.cluster.clone());
        }
        let has_finding = work_memo.witness.as_ref().is_some_and(|witness| witness.finding.is_some());
        if is_held && (has_finding || names_another_rule(work)) {
            review.after.failed_by_held_rule.push(work.cluster.clone());
        }
        stakes.extend(effect.map(|effect| Stake { cluster: work.cluster.clone(), effect }));
    }
    stakes
}

fn note_unchecked<'a>(
    binding: &Binding,
    plan: &Plan,
    works: impl Iterator<Item = (&'a Arc<Work>, &'a work::Memo)>,
    before: &Memo,
    after: &mut Memo,
) {
    after.rule = digest_of(&plan.health_rule);
    for (work, work_memo) in works.filter(|(_, work_memo)| work_memo.is_unjudged) {
        let may_be_by_earlier_rule = before.rule != after.rule || before.unchecked.contains(&work.cluster);
        if may_be_by_earlier_rule && finding_by(&plan.health_rule, binding, work, work_memo).is_down {
            after.unchecked.push(work.cluster.clone());
        }
    }
}

impl Review<'_> {
    fn decide(&mut self, work: &Work, work_memo: &work::Memo) -> Decision {
        // Its copy may be running all the same, and is judged again once the Work is applied.
        if work.applied != Applied::Yes {
            return Decision { effect: Some(Effect::Unknown).filter(|_| !self.plan.is_return()), is_held: false };
        }
        let decision = self.decide_applied(work, work_memo);
        if !self.plan.is_return() {
            return decision;
        }
        // Only what the withdrawn rule may have left on a Work is in question, until that Work is judged again.
        Decision { effect: Some(if decision.is_held { Effect::Unknown } else { Effect::Stays }), ..decision }
    }

    fn decide_applied(&mut self, work: &Work, work_memo: &work::Memo) -> Decision {
        let in_force = &self.plan.health_rule;
        let on_work = finding_by(in_force, self.binding, work, work_memo);
        let witness = work_memo.witness.as_deref().filter(|witness| Some(witness.change) == self.plan.held_change());
        if let Some(witness) = witness
            && let Some(finding) = witness.finding
        {
            let is_real = if self.plan.is_return() {
                finding.is_down
            } else {
                finding.is_missing || (witness.has_really_failed() && !self.all_stay)
            };
            let is_held = (finding.is_down || on_work.is_down) && !is_real;
            return Decision { effect: Some(effect_of(finding, is_real)), is_held };
        }
        if !self.cx.settings.binding_status {
            // Whatever the Work says is not Vitals' to keep back, but Vitals may yet judge it.
            return Decision { effect: work_memo.ours.then_some(Effect::Unknown), is_held: false };
        }
        if on_work.is_missing {
            return Decision { effect: Some(Effect::Stays), is_held: false };
        }
        let release = &self.cx.settings.release;
        let is_rule = |named: &RuleId, rule: &RuleId| named == rule || named.is_builtin_like(rule, release);
        match work.judged_by() {
            // After an upgrade, a failure is no news: the copy may have been left in place because all the others fail too.
            Some(named) if is_rule(&named, self.accepted) && !self.accepted.is_of_another_release(release) => {
                // Karmada's agent may have written the health since, by a script that is held or withdrawn.
                let may_be_karmadas_word =
                    self.plan.held_change().is_some() && !self.accepted.is_verdict() && !work.was_found_unhealthy();
                // The rule in force may go by another field of the Work than the accepted one does.
                let is_real = !may_be_karmadas_word && finding_by(self.accepted, self.binding, work, work_memo).is_down;
                let is_held = on_work.is_down && !is_real;
                let effect = if is_rule(&named, in_force) { Effect::Stays } else { Effect::Unknown };
                Decision { effect: Some(effect), is_held }
            }
            Some(named) => {
                let is_in_force = is_rule(&named, in_force);
                // Karmada's agent may have written the health since, by another script than the one that is named.
                let serves = finding_by(&named, self.binding, work, work_memo).serves && !work.was_found_unhealthy();
                let is_by_named_rule =
                    named.is_verdict() || work.was_found_unhealthy() || self.plan.held_change().is_none();
                let has_stopped = self.has_served_under(named, work, serves) && !serves && is_by_named_rule;
                let by_the_agent = Finding { is_down: on_work.is_down || work.was_found_unhealthy(), ..on_work };
                let effect = if is_in_force { effect_of(by_the_agent, has_stopped) } else { Effect::Unknown };
                Decision { effect: Some(effect), is_held: on_work.is_down && !has_stopped }
            }
            // An upgrade alone changes nothing of what Karmada or an earlier agent writes.
            None if in_force.is_same_but_for_release(self.accepted) && !self.plan.may_have_leftovers() => {
                let may_be_judged = work_memo.ours || work.has_verdict() || self.cx.settings.work_status;
                Decision { effect: may_be_judged.then_some(Effect::Unknown), is_held: false }
            }
            None => Decision { effect: Some(Effect::Unknown), is_held: on_work.is_down },
        }
    }

    /// Whether the copy `serves` under `rule`, or has been seen to. If so, its failure is not that rule's doing.
    fn has_served_under(&mut self, rule: RuleId, work: &Work, serves: bool) -> bool {
        let copy = (work.cluster.clone(), rule);
        let has_served = serves || self.before.served.contains(&copy);
        if has_served {
            self.after.served.push(copy);
        }
        has_served
    }
}

/// What the binding would be told under `rule`, going by the Work.
fn finding_by(rule: &RuleId, binding: &Binding, work: &Work, work_memo: &work::Memo) -> Finding {
    if !rule.is_verdict() {
        let is_missing = work.verdict().is_some_and(|verdict| verdict.state == State::Missing);
        return Finding { is_missing, ..Finding::of_health(work.health_of(&binding.template)) };
    }
    let verdict = failover::verdict_on(binding, work, work_memo.ours);
    verdict.map(|verdict| Finding::of_verdict(&verdict, &work.history())).unwrap_or_default()
}

fn effect_of(finding: Finding, is_real: bool) -> Effect {
    if finding.is_down && !is_real {
        Effect::Turns
    } else if finding.is_waiting && !is_real {
        Effect::Unknown
    } else {
        Effect::Stays
    }
}
