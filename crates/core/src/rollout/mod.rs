//! Bringing a change of rule to every object of its kind: the sweep, and the hold on it.

mod hold;
mod sweep;
mod tally;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

pub use hold::{HealthChange, TOKEN_ANNOTATION, annotation_on_record};
use sweep::Sweep;
use tally::Tally;

use crate::{
    Operation,
    decide::{Event, Key, Outcome, Plan, Progress, RuleSet, Settings},
    record::{Count, Entry, SWEEPING},
};

/// How long members and agents get to report on a new rule, before users are told that it is held for want of them.
const COUNT_PATIENCE: Duration = Duration::from_secs(15);

/// What a rollout may ask about the objects of its kind.
pub trait Objects {
    /// The key of each.
    fn keys(&self) -> Vec<Arc<Key>>;
    /// The keys of the bindings that have application failover, each with its number of clusters.
    fn failing_over(&self) -> Vec<(Arc<Key>, usize)>;
    /// Whether `key` is one of those.
    fn fails_over(&self, key: &Key) -> bool;
}

/// What a rollout wants done.
#[derive(Debug, Default)]
pub struct Effects {
    /// Keys to reconcile, as a sweep.
    pub wake: Vec<Arc<Key>>,
    /// What there is to tell.
    pub events: Vec<Event>,
    /// How long a sweep took that has just done what it can, and its summary if no Event has it.
    pub swept: Option<(Duration, Option<String>)>,
    /// Whether the plan, and with it the record, may have changed.
    pub replanned: bool,
}

/// One kind's rules, and how far their last change has got.
pub struct Rollout {
    settings: Arc<Settings>,
    plan: Arc<Plan>,
    entry: Entry,
    /// While the health rule is held, what it would do.
    tally: Option<Tally>,
    /// For each of the rules' parts, the digest of the rule that the last sweep was for. `None` on a standby.
    swept_for: Option<[Option<Arc<str>>; 5]>,
    sweep: Option<Sweep>,
    /// Grows each time that a sweep starts over, to tell the reconciles that began before.
    epoch: u64,
    effects: Effects,
}

impl Rollout {
    /// The rollout of a standby, which only knows what to watch.
    pub fn new(rules: Arc<RuleSet>, settings: Arc<Settings>) -> Self {
        let (entry, effects) = (Entry::default(), Effects { replanned: true, ..Effects::default() });
        let plan = Arc::new(Plan::new(rules, &entry, &settings));
        Self { settings, plan, entry, tally: None, swept_for: None, sweep: None, epoch: 0, effects }
    }

