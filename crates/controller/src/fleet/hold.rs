//! The hold: a new health script may not start a mass failover until someone confirms it.
//!
//! ```text
//! script differs from the accepted one --> counting --too many would turn--> held --confirmed--> accepted
//!                                              '------------------ otherwise ------------------'
//! ```
//!
//! A count that misses many placements, as their members are away, lets the sweep go on but accepts nothing. It is
//! taken again when a member is back.

use std::{collections::BTreeMap, sync::Arc};

use vitals_core::{
    Binding, Health, Kind, Operation, Version,
    json::digest_of,
    record::{Count, Hold, Threshold},
};
use vitals_interpreter::{Rule, Script};

use super::{Cached, Fleet, Found, Plan, Source, cache::State};
use crate::{
    Role,
    events::{Notice, Novelty, Reason},
    queue::{Key, Lane},
};

/// A request to count what one edit would do.
#[derive(Clone)]
pub(crate) struct Counting {
    pub(crate) kind: Kind,
    digest: Arc<str>,
    generation: i64,
}

/// What there is to count.
pub(crate) enum ToCount {
    /// Nothing: the edit was confirmed or replaced.
    Obsolete,
    /// A member is still being listed.
    NotYet,
    /// The member objects of the Healthy placements that can fail over, and how many more have never been seen.
    Objects { plan: Arc<Plan>, objects: Vec<Cached>, unseen: usize },
}

impl Fleet {
    pub(super) fn hold(&self, kind: &Kind) -> Option<&Hold> {
        self.kinds.get(kind)?.entry.hold.as_ref()
    }

    fn threshold(&self) -> Option<Threshold> {
        match self.options.role {
            Role::Central { hold, .. } => hold,
            Role::Agent { .. } => None,
        }
    }

    fn health_script(&self, kind: &Kind) -> Option<Arc<Script>> {
        match self.kinds.get(kind)?.plan.rules.of(Operation::InterpretHealth) {
            Rule::Script(script) => Some(script.clone()),
            _ => None,
        }
    }

    fn failing_over(&self, kind: &Kind) -> impl Iterator<Item = &Arc<Binding>> {
        let names = self.kinds.get(kind).into_iter().flat_map(|state| state.bindings.values());
        names.filter_map(|name| self.binding(name)).filter(|binding| binding.fails_over)
    }

    pub(crate) fn is_counting(&self, kind: &Kind) -> bool {
        self.hold(kind).is_some_and(|hold| hold.count.is_none())
    }

    /// Whether a member object at `version` must stay Healthy for now. One that changed after the edit is judged as
    /// Karmada would judge it. A status that `differs` from the Work's shows such a change too, even one that
    /// happened while nobody was watching.
    pub(crate) fn holds(&self, kind: &Kind, cluster: &str, version: &Version, differs: bool) -> bool {
        let reflection_changed =
            || self.sweeps.get(kind).is_some_and(|sweep| sweep.operations.contains(&Operation::InterpretStatus));
        self.hold(kind).is_some_and(|hold| hold.covers(cluster, version) && (!differs || reflection_changed()))
    }

    /// Starts, keeps, replaces or lifts the hold, after a change of rules or annotations.
    pub(super) fn review_hold(&mut self, kind: &Kind) {
        let accepted = self.kinds.get(kind).and_then(|state| state.entry.accepted_health.as_ref());
        let doubted =
            self.health_script(kind).filter(|script| Some(&script.digest) != accepted && !script.origin.confirmed);
        let placements = || self.failing_over(kind).map(|binding| binding.clusters.len()).sum::<usize>();
        let Some(script) = doubted.filter(|_| self.could_hold(placements())) else { return self.accept(kind) };
        let (digest, generation) = (script.digest.clone(), script.origin.generation);
        if let Some(hold) = self.hold(kind).filter(|hold| hold.digest == digest && hold.generation == generation) {
            // The last leader may have had other flags.
            if hold.count.is_some_and(|count| !self.is_mass_failover(count)) {
                self.accept(kind);
            }
            return;
        }
        self.kind_state(kind).entry.hold =
            Some(Hold { digest, generation, count: None, member_versions: BTreeMap::new() });
        for source in self.caches.keys().filter(|source| source.kind == *kind).cloned().collect::<Vec<_>>() {
            self.mark_member_version(&source);
        }
        self.resume_hold(kind);
    }

    fn could_hold(&self, placements: usize) -> bool {
        self.threshold().is_some_and(|threshold| placements >= threshold.placements as usize)
    }

    fn is_mass_failover(&self, count: Count) -> bool {
        self.threshold().is_some_and(|threshold| threshold.holds(count))
    }

    fn accept(&mut self, kind: &Kind) {
        let digest = self.health_script(kind).filter(|_| self.options.is_central()).map(|script| script.digest.clone());
        self.kind_state(kind).entry.accepted_health = digest;
        self.lift(kind);
    }

