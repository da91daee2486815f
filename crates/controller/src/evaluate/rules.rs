//! One kind's rules at one moment.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use vitals_core::{Kind, Operation, RuleSource, rules::RuleSet};
use vitals_interpreter::{Check, Coverage, Registry, Rule};

use super::{pool::Share, summary::rule_set};

/// One kind's rules, ready to run.
pub struct Rules {
    /// What decisions know of them.
    pub summary: Arc<RuleSet>,
    /// What the policies ask for the kind, if any takes it on.
    pub coverage: Option<Coverage>,
    /// Cancelled once other rules have replaced these.
    pub superseded: CancellationToken,
    reflect: Rule,
    health: Rule,
    aggregate: Rule,
    retain: Rule,
    /// Whether Karmada's `bindingStatus` still runs.
    pub(super) beside_karmada: bool,
    /// This kind's share of the pool.
    pub(super) threads: Arc<Share>,
    stand_in: Mutex<Option<StandIn>>,
}

/// The accepted health rule, kept compiled while it is run beside a held one.
struct StandIn {
    source: Arc<RuleSource>,
    rules: Arc<Rules>,
}

impl Rules {
    /// The rules that `registry` has for `kind`. `beside_karmada` is whether Karmada's `bindingStatus` still runs.
    pub fn new(registry: &Registry, kind: &Kind, beside_karmada: bool) -> Self {
        let coverage = registry.coverage(kind);
        Self {
            summary: Arc::new(rule_set(registry, kind, coverage.as_ref(), beside_karmada)),
            coverage,
            superseded: CancellationToken::new(),
            reflect: registry.rule(kind, Operation::InterpretStatus),
            health: registry.rule(kind, Operation::InterpretHealth),
            aggregate: registry.rule(kind, Operation::AggregateStatus),
            retain: registry.rule(kind, Operation::Retain),
            beside_karmada,
            threads: Arc::default(),
            stand_in: Mutex::default(),
        }
    }

    /// The rule for a status operation or for Retain.
    pub fn of(&self, operation: Operation) -> &Rule {
        match operation {
            Operation::InterpretStatus => &self.reflect,
            Operation::InterpretHealth => &self.health,
            Operation::AggregateStatus => &self.aggregate,
            Operation::Retain => &self.retain,
            _ => &Rule::Default,
        }
    }

    /// The health rule of a policy, if one has a rule for the kind.
    pub(crate) fn check(&self) -> Option<&Check> {
        self.coverage.as_ref()?.check.as_deref()
    }

    /// The kind's rules with the health rule in `source`, and nothing else that users have written.
    pub(super) fn stand_in(&self, source: &Arc<RuleSource>) -> Arc<Self> {
        let mut last = self.stand_in.lock();
        if let Some(last) = last.as_ref().filter(|last| last.source == *source) {
            return last.rules.clone();
        }
        let rules = Arc::new(self.for_same_kind(&Registry::of_source(&self.summary.kind, source)));
        *last = Some(StandIn { source: source.clone(), rules: rules.clone() });
        rules
    }

    /// The kind's rules in a newer registry. If they differ, evaluations that still wait on these are called off.
    pub(crate) fn successor(&self, registry: &Registry) -> Self {
        let mut next = self.for_same_kind(registry);
        if next.summary.digest() == self.summary.digest() {
            next.superseded = self.superseded.clone();
        } else {
            self.superseded.cancel();
        }
        next
    }

    fn for_same_kind(&self, registry: &Registry) -> Self {
        Self { threads: self.threads.clone(), ..Self::new(registry, &self.summary.kind, self.beside_karmada) }
    }
}
