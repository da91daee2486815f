//! The hold: a new health script may not start a mass failover until someone confirms it.
//!
//! ```text
//! script differs from the accepted one --> counting --too many would turn--> held --confirmed--> accepted
//!                                              '------------------ otherwise ------------------'
//! ```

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
    queue::Key,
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
    /// The member objects of the Healthy placements that can fail over.
    Objects(Arc<Plan>, Vec<Cached>),
}

impl Fleet {
    fn hold(&self, kind: &Kind) -> Option<&Hold> {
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
        let could_hold = |threshold: Threshold| placements() >= threshold.placements as usize;
        let Some(script) = doubted.filter(|_| self.threshold().is_some_and(could_hold)) else {
            return self.accept(kind);
        };
        let (digest, generation) = (script.digest.clone(), script.origin.generation);
        if self.hold(kind).is_some_and(|hold| hold.digest == digest && hold.generation == generation) {
            return;
        }
        self.kind_state(kind).entry.hold =
            Some(Hold { digest, generation, count: None, member_versions: BTreeMap::new() });
        for source in self.caches.keys().filter(|source| source.kind == *kind).cloned().collect::<Vec<_>>() {
            self.mark_member_version(&source);
        }
        self.resume_count(kind);
    }

    fn accept(&mut self, kind: &Kind) {
        let digest = self.health_script(kind).filter(|_| self.options.is_central()).map(|script| script.digest.clone());
        let entry = &mut self.kind_state(kind).entry;
        entry.accepted_health = digest;
        if entry.hold.take().is_some() {
            self.resume_sweep(kind);
        }
    }

    /// Notes the newest object of a member that a hold has not seen yet.
    pub(super) fn mark_member_version(&mut self, source: &Source) {
        let hold = self.kinds.get_mut(&source.kind).and_then(|state| state.entry.hold.as_mut());
        let cache = self.caches.get(source).filter(|cache| !matches!(cache.state, State::Listing(_)));
        if let (Some(hold), Some(cache), Some(cluster)) = (hold, cache, &source.cluster)
            && let Some(newest) = cache.objects.values().map(|object| &object.version).max()
        {
            hold.member_versions.entry(cluster.clone()).or_insert_with(|| newest.clone());
            self.outlets.record.notify_one();
        }
    }

    /// Asks for the count of a hold that has none.
    pub(super) fn resume_count(&self, kind: &Kind) {
        if let Some((hold, counts)) = self.hold(kind).filter(|hold| hold.count.is_none()).zip(self.leading.as_ref()) {
            _ = counts.send(Counting { kind: kind.clone(), digest: hold.digest.clone(), generation: hold.generation });
        }
    }

    fn awaits(&self, counting: &Counting) -> bool {
        self.hold(&counting.kind).is_some_and(|hold| {
            hold.count.is_none() && hold.digest == counting.digest && hold.generation == counting.generation
        })
    }

    pub(crate) fn to_count(&self, counting: &Counting) -> ToCount {
        let kind = &counting.kind;
        let Some(plan) = self.plan(kind).filter(|_| self.awaits(counting)) else { return ToCount::Obsolete };
        let mut objects = Vec::new();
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
                        objects.extend(cache.and_then(|cache| cache.objects.get(&binding.template.name)).cloned());
                    }
                    Found::Absent => {}
                }
            }
        }
        ToCount::Objects(plan, objects)
    }

    /// Holds or accepts an edit, by its count.
    pub(crate) fn counted(&mut self, counting: &Counting, count: Count) {
        let kind = &counting.kind;
        let Some(script) = self.health_script(kind).filter(|_| self.awaits(counting)) else { return };
        self.outlets.record.notify_one();
        if !self.threshold().is_some_and(|threshold| threshold.holds(count)) {
            self.accept(kind);
            return self.conclude_sweep(kind);
        }
        self.kind_state(kind).entry.hold.iter_mut().for_each(|hold| hold.count = Some(count));
        self.resume_sweep(kind);
        let (Count { turning, healthy }, generation) = (count, counting.generation);
        let message = format!(
            "the health script would turn {turning} of {healthy} Healthy placements of {kind} with application \
             failover Unhealthy, so those changes are held; correct the script, or confirm with: {}",
            script.origin.confirmation(),
        );
        let notice = Notice { reason: Reason::ReevaluationHeld, message, identity: digest_of(&generation) };
        self.outlets.events.tell(kind, script.origin.as_ref().into(), notice, Novelty::MaybeTold);
    }
}
