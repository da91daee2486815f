//! What `vitals rules` says of one kind, in the shape of its JSON.

use std::{collections::BTreeMap, time::Duration};

use jiff::SignedDuration;
use serde::Serialize;
use vitals_core::{Kind, Operation};
use vitals_interpreter::{Coverage, Registry, Rule};

#[derive(Serialize)]
pub(super) struct KindRules {
    #[serde(flatten)]
    pub(super) kind: Kind,
    /// What performs each operation. One that is not about status is here only if a script or a webhook does.
    pub(super) operations: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) policy: Option<PolicySettings>,
}

/// What the policies that cover a kind ask together.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PolicySettings {
    pub(super) names: Vec<String>,
    pub(super) merge: bool,
    pub(super) failover: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stale_after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) degraded_after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) progress_deadline: Option<String>,
}

impl KindRules {
    pub(super) fn of(kind: Kind, registry: &Registry) -> Self {
        let coverage = registry.coverage(&kind);
        let mut operations = BTreeMap::new();
        for operation in Operation::ALL {
            if let Some(source) = source(&kind, operation, registry, coverage.as_ref()) {
                operations.insert(operation.name(), source);
            }
        }
        Self { kind, operations, policy: coverage.as_ref().map(PolicySettings::of) }
    }
}

/// What performs an operation for a kind, if anything does.
fn source(kind: &Kind, operation: Operation, registry: &Registry, coverage: Option<&Coverage>) -> Option<String> {
    let rule = registry.rule(kind, operation);
    if let Some(source) = coverage.and_then(|coverage| source_under_policy(coverage, operation, &rule)) {
        return Some(source);
    }
    match rule {
        Rule::Default if !Operation::STATUS.contains(&operation) => None,
        // Karmada runs every script for dependencies, and not only the first.
        Rule::Script(_) if operation == Operation::InterpretDependency => {
            let scripts = registry.scripts(kind, operation).map(|script| Rule::Script(script.clone()).to_string());
            Some(scripts.collect::<Vec<_>>().join(" + "))
        }
        rule => Some(rule.to_string()),
    }
}

/// What takes the place of `rule` for a kind that a policy covers, if anything does.
fn source_under_policy(coverage: &Coverage, operation: Operation, rule: &Rule) -> Option<String> {
    match (operation, rule, &coverage.check) {
        (Operation::InterpretHealth, Rule::Builtin(_) | Rule::Default, Some(check)) => Some(check.to_string()),
        (Operation::InterpretHealth, Rule::Default, None) => Some("convention".to_owned()),
        (Operation::AggregateStatus, Rule::Default, _) if coverage.merge => Some("merge".to_owned()),
        _ => None,
    }
}

impl PolicySettings {
    fn of(coverage: &Coverage) -> Self {
        Self {
            names: coverage.origins.iter().map(|origin| origin.name.clone()).collect(),
            merge: coverage.merge,
            failover: coverage.failover.is_some(),
            stale_after: coverage.stale_after.map(as_in_a_policy),
            degraded_after: coverage.waits.degraded_after.map(as_in_a_policy),
            progress_deadline: coverage.waits.progress_deadline.map(as_in_a_policy),
        }
    }
}

/// A duration as a policy spells it, such as `1m30s`.
fn as_in_a_policy(duration: Duration) -> String {
    let duration = SignedDuration::try_from(duration).unwrap_or(SignedDuration::MAX);
    format!("{duration:#}").replace(' ', "")
}
