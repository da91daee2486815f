//! For each kind, the rules in force and which of their results are Vitals' to write.

use std::{collections::HashMap, sync::Arc};

use tokio::sync::mpsc;
use vitals_core::{
    Kind, Operation,
    json::digest_of,
    record::{Entry, Record, SWEEPING},
};
use vitals_interpreter::{Registry, Rule};

use super::{Counting, Fleet, KindState};
use crate::{Options, evaluate::Rules, queue::Lane};

/// A kind's rules, with a stamp for each operation whose result Vitals writes. A stamp changes when its rule does.
pub(crate) struct Plan {
    pub(crate) rules: Rules,
    pub(crate) reflect: Option<u64>,
    pub(crate) health: Option<u64>,
    pub(crate) aggregate: Option<u64>,
}

impl Plan {
    /// Vitals writes a result if it replaces that stage, if a script gives it, or until a change of rule is swept.
    fn new(rules: Rules, entry: &Entry, options: &Options) -> Self {
        let stamp = |operation: Operation, replaced: bool| {
            let rule = rules.of(operation);
            let sweeping = entry.rules.get(operation.name()).is_some_and(|digest| **digest == *SWEEPING);
            (replaced || sweeping || matches!(rule, Rule::Script(_))).then(|| digest_of(&rule.digest()))
        };
        let aggregates = options.is_central() && !matches!(rules.of(Operation::AggregateStatus), Rule::Default);
        Self {
            reflect: stamp(Operation::InterpretStatus, options.replace.work_status),
            health: stamp(Operation::InterpretHealth, options.replace.work_status),
            aggregate: stamp(Operation::AggregateStatus, options.replace.binding_status).filter(|_| aggregates),
            rules,
        }
    }

    pub(crate) fn reads_members(&self) -> bool {
        self.reflect.is_some() || self.health.is_some()
    }
}

impl Fleet {
    pub(crate) fn plan(&self, kind: &Kind) -> Option<Arc<Plan>> {
        self.kinds.get(kind).map(|state| state.plan.clone())
    }

    /// Puts new customizations and webhooks in force, and sweeps what they change.
    pub(crate) fn set_registry(&mut self, registry: Registry) {
        self.registry = registry;
        let targets: Vec<_> =
            self.registry.customizations().map(|customization| customization.target.clone()).collect();
        for kind in self.kinds.keys().cloned().collect::<Vec<_>>() {
            self.replan(&kind);
        }
        self.kinds.retain(|_, state| {
            !state.works.is_empty() || !state.bindings.is_empty() || state.entry != Entry::default()
        });
        for kind in targets {
            self.kind_state(&kind);
        }
    }

    /// Begins a term as leader: looks at every object once, and sweeps the rules that differ from the record's.
    pub(crate) fn lead(&mut self, mut record: Record, counts: mpsc::UnboundedSender<Counting>) {
        for kind in record.keys() {
            self.kind_state(kind);
        }
        self.outlets.queue.open();
        self.apply_pause();
        self.leading = Some(counts);
        self.retell_members();
        for (kind, state) in &mut self.kinds {
            state.entry = record.remove(kind).unwrap_or_default();
            state.swept_for = Operation::STATUS.map(|operation| state.entry.rules.get(operation.name()).cloned());
        }
        for kind in self.kinds.keys().cloned().collect::<Vec<_>>() {
            let inherited = self.hold(&kind).cloned();
            self.replan(&kind);
            if self.hold(&kind) == inherited.as_ref() {
                self.resume_hold(&kind);
            }
        }
        // In order, so that each start spends its allowance of Events on the same objects.
        let mut keys: Vec<_> = self.groups.keys().collect();
        keys.sort_unstable();
        for key in keys {
            self.wake(key, Some(Lane::Sweep));
        }
    }

    /// Ends a term. Another leader may write meanwhile, so nothing that passes have learnt is kept.
    pub(crate) fn stand_by(&mut self) {
        self.leading = None;
        self.outlets.queue.close();
        self.sweeps.clear();
        self.groups.values_mut().for_each(|group| group.memo = None);
    }

    /// What must outlive this process.
    pub(crate) fn record(&self) -> Record {
        let entries = self.kinds.iter().filter(|(_, state)| state.entry != Entry::default());
        entries.map(|(kind, state)| (kind.clone(), state.entry.clone())).collect()
    }

    pub(super) fn kind_state(&mut self, kind: &Kind) -> &mut KindState {
        if !self.kinds.contains_key(kind) {
            self.kinds.insert(kind.clone(), KindState::new(&self.registry, kind, &self.options));
            self.replan(kind);
        }
        self.kinds.entry(kind.clone()).or_insert_with(|| KindState::new(&self.registry, kind, &self.options))
    }

    /// Brings a kind's plan up to date with the registry and with its record.
    pub(super) fn replan(&mut self, kind: &Kind) {
        let Some(state) = self.kinds.get_mut(kind) else { return };
        let before = state.plan.clone();
        let rules = before.rules.successor(&self.registry);
        let mut changed = Vec::new();
        for (operation, swept_for) in Operation::STATUS.into_iter().zip(&mut state.swept_for) {
            let digest = rules.of(operation).digest();
            let ours = self.options.is_central() || operation != Operation::AggregateStatus;
            if self.leading.is_some() && ours && digest != swept_for.as_ref() {
                *swept_for = digest.cloned();
                state.entry.rules.insert(operation.name().into(), SWEEPING.into());
                changed.push(operation);
            }
        }
        state.plan = Arc::new(Plan::new(rules, &state.entry, &self.options));
        self.outlets.demand.notify_one();
        if self.leading.is_none() {
            return;
        }
        self.outlets.record.notify_one();
        if !changed.is_empty() {
            self.begin_sweep(kind, &changed, &before.rules);
        } else if before.rules.are_superseded() {
            self.keys_of(kind).iter().for_each(|key| self.wake(key, Some(Lane::Sweep)));
        }
        self.review_hold(kind);
        self.conclude_sweep(kind);
    }
}

impl KindState {
    fn new(registry: &Registry, kind: &Kind, options: &Options) -> Self {
        let entry = Entry::default();
        let plan = Arc::new(Plan::new(Rules::new(registry, kind), &entry, options));
        Self { plan, entry, swept_for: Default::default(), works: HashMap::new(), bindings: HashMap::new() }
    }
}
