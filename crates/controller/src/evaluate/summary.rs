//! From the registry's rules for one kind to what decisions know of them.

use std::sync::Arc;

use vitals_core::{
    Kind, Operation, RuleSource,
    rules::{Author, FailoverRule, PolicySummary, Provider, RuleSet, RuleSummary},
};
use vitals_interpreter::{Coverage, Origin, Registry, Rule, merges};

use crate::kinds;

/// `coverage` is what the policies ask for the kind. `beside_karmada` is whether Karmada's `bindingStatus` still runs.
pub(super) fn rule_set(registry: &Registry, kind: &Kind, coverage: Option<&Coverage>, beside_karmada: bool) -> RuleSet {
    let rule = |operation| registry.rule(kind, operation);
    let is_users = |operation| rule(operation).origin().is_some();
    let mut aggregate = summary(&rule(Operation::AggregateStatus));
    // The merge goes before a built-in rule, and after a user's.
    if let Some(coverage) = coverage
        && coverage.merge
        && merges(kind, beside_karmada)
        && matches!(aggregate.provider, Provider::Builtin | Provider::Default)
        && let Some(origin) = coverage.origins.first()
    {
        aggregate = of_policy(origin);
    }
    let mut set = RuleSet {
        kind: kind.clone(),
        reflect: summary(&rule(Operation::InterpretStatus)),
        health: summary(&rule(Operation::InterpretHealth)),
        aggregate,
        retain: summary(&rule(Operation::Retain)),
        policy: coverage.and_then(|coverage| policy(coverage, beside_karmada)),
        karmada_judges: registry.karmada_has_hook(kind, Operation::InterpretHealth),
        karmada_aggregates: registry.karmada_has_hook(kind, Operation::AggregateStatus),
        has_builtin_health: matches!(Registry::default().rule(kind, Operation::InterpretHealth), Rule::Builtin(_)),
        scripts_replicas: is_users(Operation::ReviseReplica) || is_users(Operation::InterpretReplica),
        scripts_revision: is_users(Operation::ReviseReplica),
        health_source: None,
        confirmations: registry.health_origins(kind).filter_map(|origin| origin.confirmation()).collect(),
    };
    let failover_policies = if set.failover().is_some() { coverage } else { None };
    set.health_source = health_source(&rule(Operation::InterpretHealth), failover_policies).map(Arc::new);
    set
}

fn summary(rule: &Rule) -> RuleSummary {
    let provider = match rule {
        Rule::Script(_) => Provider::Script,
        Rule::Webhook(_) => Provider::Webhook,
        Rule::Builtin(_) => Provider::Builtin,
        Rule::Default => Provider::Default,
    };
    RuleSummary {
        provider,
        name: rule.to_string(),
        digest: rule.digest().cloned(),
        author: rule.origin().map(|origin| author(origin)),
    }
}

fn author(origin: &Origin) -> Author {
    Author {
        object: kinds::involved_object(origin),
        generation: origin.generation,
        confirmation: origin.confirmation(),
        token: origin.token.clone(),
    }
}

/// The policy of `origin`, as the provider of a rule.
fn of_policy(origin: &Origin) -> RuleSummary {
    RuleSummary { provider: Provider::Policy, name: format!("policy {}", origin.name), digest: None, author: None }
}

fn policy(coverage: &Coverage, beside_karmada: bool) -> Option<PolicySummary> {
    let gives_verdict = match &coverage.check {
        Some(check) => &check.origin,
        None => coverage.origins.first()?,
    };
    Some(PolicySummary {
        rule: RuleSummary { digest: Some(coverage.digest.clone()), ..of_policy(gives_verdict) },
        authors: coverage.origins.iter().map(|origin| author(origin)).collect(),
        // Karmada's `bindingStatus` would put its own health back on the binding.
        failover: if beside_karmada { None } else { failover(coverage) },
        stale_after: coverage.stale_after,
        waits: coverage.waits,
    })
}

fn failover(coverage: &Coverage) -> Option<FailoverRule> {
    let turns_it_on = coverage.failover.as_ref()?;
    let mut authors = Vec::new();
    if let Some(check) = &coverage.check
        && check.origin.name != turns_it_on.name
    {
        authors.push(author(&check.origin));
    }
    authors.push(author(turns_it_on));
    let check_digest = coverage.check.as_ref().map_or("", |check| &check.digest);
    Some(FailoverRule { authors, digest: format!("{check_digest}{}", coverage.waits.suffix()).into() })
}

/// What users have written of the rule that sets Karmada's health.
fn health_source(health_rule: &Rule, failover_policies: Option<&Coverage>) -> Option<RuleSource> {
    match (health_rule, failover_policies) {
        (Rule::Script(script), _) => Some(RuleSource { script: Some(script.source.clone()), ..RuleSource::default() }),
        (Rule::Webhook(_), _) => None,
        (_, Some(Coverage { check, waits, .. })) => {
            Some(RuleSource { script: None, health: check.as_ref().map(|check| check.source()), waits: *waits })
        }
        (_, None) => Some(RuleSource::default()),
    }
}