    /// What reconciles are to do now.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// What must outlive this process.
    pub fn entry(&self) -> &Entry {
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

    /// What it has asked for since the last call.
    pub fn take_effects(&mut self) -> Effects {
        std::mem::take(&mut self.effects)
    }

    /// Begins to lead from what is on record, and sweeps the rules that differ from it.
    pub fn lead(&mut self, entry: Entry, objects: &impl Objects, now: Instant) {
        self.swept_for = Some(self.plan.rules().parts().map(|(part, _)| entry.rules.get(part).cloned()));
        self.entry = entry;
        self.set_rules(&self.plan.rules().clone(), objects, now);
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
        let Some(swept_for) = &mut self.swept_for else { return };
        let mut changed = Vec::new();
        for ((part, digest), swept_for) in rules.parts().into_iter().zip(swept_for) {
            let of_templates = part == Operation::AggregateStatus.name() || part == RuleSet::MERGE;
            if digest != *swept_for && !(self.settings.agent && of_templates) {
                *swept_for = digest;
                self.entry.rules.insert(part.into(), SWEEPING.into());
                changed.push(part);
            }
        }
        if !changed.is_empty() {
            self.sweep = Some(Sweep::new(&changed, [rules, &before], self.sweep.take(), objects.keys(), now));
            self.resume_sweep(now);
        } else if before.digest() != rules.digest() {
            self.effects.wake.extend(objects.keys());
        }
        self.review_hold(objects, now);
        // An edit that leaves the rule as it is may still change the token.
        if generations(&before) != generations(rules) {
            self.announce_hold();
        }
        self.conclude(now);
    }

    /// For a reconcile of `key` that begins now: if the sweep has yet to reach it, the epoch to report back with, and
    /// whether the sweep is waiting for it. A `live` change to a key that is blocked, perhaps for days, is ordinary.
    pub fn claim(&self, key: &Key, live: bool) -> Option<(u64, bool)> {
        let pending = self.sweep.as_ref()?.position(key)?;
        Some((self.epoch, pending || !live))
    }

    /// Takes the outcome of a reconcile that began in `epoch`.
    pub fn reconciled(&mut self, key: &Arc<Key>, epoch: u64, outcome: &Outcome, now: Instant) {
        if let Some(sweep) = self.sweep.as_mut().filter(|_| epoch == self.epoch) {
            sweep.note(key, outcome);
            if outcome.progress != Progress::Waiting {
                self.conclude(now);
            }
        }
    }

    /// Whether the health rule is held.
    pub fn is_held(&self) -> bool {
        self.tally.is_some()
    }

    /// Takes the count from the outcome of any reconcile of `key`.
    pub fn counted(&mut self, key: &Arc<Key>, outcome: &Outcome, objects: &impl Objects, now: Instant) {
        let Some(tally) = &mut self.tally else { return };
        if !objects.fails_over(key) {
            tally.remove(key);
        } else if let Some((_, stakes)) = outcome.stakes.as_ref().filter(|(change, _)| *change == tally.change) {
            let mut count = Count::default();
            for stake in stakes {
                count += stake.count();
            }
            tally.set(key, count);
        }
        self.decide_hold(objects, now);
    }

    /// Looks at the hold again as time passes, with the tokens that the record's `ConfigMap` has now.
    pub fn recheck_hold(&mut self, on_record: &[String], objects: &impl Objects, now: Instant) {
        if !self.is_held() {
            return;
        }
        if self.change().reviewed(on_record).hold.is_none() {
            self.accept(objects, now);
        }
        self.decide_hold(objects, now);
        self.conclude(now);
    }

    fn replan(&mut self) {
        self.plan = Arc::new(Plan::new(self.plan.rules().clone(), &self.entry, &self.settings));
        self.effects.replanned = true;
    }

    /// Gives every key that is still stale a new reconcile.
    fn resume_sweep(&mut self, now: Instant) {
        self.epoch += 1;
        self.effects.wake.extend(self.sweep.iter_mut().flat_map(|sweep| sweep.resume(now)));
    }

    /// Reports a sweep that has done what it can, and closes one that has nothing left.
    fn conclude(&mut self, now: Instant) {
        let awaits_hold = self.tally.as_ref().is_some_and(|tally| tally.count().is_none()) || self.is_mass_failover();
        let Some(sweep) = self.sweep.as_mut().filter(|sweep| sweep.is_through() && !awaits_hold) else { return };
        sweep.report(self.plan.rules(), self.settings.agent, now, &mut self.effects);
        if sweep.stale() == 0 {
            self.sweep = None;
            let digests = self.plan.rules().parts().into_iter().zip(self.swept_for.clone().unwrap_or_default());
            self.entry.rules = digests.filter_map(|((part, _), digest)| Some((part.into(), digest?))).collect();
            self.replan();
        }
    }

    /// Starts, keeps, replaces or lifts the hold.
    fn review_hold(&mut self, objects: &impl Objects, now: Instant) {
        if self.settings.agent {
            return self.replan();
        }
        let reviewed = self.change().reviewed(&[]);
        let failing_over = if reviewed.hold.is_some() { objects.failing_over() } else { Vec::new() };
        let placements: usize = failing_over.iter().map(|(_, clusters)| clusters).sum();
        let has_count = reviewed.hold.as_ref().is_some_and(|hold| hold.count.is_some());
        let could_hold = self.settings.threshold.is_some_and(|it| has_count || placements >= it.placements as usize);
        if reviewed.hold.is_none() || !could_hold {
            return self.accept(objects, now);
        }
        self.entry = reviewed;
        self.replan();
        let change = self.plan.held_change();
        if self.tally.as_ref().map(|tally| tally.change) != change {
            let keys: Vec<_> = failing_over.into_iter().map(|(key, _)| key).collect();
            self.tally = change.map(|change| Tally::new(change, &keys, now));
            self.effects.wake.extend(keys);
            self.decide_hold(objects, now);
        }
    }

    /// Whether the held rule is known to be a mass failover. It then stays held, however the count goes on.
    fn is_mass_failover(&self) -> bool {
        let count = self.entry.hold.as_ref().and_then(|hold| hold.count);
        count.zip(self.settings.threshold).is_some_and(|(count, threshold)| threshold.holds(count))
    }

    /// Once every binding is counted, accepts the held rule or tells of the hold.
    fn decide_hold(&mut self, objects: &impl Objects, now: Instant) {
        let Some((tally, threshold)) = self.tally.as_ref().zip(self.settings.threshold) else { return };
        let Some(count) = tally.count().filter(|_| !self.is_mass_failover()) else { return };
        // Nothing of a withdrawn rule is let through, however little.
        let is_open = threshold.may_hold(count) || (self.plan.may_have_leftovers() && count.unknown > 0);
        if !is_open {
            return self.accept(objects, now);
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
            self.effects.wake.extend(objects.failing_over().into_iter().map(|(key, _)| key));
        }
        self.entry = accepted;
        self.tally = None;
        self.replan();
        if was_held {
            self.resume_sweep(now);
        }
    }

    fn announce_hold(&mut self) {
        let Some(count) = self.entry.hold.as_ref().and_then(|hold| hold.count) else { return };
        let change = self.change();
        let notice = change.notice(count);
        let about = |subject| notice.clone().about(subject, &change.rules.kind, false);
        let events: Vec<_> = change.subjects().into_iter().map(about).collect();
        self.effects.events.extend(events);
    }
}

fn generations(rules: &RuleSet) -> Vec<i64> {
    rules.health_authors().iter().map(|author| author.generation).collect()
}
