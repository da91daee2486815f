//! The rules and the rollout of every kind. No I/O happens here.

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use vitals_core::{
    Kind, Settings,
    decide::{Key, Outcome, Plan, SweepVisit},
    record::{KindRecord, Notes, Record},
    rollout::{Effects, Rollout},
};
use vitals_interpreter::{HeldChange, Policy, PolicyReport, Registry};

use super::{objects::ObjectsOfKind, record::RecordAndNotes};
use crate::{
    evaluate::Rules,
    index::Graph,
    kinds,
    queue::{Job, Lane},
};

pub(crate) struct Rollouts {
    settings: Arc<Settings>,
    registry: Registry,
    /// Every kind that is propagated, scripted or recorded.
    by_kind: BTreeMap<Kind, KindRollout>,
    is_leading: bool,
    has_new_registry: bool,
    effects: Vec<KindEffects>,
}

/// One kind's rules, and how far their last change has got.
pub(crate) struct KindRollout {
    pub(crate) rules: Arc<Rules>,
    pub(crate) rollout: Rollout,
}

/// What the rollout of one kind wants done.
pub(crate) struct KindEffects {
    pub(crate) kind: Kind,
    pub(crate) effects: Effects,
}

/// A job's part in the sweep of one kind.
pub(crate) struct SweepPart {
    kind: Kind,
    pub(crate) visit: SweepVisit,
}

impl KindRollout {
    fn take_effects(&mut self) -> KindEffects {
        KindEffects { kind: self.rules.summary.kind.clone(), effects: self.rollout.take_effects() }
    }

    /// Whether `policy` turns failover on for a kind that still needs a health hook in Karmada. Karmada fails a kind
    /// over only if it has such a hook, though a placeholder is enough.
    fn lacks_placeholder(&self, policy: &Policy) -> bool {
        let turns_failover_on = self.rules.coverage.as_ref().and_then(|coverage| coverage.failover.as_ref());
        !self.rules.summary.karmada_judges && turns_failover_on.is_some_and(|origin| origin.name == policy.origin.name)
    }

    /// The hold that users have been told of, if `policy` has a part in the held rule.
    fn held_change_of(&self, policy: &Policy) -> Option<HeldChange> {
        let count = self.rollout.entry().hold.as_ref()?.count?;
        let object = kinds::involved_object(&policy.origin);
        let is_author = self.rules.summary.health_authors().iter().any(|author| author.object == object);
        is_author.then(|| HeldChange { count, confirm: self.rollout.change().confirmation() })
    }

    fn has_anything_to_record(&self) -> bool {
        *self.rollout.entry() != KindRecord::default()
    }
}

impl Rollouts {
    pub(crate) fn new(settings: Arc<Settings>) -> Self {
        Self {
            settings,
            registry: Registry::default(),
            by_kind: BTreeMap::new(),
            is_leading: false,
            has_new_registry: false,
            effects: Vec::new(),
        }
    }

    pub(crate) fn get(&self, kind: &Kind) -> Option<&KindRollout> {
        self.by_kind.get(kind)
    }

    /// What reconciles are to do now with the objects of `kind`.
    pub(crate) fn plan(&self, kind: &Kind) -> Option<&Arc<Plan>> {
        Some(self.get(kind)?.rollout.plan())
    }

