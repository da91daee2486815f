//! One kind's rules at one moment.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use vitals_core::{
    Kind, Operation, RuleSource,
    decide::{Author, PolicySummary, RuleSet, RuleSummary, Source},
};
use vitals_interpreter::{Coverage, Origin, Registry, Rule, merges};

use super::pool::Share;
use crate::kinds;

pub struct Rules {
    /// What decisions know of them.
    pub summary: Arc<RuleSet>,
    by_operation: [Rule; 4],
    pub coverage: Option<Coverage>,
    /// Whether Karmada's `bindingStatus` still runs.
    pub(super) beside_karmada: bool,
    /// This kind's share of the pool.
    pub(super) threads: Arc<Share>,
    pub superseded: CancellationToken,
    /// The rules that were last run instead of these.
    stand_in: Mutex<Option<(Arc<RuleSource>, Arc<Rules>)>>,
}

fn author(origin: &Origin) -> Author {
    Author {
        subject: kinds::subject(origin),
        generation: origin.generation,
        confirmation: origin.confirmation(),
        token: origin.token.clone(),
    }
}

/// What users have written of the rule that sets Karmada's health.
fn health_source(set: &RuleSet, rule: &Rule, coverage: Option<&Coverage>) -> Option<RuleSource> {
    match (rule, coverage.filter(|_| set.failover().is_some())) {
        (Rule::Script(script), _) => Some(RuleSource { script: Some(script.source.clone()), ..RuleSource::default() }),
        (Rule::Webhook(_), _) => None,
        (_, Some(Coverage { check, waits, .. })) => {
            Some(RuleSource { script: None, health: check.as_ref().map(|check| check.source()), waits: *waits })
        }
        (_, None) => Some(RuleSource::default()),
    }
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

/// The policy of `origin`, as the source of a rule.
fn of_policy(origin: &Origin) -> RuleSummary {
    let mut summary = RuleSummary::default();
    (summary.source, summary.name) = (Source::Policy, format!("policy {}", origin.name));
    summary
}

fn policy(coverage: &Coverage, beside_karmada: bool) -> Option<PolicySummary> {
    let (mut summary, check) = (PolicySummary::default(), coverage.check.as_ref());
    summary.rule = of_policy(check.map(|check| &check.origin).or(coverage.origins.first())?);
    (summary.rule.digest, summary.stale_after) = (Some(coverage.digest.clone()), coverage.stale_after);
    summary.waits = coverage.waits;
    summary.authors = coverage.origins.iter().map(|origin| author(origin)).collect();
    summary.failover = coverage.failover.as_ref().filter(|_| !beside_karmada).map(|enabler| {
        let checker = check.map(|check| &check.origin).filter(|origin| origin.name != enabler.name);
        let digest = format!("{}{}", check.map_or("", |check| &check.digest), coverage.waits.suffix());
        (checker.into_iter().chain([enabler]).map(|origin| author(origin)).collect(), digest.into())
    });
    Some(summary)
}

impl Rules {
    pub fn new(registry: &Registry, kind: &Kind, beside_karmada: bool) -> Self {
        let (coverage, by_operation) =
            (registry.coverage(kind), RuleSet::OPERATIONS.map(|operation| registry.rule(kind, operation)));
        let merged = coverage.as_ref().filter(|coverage| coverage.merge && merges(kind, beside_karmada));
        let mut set = RuleSet::new(kind.clone(), |operation| {
            match (registry.rule(kind, operation), merged.and_then(|coverage| coverage.origins.first())) {
                (Rule::Builtin(_) | Rule::Default, Some(origin)) if operation == Operation::AggregateStatus => {
                    of_policy(origin)
                }
                (rule, _) => summary(&rule),
            }
        });
        set.karmada_judges = registry.karmada_has_hook(kind, Operation::InterpretHealth);
        set.has_builtin_health = matches!(Registry::default().rule(kind, Operation::InterpretHealth), Rule::Builtin(_));
        set.karmada_aggregates = registry.karmada_has_hook(kind, Operation::AggregateStatus);
        set.policy = coverage.as_ref().and_then(|coverage| policy(coverage, beside_karmada));
        let is_users = |operation| registry.rule(kind, operation).origin().is_some();
        set.scripts_revision = is_users(Operation::ReviseReplica);
        set.scripts_replicas = set.scripts_revision || is_users(Operation::InterpretReplica);
        let health_rule = registry.rule(kind, Operation::InterpretHealth);
        set.health_source = health_source(&set, &health_rule, coverage.as_ref()).map(Arc::new);
        set.confirmations = registry.health_origins(kind).filter_map(|origin| origin.confirmation()).collect();
        let (threads, superseded) = (Arc::default(), CancellationToken::new());
        let stand_in = Mutex::default();
        Self { summary: set.into(), by_operation, coverage, beside_karmada, threads, superseded, stand_in }
    }

    /// The rules to run `instead` of these, if there are any.
    pub(super) fn stand_in(&self, instead: Option<&Arc<RuleSource>>) -> Option<Arc<Self>> {
        let source = instead?;
        let mut last = self.stand_in.lock();
        last.take_if(|(compiled, _)| compiled != source);
        let compile = || {
            let kind = &self.summary.kind;
            let rules = Self::new(&Registry::of_source(kind, source), kind, self.beside_karmada);
            (source.clone(), Arc::new(Self { threads: self.threads.clone(), ..rules }))
        };
        Some(last.get_or_insert_with(compile).1.clone())
    }

    /// The kind's rules in a newer registry. If they differ, evaluations that still wait on these are called off.
    pub(crate) fn successor(&self, registry: &Registry) -> Self {
        let next =
            Self { threads: self.threads.clone(), ..Self::new(registry, &self.summary.kind, self.beside_karmada) };
        if next.summary.digest() == self.summary.digest() {
            return Self { superseded: self.superseded.clone(), ..next };
        }
        self.superseded.cancel();
        next
    }

    /// The rule for a status operation or for Retain.
    pub fn of(&self, operation: Operation) -> &Rule {
        let found = RuleSet::OPERATIONS.iter().zip(&self.by_operation).find(|(known, _)| **known == operation);
        found.map_or(&Rule::Default, |(_, rule)| rule)
    }
}
