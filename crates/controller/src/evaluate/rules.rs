//! One kind's rules at one moment.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use vitals_core::{
    Kind, Operation,
    decide::{Author, RuleSet, RuleSummary, Source},
};
use vitals_interpreter::{Origin, Registry, Rule};

use super::pool;
use crate::kinds;

pub(crate) struct Rules {
    /// What decisions know of them.
    pub(crate) summary: Arc<RuleSet>,
    by_operation: [Rule; 4],
    /// This kind's share of the pool.
    pub(super) threads: Arc<Semaphore>,
    pub(crate) superseded: CancellationToken,
}

fn author(origin: &Origin) -> Author {
    Author::new(kinds::subject(origin), origin.generation, (!origin.confirmed).then(|| origin.confirmation()))
}

fn summary(rule: &Rule) -> RuleSummary {
    let mut summary = RuleSummary::default();
    (summary.name, summary.digest) = (rule.to_string(), rule.digest().cloned());
    summary.author = rule.origin().map(|origin| author(origin));
    summary.source = match rule {
        Rule::Script(_) => Source::Script,
        Rule::Webhook(_) => Source::Webhook,
        Rule::Builtin(_) => Source::Builtin,
        Rule::Default => Source::Default,
    };
    summary
}

impl Rules {
    pub(crate) fn new(registry: &Registry, kind: &Kind) -> Self {
        let karmada_judges = registry.karmada_has_hook(kind, Operation::InterpretHealth);
        Self {
            summary: RuleSet::new(kind.clone(), karmada_judges, |operation| summary(&registry.rule(kind, operation)))
                .into(),
            by_operation: RuleSet::OPERATIONS.map(|operation| registry.rule(kind, operation)),
            threads: pool::share(),
            superseded: CancellationToken::new(),
        }
    }

    /// The kind's rules in a newer registry. If they differ, evaluations that still wait on these are called off.
    pub(crate) fn successor(&self, registry: &Registry) -> Self {
        let next = Self { threads: self.threads.clone(), ..Self::new(registry, &self.summary.kind) };
        if next.summary.digest() == self.summary.digest() {
            return Self { superseded: self.superseded.clone(), ..next };
        }
        self.superseded.cancel();
        next
    }

    /// The rule for a status operation or for Retain.
    pub(crate) fn of(&self, operation: Operation) -> &Rule {
        let found = RuleSet::OPERATIONS.iter().zip(&self.by_operation).find(|(known, _)| **known == operation);
        found.map_or(&Rule::Default, |(_, rule)| rule)
    }
}
