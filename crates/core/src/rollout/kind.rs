//! One kind's rules, and how far their last change has got.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    effects::Effects,
    hold::HealthChange,
    sweep::{RuleChange, Sweep},
    tally::Tally,
};
use crate::{
    Operation, Settings,
    decide::{Key, Outcome, Plan, Progress, SweepVisit},
    mass_failover::Count,
    record::{KindRecord, SWEEPING},
    rules::RuleSet,
};

/// How long members and agents get to report on a new rule, before users are told that it is held for want of them.
const COUNT_PATIENCE: Duration = Duration::from_secs(15);

/// What a rollout may ask about the objects of its kind.
pub trait Objects {
    /// The key of each.
    fn keys(&self) -> Vec<Arc<Key>>;
    /// The bindings that have application failover.
    fn failing_over(&self) -> Vec<FailingOver>;
    /// Whether `key` is one of those.
    fn fails_over(&self, key: &Key) -> bool;
}

/// A binding that has application failover.
pub struct FailingOver {
    /// Its key.
    pub key: Arc<Key>,
    /// How many clusters it is in.
    pub clusters: usize,
}

/// One kind's rules, with the sweep and the hold that their last change has started.
pub struct Rollout {
    settings: Arc<Settings>,
    plan: Arc<Plan>,
    entry: KindRecord,
    /// By part of the rules, the digest that the last sweep was started for. `None` on a standby.
    swept_for: Option<BTreeMap<String, Arc<str>>>,
    sweep: Option<Sweep>,
    /// Grows each time that a sweep starts over, to tell the reconciles that began before.
    epoch: u64,
    /// While the health rule is held, what it would do.
    tally: Option<Tally>,
    effects: Effects,
}

impl Rollout {
    /// The rollout of a standby, which only knows what to watch.
    pub fn new(rules: Arc<RuleSet>, settings: Arc<Settings>) -> Self {
        let entry = KindRecord::default();
        Self {
            plan: Arc::new(Plan::new(rules, &entry, &settings)),
            settings,
            entry,
            swept_for: None,
            sweep: None,
            epoch: 0,
            tally: None,
            effects: Effects { replanned: true, ..Effects::default() },
        }
    }

    /// What reconciles are to do now.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// What must outlive this process.
    pub fn entry(&self) -> &KindRecord {
        &self.entry
    }