    pub(crate) fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.by_kind.keys()
    }

    /// Whether the health rule of any kind is held.
    pub(crate) fn has_holds(&self) -> bool {
        self.by_kind.values().any(|of_kind| of_kind.rollout.is_held())
    }

    /// What the rollouts have asked for since the last call.
    pub(crate) fn take_effects(&mut self) -> Vec<KindEffects> {
        std::mem::take(&mut self.effects)
    }

    /// Whether a customization, a webhook or a policy has changed since the last call.
    pub(crate) fn take_registry_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_new_registry)
    }

    /// Gives a kind its rules and its rollout, unless it has them.
    pub(crate) fn add_kind(&mut self, kind: &Kind, graph: &Graph, now: Instant) {
        if self.by_kind.contains_key(kind) {
            return;
        }
        let rules = Arc::new(Rules::new(&self.registry, kind, self.settings.is_beside_karmada()));
        let mut rollout = Rollout::new(rules.summary.clone(), self.settings.clone());
        if self.is_leading {
            rollout.lead(KindRecord::default(), &ObjectsOfKind { graph, kind }, now);
        }
        let mut of_kind = KindRollout { rules, rollout };
        self.effects.push(of_kind.take_effects());
        self.by_kind.insert(kind.clone(), of_kind);
    }

    /// Puts new customizations, webhooks and policies in force, and sweeps what they change.
    pub(crate) fn set_registry(&mut self, registry: Registry, graph: &Graph, now: Instant) {
        self.registry = registry;
        self.has_new_registry = true;
        for (kind, of_kind) in &mut self.by_kind {
            of_kind.rules = Arc::new(of_kind.rules.successor(&self.registry));
            of_kind.rollout.set_rules(&of_kind.rules.summary, &ObjectsOfKind { graph, kind }, now);
            self.effects.push(of_kind.take_effects());
        }
        self.by_kind.retain(|kind, of_kind| graph.readers.has_kind(kind) || of_kind.has_anything_to_record());
        let scripted: Vec<_> = self.registry.customizations().map(|scripts| scripts.target.clone()).collect();
        for kind in &scripted {
            self.add_kind(kind, graph, now);
        }
    }

    /// Begins to lead, and sweeps the rules that differ from the record's.
    pub(crate) fn lead(&mut self, record: &Record, graph: &Graph, now: Instant) {
        for kind in record.keys() {
            self.add_kind(kind, graph, now);
        }
        self.is_leading = true;
        for (kind, of_kind) in &mut self.by_kind {
            let entry = record.get(kind).cloned().unwrap_or_default();
            of_kind.rollout.lead(entry, &ObjectsOfKind { graph, kind }, now);
            self.effects.push(of_kind.take_effects());
        }
    }

    pub(crate) fn stand_by(&mut self) {
        self.is_leading = false;
        for of_kind in self.by_kind.values_mut() {
            of_kind.rollout.stand_by();
        }
    }

    /// The sweeps that have yet to reach the key of a job that begins now. A Work with manifests of several kinds can
    /// be part of several.
    pub(crate) fn sweep_parts(&self, job: &Job) -> Vec<SweepPart> {
        let is_live = job.lane == Lane::Live;
        let mut parts = Vec::new();
        for (kind, of_kind) in &self.by_kind {
            if let Some(visit) = of_kind.rollout.claim(&job.key, is_live) {
                parts.push(SweepPart { kind: kind.clone(), visit });
            }
        }
        parts
    }

    /// Gives the outcome of a job to every hold, which counts what the held rule would do to the job's binding.
    pub(crate) fn count_for_holds(&mut self, key: &Arc<Key>, outcome: &Outcome, graph: &Graph, now: Instant) {
        self.update_holds(graph, |rollout, objects| rollout.counted(key, outcome, objects, now));
    }

    /// Gives the outcome of a job to a sweep that it had a part in.
    pub(crate) fn advance_sweep(&mut self, part: &SweepPart, key: &Arc<Key>, outcome: &Outcome, now: Instant) {
        if let Some(of_kind) = self.by_kind.get_mut(&part.kind) {
            of_kind.rollout.reconciled(key, part.visit.epoch, outcome, now);
            self.effects.push(of_kind.take_effects());
        }
    }

    /// Looks at each hold again, with the tokens that the record's `ConfigMap` is annotated with.
    pub(crate) fn recheck_holds(&mut self, tokens: &[String], graph: &Graph, now: Instant) {
        self.update_holds(graph, |rollout, objects| rollout.recheck_hold(tokens, objects, now));
    }

    fn update_holds(&mut self, graph: &Graph, update: impl Fn(&mut Rollout, &ObjectsOfKind<'_>)) {
        for (kind, of_kind) in &mut self.by_kind {
            if of_kind.rollout.is_held() {
                update(&mut of_kind.rollout, &ObjectsOfKind { graph, kind });
                self.effects.push(of_kind.take_effects());
            }
        }
    }

    /// What there is to say in the status of `policy`.
    pub(crate) fn policy_report(&self, policy: &Policy, graph: &Graph) -> PolicyReport {
        let mut report =
            PolicyReport { lacks_replace: !self.settings.replaces_binding_status, ..PolicyReport::default() };
        for (kind, of_kind) in &self.by_kind {
            if !policy.covers(kind) || !graph.readers.has_kind(kind) {
                continue;
            }
            report.kinds.push(kind.clone());
            if of_kind.lacks_placeholder(policy) {
                report.lack_placeholder.push(kind.clone());
            }
            if report.held.is_none() {
                report.held = of_kind.held_change_of(policy);
            }
        }
        report
    }

    /// What must outlive this process.
    pub(crate) fn record(&self) -> RecordAndNotes {
        let mut record = Record::new();
        for (kind, of_kind) in &self.by_kind {
            if of_kind.has_anything_to_record() {
                record.insert(kind.clone(), of_kind.rollout.entry().clone());
            }
        }
        let flags = self.settings.noted();
        let leader = if flags == Settings::default() { None } else { Some(flags) };
        RecordAndNotes { record, notes: Notes { leader } }
    }
}