    fn lift(&mut self, kind: &Kind) {
        if self.kind_state(kind).entry.hold.take().is_none() {
            return;
        }
        self.outlets.record.notify_one();
        self.resume_sweep(kind);
        // A placement can also be held after the sweep has passed it.
        for key in self.keys_of(kind).iter().filter(|key| self.memo(key).held() > 0) {
            self.wake(key, Some(Lane::Sweep));
        }
    }

    /// Brings a member's objects under a hold, or into a new count, once they are listed.
    pub(super) fn review_listed(&mut self, source: &Source) {
        if self.hold(&source.kind).is_some() {
            self.mark_member_version(source);
        } else if self.leading.is_some() && source.cluster.is_some() {
            self.review_hold(&source.kind);
        }
    }

    /// Notes the newest object of a member that a hold has not seen yet.
    fn mark_member_version(&mut self, source: &Source) {
        let hold = self.kinds.get_mut(&source.kind).and_then(|state| state.entry.hold.as_mut());
        let cache = self.caches.get(source).filter(|cache| !matches!(cache.state, State::Listing(_)));
        if let (Some(hold), Some(cache), Some(cluster)) = (hold, cache, &source.cluster)
            && let Some(newest) = cache.objects.values().map(|object| &object.version).max()
        {
            hold.member_versions.entry(cluster.clone()).or_insert_with(|| newest.clone());
            self.outlets.record.notify_one();
        }
    }

    /// Asks for the count of a hold that has none, and tells of one that has: its Event may have expired.
    pub(super) fn resume_hold(&self, kind: &Kind) {
        let Some((hold, counts)) = self.hold(kind).zip(self.leading.as_ref()) else { return };
        let Some(Count { turning, healthy }) = hold.count else {
            _ = counts.send(Counting { kind: kind.clone(), digest: hold.digest.clone(), generation: hold.generation });
            return;
        };
        let Some(script) = self.health_script(kind) else { return };
        let message = format!(
            "the health script would turn {turning} of {healthy} Healthy placements of {kind} with application \
             failover Unhealthy, so those changes are held; correct the script, or confirm with: {}",
            script.origin.confirmation(),
        );
        let notice = Notice { reason: Reason::ReevaluationHeld, message, identity: digest_of(&hold.generation) };
        self.outlets.events.tell(kind, script.origin.as_ref().into(), notice, Novelty::MaybeTold);
    }

    fn awaits(&self, counting: &Counting) -> bool {
        self.hold(&counting.kind).is_some_and(|hold| {
            hold.count.is_none() && hold.digest == counting.digest && hold.generation == counting.generation
        })
    }

    pub(crate) fn to_count(&self, counting: &Counting) -> ToCount {
        let kind = &counting.kind;
        let Some(plan) = self.plan(kind).filter(|_| self.awaits(counting)) else { return ToCount::Obsolete };
        let (mut objects, mut unseen) = (Vec::new(), 0);
        for binding in self.failing_over(kind) {
            for work in self.group(&Key::Binding(binding.name.clone())).1.iter().filter(|work| binding.owns(work)) {
                let manifest = work.member_objects().find(|(_, object)| **object == binding.template);
                if manifest.and_then(|(ordinal, _)| work.report(ordinal)?.health) != Some(Health::Healthy) {
                    continue;
                }
                match self.find(Some(&work.cluster), &binding.template) {
                    Found::Object { object, .. } => objects.push(object),
                    Found::NotYet(_) => return ToCount::NotYet,
                    // Its turn comes when the member is back, so it is counted as it was last seen.
                    Found::Unavailable { .. } => {
                        let cache =
                            self.caches.get(&Source { kind: kind.clone(), cluster: Some(work.cluster.clone()) });
                        match cache.and_then(|cache| cache.objects.get(&binding.template.name)) {
                            Some(object) => objects.push(object.clone()),
                            None => unseen += 1,
                        }
                    }
                    Found::Absent => {}
                }
            }
        }
        ToCount::Objects { plan, objects, unseen }
    }

    /// Holds or accepts an edit, by a count that had to leave out `unseen` placements.
    pub(crate) fn counted(&mut self, counting: &Counting, count: Count, unseen: usize) {
        let kind = &counting.kind;
        if !self.awaits(counting) {
            return;
        }
        if self.is_mass_failover(count) {
            self.kind_state(kind).entry.hold.iter_mut().for_each(|hold| hold.count = Some(count));
            self.outlets.record.notify_one();
            self.resume_sweep(kind);
            return self.resume_hold(kind);
        }
        if self.could_hold(unseen) {
            self.lift(kind);
        } else {
            self.accept(kind);
        }
        self.conclude_sweep(kind);
    }
}