    /// The change from the accepted health rule to the one in force.
    pub fn change(&self) -> HealthChange<'_> {
        HealthChange { entry: &self.entry, rules: self.plan.rules(), settings: &self.settings }
    }

    /// How many keys a change of rule has yet to reach.
    pub fn stale(&self) -> usize {
        self.sweep.as_ref().map_or(0, Sweep::stale)
    }

    /// Whether the health rule is held.
    pub fn is_held(&self) -> bool {
        self.tally.is_some()
    }

    /// What it has asked for since the last call.
    pub fn take_effects(&mut self) -> Effects {
        std::mem::take(&mut self.effects)
    }

    /// Begins to lead from what is on record, and sweeps the rules that differ from it.
    pub fn lead(&mut self, entry: KindRecord, objects: &impl Objects, now: Instant) {
        let rules = self.plan.rules().clone();
        let mut on_record = entry.rules.clone();
        on_record.retain(|name, _| rules.parts().iter().any(|part| part.name == name));
        self.swept_for = Some(on_record);
        self.entry = entry;
        self.set_rules(&rules, objects, now);
        // The Event of a hold that is inherited may have expired.
        self.announce_hold();
    }

    /// Stops leading.
    pub fn stand_by(&mut self) {
        self.swept_for = None;
        self.sweep = None;
        self.tally = None;
    }

    /// Puts `rules` in force, and sweeps what they change. A sweep that is under way gives way.
    pub fn set_rules(&mut self, rules: &Arc<RuleSet>, objects: &impl Objects, now: Instant) {
        let before = self.plan.rules().clone();
        self.plan = Arc::new(Plan::new(rules.clone(), &self.entry, &self.settings));
        self.effects.replanned = true;
        if self.swept_for.is_none() {
            return;
        }
        let changed_parts = self.mark_changed_parts(rules);
        if !changed_parts.is_empty() {
            let change = RuleChange { before: &before, after: rules, parts: &changed_parts };
            self.sweep = Some(Sweep::new(&change, self.sweep.take(), objects.keys(), now));
            self.resume_sweep(now);
        } else if before.digest() != rules.digest() {
            self.effects.wake.extend(objects.keys());
        }
        self.review_hold(objects, now);
        // An edit that leaves the rule as it is may still change the token.
        if before.health_author_generations() != rules.health_author_generations() {
            self.announce_hold();
        }
        self.conclude_sweep(now);
    }

    /// Puts on record that the parts of `rules` which differ from the last sweep's are being swept. Returns their names.
    fn mark_changed_parts(&mut self, rules: &RuleSet) -> Vec<&'static str> {
        let Some(swept_for) = &mut self.swept_for else { return Vec::new() };
        let mut changed = Vec::new();
        for part in rules.parts() {
            let is_of_templates = part.name == Operation::AggregateStatus.name() || part.name == RuleSet::MERGE;
            if part.digest.as_ref() == swept_for.get(part.name) || (self.settings.is_agent && is_of_templates) {
                continue;
            }
            match part.digest {
                Some(digest) => swept_for.insert(part.name.into(), digest),
                None => swept_for.remove(part.name),
            };
            self.entry.rules.insert(part.name.into(), SWEEPING.into());
            changed.push(part.name);
        }
        changed
    }

    /// The part in the sweep of a reconcile of `key` that begins now, if the sweep has yet to reach it.
    ///
    /// A key can be blocked for days, so a live change to one is an ordinary change that the sweep does not await.
    pub fn claim(&self, key: &Key, is_live: bool) -> Option<SweepVisit> {
        let sweep = self.sweep.as_ref()?;
        if sweep.is_pending(key) {
            Some(SweepVisit { epoch: self.epoch, is_awaited: true })
        } else if sweep.is_blocked(key) {
            Some(SweepVisit { epoch: self.epoch, is_awaited: !is_live })
        } else {
            None
        }
    }

    /// Takes the outcome of a reconcile that began in `epoch`.
    pub fn reconciled(&mut self, key: &Arc<Key>, epoch: u64, outcome: &Outcome, now: Instant) {
        let Some(sweep) = &mut self.sweep else { return };
        if epoch != self.epoch {
            return;
        }
        sweep.note(key, outcome);
        if outcome.progress != Progress::Waiting {
            self.conclude_sweep(now);
        }
    }

    /// Takes the count from the outcome of any reconcile of `key`.
    pub fn counted(&mut self, key: &Arc<Key>, outcome: &Outcome, objects: &impl Objects, now: Instant) {
        let Some(tally) = &mut self.tally else { return };
        if !objects.fails_over(key) {
            tally.remove(key);
        } else if let Some(held) = &outcome.held
            && held.change == tally.change
        {
            let mut count = Count::default();
            for impact in &held.impacts {
                count += impact.count();
            }
            tally.set(key, count);
        }
        self.decide_hold(objects, now);
    }

    /// Looks at the hold again as time passes, with the tokens that the record's `ConfigMap` has now.
    pub fn recheck_hold(&mut self, tokens_on_record: &[String], objects: &impl Objects, now: Instant) {
        if !self.is_held() {
            return;
        }
        if self.change().reviewed(tokens_on_record).hold.is_none() {
            self.accept(objects, now);
        }
        self.decide_hold(objects, now);
        self.conclude_sweep(now);
    }

    fn replan(&mut self) {
        self.plan = Arc::new(Plan::new(self.plan.rules().clone(), &self.entry, &self.settings));
        self.effects.replanned = true;
    }

    /// Gives every key that is still stale a new reconcile.
    fn resume_sweep(&mut self, now: Instant) {
        self.epoch += 1;
        if let Some(sweep) = &mut self.sweep {
            self.effects.wake.extend(sweep.resume(now));
        }
    }

    /// Reports a sweep that has done what it can, and closes one that has nothing left.
    fn conclude_sweep(&mut self, now: Instant) {
        let is_counting = self.tally.as_ref().is_some_and(|tally| tally.count().is_none());
        if is_counting || self.is_mass_failover() {
            return;
        }
        let Some(sweep) = &mut self.sweep else { return };
        if !sweep.is_through() {
            return;
        }
        sweep.report(self.plan.rules(), &self.settings, now, &mut self.effects);
        if sweep.stale() == 0 {
            self.sweep = None;
            self.entry.rules = self.swept_for.clone().unwrap_or_default();
            self.replan();
        }
    }

    /// Starts, keeps, replaces or lifts the hold.
    fn review_hold(&mut self, objects: &impl Objects, now: Instant) {
        if self.settings.is_agent {
            self.replan();
            return;
        }
        let reviewed = self.change().reviewed(&[]);
        let (Some(hold), Some(threshold)) = (&reviewed.hold, self.settings.threshold) else {
            self.accept(objects, now);
            return;
        };
        let failing_over = objects.failing_over();
        let placements: usize = failing_over.iter().map(|binding| binding.clusters).sum();
        // A hold that users have been told of is not lifted merely because bindings have gone.
        if hold.count.is_none() && placements < threshold.placements as usize {
            self.accept(objects, now);
            return;
        }

        self.entry = reviewed;
        self.replan();
        let change = self.plan.held_change();
        if self.tally.as_ref().map(|tally| tally.change) != change {
            let keys: Vec<_> = failing_over.into_iter().map(|binding| binding.key).collect();
            self.tally = change.map(|change| Tally::new(change, &keys, now));
            self.effects.wake.extend(keys);
            self.decide_hold(objects, now);
        }
    }

    /// The count that users have been told of.
    fn announced_count(&self) -> Option<Count> {
        self.entry.hold.as_ref()?.count
    }

    /// Whether the held rule is known to be a mass failover. It then stays held, however the count goes on.
    fn is_mass_failover(&self) -> bool {
        match (self.announced_count(), self.settings.threshold) {
            (Some(count), Some(threshold)) => threshold.holds(count),
            _ => false,
        }
    }

    /// Once every binding is counted, accepts the held rule or tells of the hold.
    fn decide_hold(&mut self, objects: &impl Objects, now: Instant) {
        let (Some(tally), Some(threshold)) = (&self.tally, self.settings.threshold) else { return };
        let Some(count) = tally.count() else { return };
        if self.is_mass_failover() {
            return;
        }
        // Nothing of a withdrawn rule is let through, however little.
        let has_leftovers = self.plan.may_have_leftovers() && count.unknown > 0;
        if !threshold.may_hold(count) && !has_leftovers {
            self.accept(objects, now);
            return;
        }
        let is_overdue = now.duration_since(tally.began) >= COUNT_PATIENCE;
        let Some(hold) = &mut self.entry.hold else { return };
        if threshold.holds(count) || (is_overdue && hold.count.is_none()) {
            hold.count = Some(count);
            self.effects.replanned = true;
            self.announce_hold();
        }
    }

    fn accept(&mut self, objects: &impl Objects, now: Instant) {
        let accepted = self.change().accepted();
        let was_held = self.entry.hold.is_some();
        // What an agent has judged by this rule may have been held already, and so may a placement that the sweep has passed.
        if was_held || accepted.accepted_health != self.entry.accepted_health {
            self.effects.wake.extend(objects.failing_over().into_iter().map(|binding| binding.key));
        }
        self.entry = accepted;
        self.tally = None;
        self.replan();
        if was_held {
            self.resume_sweep(now);
        }
    }

    fn announce_hold(&mut self) {
        let Some(count) = self.announced_count() else { return };
        let events = self.change().events(count);
        self.effects.events.extend(events);
    }
}
