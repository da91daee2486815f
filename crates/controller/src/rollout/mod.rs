//! The rules in force for each kind, and the sweeps and holds that their changes start.

pub mod policies;
pub mod record;

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use vitals_core::{
    Kind, Settings,
    decide::Key,
    record::{KindRecord, Notes, Record},
    rollout::{Effects, FailingOver, Objects, Rollout},
};
use vitals_interpreter::{HeldChange, Policy, PolicyReport, Registry};

use crate::{
    evaluate::Rules,
    index::{Index, Source},
    kinds,
};

pub struct Rollouts {
    settings: Arc<Settings>,
    registry: Registry,
    /// Every kind that is propagated, scripted or recorded.
    kinds: BTreeMap<Kind, (Arc<Rules>, Rollout)>,
    leading: bool,
    pub(crate) registry_changed: bool,
    effects: Vec<(Kind, Effects)>,
}

/// The objects of one kind.
pub(crate) struct OfKind<'a>(pub(crate) &'a Index, pub(crate) &'a Kind);

impl Objects for OfKind<'_> {
    fn keys(&self) -> Vec<Arc<Key>> {
        self.0.readers(self.0.sources(self.1))
    }

    fn failing_over(&self) -> Vec<FailingOver> {
        let placed = |key: Arc<Key>| Some(FailingOver { clusters: self.0.group(&key)?.fails_over_in? as usize, key });
        self.0.readers([Source { kind: self.1.clone(), cluster: None }]).into_iter().filter_map(placed).collect()
    }

    fn fails_over(&self, key: &Key) -> bool {
        self.0.group(key).is_some_and(|group| group.fails_over_in.is_some() && group.kind.as_ref() == Some(self.1))
    }
}

impl Rollouts {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            settings,
            registry: Registry::default(),
            kinds: BTreeMap::new(),
            leading: false,
            registry_changed: false,
            effects: Vec::new(),
        }
    }

    pub fn get(&self, kind: &Kind) -> Option<&(Arc<Rules>, Rollout)> {
        self.kinds.get(kind)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Kind, &Rollout)> {
        self.kinds.iter().map(|(kind, (_, rollout))| (kind, rollout))
    }

    pub(crate) fn take_effects(&mut self) -> Vec<(Kind, Effects)> {
        std::mem::take(&mut self.effects)
    }

    /// Changes the rollout of one kind, if it has one.
    pub fn update(&mut self, kind: &Kind, change: impl FnOnce(&mut Rollout)) {
        if let Some((_, rollout)) = self.kinds.get_mut(kind) {
            change(rollout);
            self.effects.push((kind.clone(), rollout.take_effects()));
        }
    }

    /// Gives a kind its rules, unless it has them.
    pub(crate) fn take_on(&mut self, kind: &Kind, index: &Index, now: Instant) {
        if !self.kinds.contains_key(kind) {
            let (rules, leading) =
                (Arc::new(Rules::new(&self.registry, kind, self.settings.is_beside_karmada())), self.leading);
            self.kinds
                .insert(kind.clone(), (rules.clone(), Rollout::new(rules.summary.clone(), self.settings.clone())));
            self.update(kind, |rollout| {
                if leading {
                    rollout.lead(KindRecord::default(), &OfKind(index, kind), now);
                }
            });
        }
    }

    /// Puts new customizations, webhooks and policies in force, and sweeps what they change.
    pub(crate) fn set_registry(&mut self, registry: Registry, index: &Index, now: Instant) {
        (self.registry, self.registry_changed) = (registry, true);
        for (kind, (rules, rollout)) in &mut self.kinds {
            *rules = Arc::new(rules.successor(&self.registry));
            rollout.set_rules(&rules.summary, &OfKind(index, kind), now);
            self.effects.push((kind.clone(), rollout.take_effects()));
        }
        self.kinds.retain(|kind, (_, rollout)| {
            index.sources(kind).next().is_some() || *rollout.entry() != KindRecord::default()
        });
        for kind in self.registry.customizations().map(|scripts| scripts.target.clone()).collect::<Vec<_>>() {
            self.take_on(&kind, index, now);
        }
    }

    /// Begins to lead, and sweeps the rules that differ from the record's.
    pub fn lead(&mut self, record: &Record, index: &Index, now: Instant) {
        for kind in record.keys() {
            self.take_on(kind, index, now);
        }
        self.leading = true;
        for (kind, (_, rollout)) in &mut self.kinds {
            rollout.lead(record.get(kind).cloned().unwrap_or_default(), &OfKind(index, kind), now);
            self.effects.push((kind.clone(), rollout.take_effects()));
        }
    }

    /// The kinds whose health rule is held.
    pub fn held(&self) -> Vec<Kind> {
        self.iter().filter(|(_, rollout)| rollout.is_held()).map(|(kind, _)| kind.clone()).collect()
    }

    /// Looks at each hold again, with the tokens that the record's `ConfigMap` is annotated with.
    pub fn recheck_holds(&mut self, tokens: &[String], index: &Index, now: Instant) {
        for kind in self.held() {
            self.update(&kind, |rollout| rollout.recheck_hold(tokens, &OfKind(index, &kind), now));
        }
    }

    pub(crate) fn stand_by(&mut self) {
        self.leading = false;
        self.kinds.values_mut().for_each(|(_, rollout)| rollout.stand_by());
    }

    /// What there is to say in the status of `policy`.
    pub fn report(&self, policy: &Policy, index: &Index) -> PolicyReport {
        let mut report =
            PolicyReport { lacks_replace: !self.settings.replaces_binding_status, ..PolicyReport::default() };
        for (kind, (rules, rollout)) in &self.kinds {
            if !policy.covers(kind) || index.sources(kind).next().is_none() {
                continue;
            }
            report.kinds.push(kind.clone());
            let enabler = rules.coverage.as_ref().and_then(|coverage| coverage.failover.as_ref());
            let lacks_hook =
                !rules.summary.karmada_judges && enabler.is_some_and(|origin| origin.name == policy.origin.name);
            report.lack_placeholder.extend(lacks_hook.then(|| kind.clone()));
            let object = kinds::involved_object(&policy.origin);
            let is_author = rules.summary.health_authors().iter().any(|author| author.object == object);
            let count = rollout.entry().hold.as_ref().and_then(|hold| hold.count).filter(|_| is_author);
            report.held =
                report.held.or_else(|| Some(HeldChange { count: count?, confirm: rollout.change().confirmation() }));
        }
        report
    }

    /// What must outlive this process.
    pub fn record(&self) -> (Record, Notes) {
        let (mut record, mut notes) = (Record::new(), Notes::default());
        notes.leader = Some(self.settings.noted()).filter(|noted| *noted != Settings::default());
        for (kind, rollout) in self.iter() {
            let entry = rollout.entry();
            record.extend((*entry != KindRecord::default()).then(|| (kind.clone(), entry.clone())));
        }
        (record, notes)
    }
}
