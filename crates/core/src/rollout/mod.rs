//! Bringing a change of rule to every object of its kind: the sweep, and the hold on it.

mod hold;
mod sweep;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

pub use hold::Tally;
use hold::{Ruling, Suspect};
use sweep::Sweep;

use crate::{
    Operation, Version,
    decide::{Event, Key, Notice, Outcome, Plan, Progress, RuleSet, Settings},
    json::digest_of,
    record::{Entry, Hold, SWEEPING},
};

/// What a rollout may ask about the objects of its kind.
pub trait Objects {
    /// The key of each.
    fn keys(&self) -> Vec<Arc<Key>>;
    /// The keys of the bindings that have application failover, each with its number of clusters.
    fn failing_over(&self) -> Vec<(Arc<Key>, usize)>;
    /// For each member that is listed, the version of its newest object.
    fn newest(&self) -> Vec<(Arc<str>, Version)>;
}

/// What a rollout wants done.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Effects {
    /// Keys to reconcile, as a sweep.
    pub wake: Vec<Arc<Key>>,
    /// What there is to tell.
    pub events: Vec<Event>,
    /// Whether to take the count that [`Rollout::to_count`] describes.
    pub count: bool,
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
    /// What the health rule in doubt has been let turn, in the members that could be counted.
    tally: Option<Tally>,
    /// Whether a member has been listed since the count began, which may have missed it.
    recount: bool,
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
        Self { settings, plan, entry, tally: None, recount: false, swept_for: None, sweep: None, epoch: 0, effects }
    }

    /// What reconciles are to do now.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// What must outlive this process.
    pub fn record(&self) -> (&Entry, Option<&Tally>) {
        (&self.entry, self.tally.as_ref())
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
    pub fn lead(&mut self, entry: Entry, tally: Option<Tally>, objects: &impl Objects, now: Instant) {
        self.swept_for = Some(self.plan.rules().parts().map(|(part, _)| entry.rules.get(part).cloned()));
        let inherited = entry.hold.clone();
        (self.entry, self.tally) = (entry, tally);
        self.set_rules(&self.plan.rules().clone(), objects, now);
        if self.entry.hold == inherited {
            self.announce_hold();
        }
    }

    /// Stops leading.
    pub fn stand_by(&mut self) {
        (self.swept_for, self.sweep) = (None, None);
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
        self.replan();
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

    /// Brings a member's objects under the hold, or into a new count, now that they are listed.
    pub fn listed(&mut self, objects: &impl Objects, now: Instant) {
        if self.swept_for.is_some() && self.plan.rules().suspect().is_some() {
            self.recount = self.to_count().is_some();
            self.review_hold(objects, now);
            self.replan();
        }
    }

    /// The count so far of a hold that has to be decided. Add the preview of each binding that can fail over.
    pub fn to_count(&self) -> Option<Tally> {
        let hold = self.entry.hold.as_ref().filter(|hold| hold.count.is_none() && self.swept_for.is_some())?;
        Some(Tally::resume(&hold.digest, hold.generation, self.tally.as_ref()))
    }

    /// Holds or accepts the rule that `tally` is for, unless it has been confirmed or replaced meanwhile.
    pub fn counted(&mut self, tally: Tally, objects: &impl Objects, now: Instant) {
        let Some(hold) = self.entry.hold.as_mut().filter(|hold| hold.count.is_none() && tally.is_for(hold)) else {
            return;
        };
        match tally.ruling(self.settings.threshold) {
            Ruling::Hold => {
                (hold.count, self.tally) = (Some(tally.count()), None);
                self.resume_sweep(now);
                self.announce_hold();
            }
            Ruling::Accept => self.accept(objects, now),
            Ruling::NotYet => {
                self.tally = Some(tally.closed());
                if !std::mem::take(&mut self.recount) {
                    self.lift(objects, now);
                }
            }
        }
        self.replan();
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
        let Some(sweep) = self.sweep.as_mut().filter(|sweep| sweep.is_through() && self.entry.hold.is_none()) else {
            return;
        };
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
        let threshold = self.settings.threshold;
        let doubted =
            self.plan.rules().suspect().filter(|rule| Some(&rule.digest) != self.entry.accepted_health.as_ref());
        let could_hold = |rule: &Suspect| {
            let earlier = Tally::resume(&rule.digest, rule.generation, self.tally.as_ref());
            earlier.could_hold(threshold, objects.failing_over().iter().map(|(_, clusters)| clusters).sum())
        };
        let Some(Suspect { digest, generation, .. }) = doubted.filter(could_hold) else {
            return self.accept(objects, now);
        };
        match self.entry.hold.as_ref().filter(|hold| hold.digest == digest && hold.generation == generation) {
            // The last leader may have had other flags.
            Some(Hold { count: Some(count), .. }) if !threshold.is_some_and(|threshold| threshold.holds(*count)) => {
                self.accept(objects, now);
            }
            Some(_) => {}
            None => {
                self.entry.hold = Some(Hold { digest, generation, count: None, member_versions: [].into() });
                self.effects.count = true;
            }
        }
        if let Some(hold) = &mut self.entry.hold {
            for (cluster, version) in objects.newest() {
                hold.member_versions.entry(cluster).or_insert(version);
            }
        }
    }

    fn accept(&mut self, objects: &impl Objects, now: Instant) {
        self.entry.accepted_health = self.plan.rules().holdable().filter(|_| !self.settings.agent);
        self.tally = None;
        self.lift(objects, now);
    }

    fn lift(&mut self, objects: &impl Objects, now: Instant) {
        if self.entry.hold.take().is_some() {
            self.resume_sweep(now);
            // A placement can also be held after the sweep has passed it.
            self.effects.wake.extend(objects.failing_over().into_iter().map(|(key, _)| key));
        }
    }

    /// Asks for the count of a hold that has none, and tells of one that has: its Event may have expired.
    fn announce_hold(&mut self) {
        let (Some(hold), rules) = (&self.entry.hold, self.plan.rules()) else { return };
        self.effects.count |= hold.count.is_none();
        if let Some((notice, rule)) = hold.count.and_then(|count| rules.held(count)).zip(rules.suspect()) {
            let notice = Notice { identity: digest_of(&hold.generation), ..notice };
            self.effects
                .events
                .extend(rule.subjects.into_iter().map(|subject| notice.clone().about(subject, &rules.kind, false)));
        }
    }
}
