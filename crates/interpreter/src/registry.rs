//! Which rule performs an operation for a kind.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::json;
use vitals_core::{Kind, Operation, RuleSource};

use crate::{Coverage, Customization, Origin, Policy, Rule, Script, Webhook, builtin};

/// The customizations, webhooks and policies in force at one moment.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// The customizations that are no placeholders, by their target. Every list but `placeholders` is sorted by name.
    by_target: BTreeMap<Kind, Vec<Customization>>,
    placeholders: Vec<Customization>,
    webhooks: Vec<Arc<Webhook>>,
    policies: Vec<Arc<Policy>>,
}

impl Registry {
    /// A registry of these customizations and webhooks, given in any order.
    pub fn new(
        customizations: impl IntoIterator<Item = Customization>,
        webhooks: impl IntoIterator<Item = Arc<Webhook>>,
    ) -> Self {
        let mut registry = Self { webhooks: webhooks.into_iter().collect(), ..Self::default() };
        for customization in customizations {
            if customization.is_placeholder() {
                registry.placeholders.push(customization);
            } else {
                registry.by_target.entry(customization.target.clone()).or_default().push(customization);
            }
        }
        for customizations in registry.by_target.values_mut() {
            customizations.sort_by(|a, b| a.origin.name.cmp(&b.origin.name));
        }
        registry.webhooks.sort_by(|a, b| a.name.cmp(&b.name));
        registry
    }

    /// The registry with these policies, given in any order, in place of any that it had.
    #[must_use]
    pub fn with_policies(self, policies: impl IntoIterator<Item = Arc<Policy>>) -> Self {
        let mut policies: Vec<_> = policies.into_iter().collect();
        policies.sort_by(|a, b| a.origin.name.cmp(&b.origin.name));
        Self { policies, ..self }
    }

    /// The one precedence rule: customization, webhook, built-in. No kind has both a third-party and a native rule.
    pub fn rule(&self, kind: &Kind, operation: Operation) -> Rule {
        if let Some(script) = self.scripts(kind, operation).next() {
            return Rule::Script(script.clone());
        }
        if let Some(webhook) = self.matching_webhooks(kind, operation).next() {
            return Rule::Webhook(webhook.clone());
        }
        match builtin::find(kind) {
            Some(builtin) if builtin.performs(operation) => Rule::Builtin(builtin),
            _ => Rule::Default,
        }
    }

    /// Every script for an operation, in the order of their customizations' names. Only `InterpretDependency` runs
    /// more than the first.
    pub fn scripts(&self, kind: &Kind, operation: Operation) -> impl Iterator<Item = &Arc<Script>> {
        let scripts = self.by_target.get(kind).into_iter().flatten().flat_map(|customization| &customization.scripts);
        scripts.filter(move |script| script.operation == operation)
    }

    fn matching_webhooks(&self, kind: &Kind, operation: Operation) -> impl Iterator<Item = &Arc<Webhook>> {
        self.webhooks.iter().filter(move |webhook| webhook.matches(kind, operation))
    }

    /// What the policies ask for a kind, if any takes it on.
    pub fn coverage(&self, kind: &Kind) -> Option<Coverage> {
        Coverage::of(kind, &self.policies)
    }

    /// Whether Karmada's own interpreter has a hook for an operation. It fails over only kinds that have one for health.
    pub fn karmada_has_hook(&self, kind: &Kind, operation: Operation) -> bool {
        let placeholders = self.placeholders.iter().filter(|placeholder| placeholder.target == *kind);
        let mut placeholder_scripts = placeholders.flat_map(|placeholder| &placeholder.scripts);
        placeholder_scripts.any(|script| script.operation == operation)
            || self.rule(kind, operation).origin().is_some()
            || builtin::find(kind).is_some_and(|builtin| builtin.known_to_karmada(operation))
    }

    /// Every object that could give a kind its health rule, whether or not another goes before it.
    pub fn health_origins(&self, kind: &Kind) -> impl Iterator<Item = &Arc<Origin>> {
        let scripts = self.scripts(kind, Operation::InterpretHealth).map(|script| &script.origin);
        let webhooks = self.matching_webhooks(kind, Operation::InterpretHealth).map(|webhook| &webhook.origin);
        let policies = self.policies.iter().filter(|policy| policy.covers(kind)).map(|policy| &policy.origin);
        scripts.chain(webhooks).chain(policies)
    }

    /// A registry with only the health rule that was stored in `source`, for running the last accepted rule of `kind`.
    pub fn of_source(kind: &Kind, source: &RuleSource) -> Self {
        // Errors then speak of the "customization that was last accepted".
        let metadata = json!({"name": "that was last accepted"});
        let scripts = json!({Operation::InterpretHealth.key(): {"luaScript": source.script}});
        let customization = json!({"metadata": metadata, "spec": {"target": kind, "customizations": scripts}});
        let targets = json!([{"group": "*", "kind": "*"}]);
        let policy = json!({"metadata": metadata, "spec": {"targets": targets, "health": source.health}});
        let customization = Customization::parse(&customization).ok();
        let policy = Policy::parse(&policy).ok().map(Arc::new);
        Self::new(customization, []).with_policies(policy)
    }

    /// Every policy, by name.
    pub fn policies(&self) -> impl Iterator<Item = &Arc<Policy>> {
        self.policies.iter()
    }

    /// The customizations that are placeholders.
    pub fn placeholders(&self) -> impl Iterator<Item = &Customization> {
        self.placeholders.iter()
    }

    /// Every customization but the placeholders, by target and then by name.
    pub fn customizations(&self) -> impl Iterator<Item = &Customization> {
        self.by_target.values().flatten()
    }

    /// Every webhook, by name.
    pub fn webhooks(&self) -> impl Iterator<Item = &Arc<Webhook>> {
        self.webhooks.iter()
    }

    /// The kinds that have a built-in rule.
    pub fn builtin_kinds() -> impl Iterator<Item = Kind> {
        builtin::kinds()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn customization(name: &str, script: &str) -> Customization {
        let spec = json!({
            "target": {"apiVersion": "example.com/v1", "kind": "Widget"},
            "customizations": {"healthInterpretation": {"luaScript": script}},
        });
        Customization::parse(&json!({"metadata": {"name": name}, "spec": spec})).unwrap()
    }

    fn webhooks(name: &str, group: &str) -> Vec<Arc<Webhook>> {
        let rule = json!({"operations": ["*"], "apiGroups": [group], "apiVersions": ["*"], "kinds": ["Widget"]});
        Webhook::parse_all(&json!({"metadata": {"name": name}, "webhooks": [{"name": "w", "rules": [rule]}]})).unwrap()
    }

    #[test]
    fn the_first_script_by_name_beats_the_first_matching_webhook() {
        let registry = Registry::new(
            [customization("c", "return"), customization("a", ""), customization("b", "return")],
            [webhooks("z", "*"), webhooks("y", "example.com"), webhooks("x", "other")].concat(),
        );
        let rule = |name, operation| registry.rule(&Kind::new("example.com/v1", name), operation).to_string();
        assert_eq!(rule("Widget", Operation::InterpretHealth), "customization b");
        assert_eq!(rule("Widget", Operation::AggregateStatus), "webhook y/w");
        assert_eq!(rule("Gadget", Operation::InterpretHealth), "default");
    }
}
