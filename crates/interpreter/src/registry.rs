//! Which rule performs an operation for a kind.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde_json::json;
use vitals_core::{Kind, Operation, RuleSource};

use crate::{
    Coverage, Customization, Origin, Policy, Script, Webhook,
    builtin::{self, Builtin},
};

/// What performs one operation for one kind.
#[derive(Clone, Debug)]
pub enum Rule {
    /// A customization's script.
    Script(Arc<Script>),
    /// An interpreter webhook.
    Webhook(Arc<Webhook>),
    /// A rule that ships with Vitals.
    Builtin(&'static Builtin),
    /// No rule: the whole status is reflected, the object is healthy, and the template is left alone.
    Default,
}

impl Rule {
    /// The configuration object behind a script or a webhook.
    pub fn origin(&self) -> Option<&Arc<Origin>> {
        match self {
            Self::Script(script) => Some(&script.origin),
            Self::Webhook(webhook) => Some(&webhook.origin),
            Self::Builtin(_) | Self::Default => None,
        }
    }

    /// A digest that changes when a script or a webhook does. Other rules change only with Vitals, and have none.
    pub fn digest(&self) -> Option<&Arc<str>> {
        match self {
            Self::Script(script) => Some(&script.digest),
            Self::Webhook(webhook) => Some(&webhook.digest),
            Self::Builtin(_) | Self::Default => None,
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Script(script) => write!(f, "customization {}", script.origin.name),
            Self::Webhook(webhook) => write!(f, "webhook {}", webhook.name),
            Self::Builtin(builtin) if builtin.is_native() => f.write_str("built-in (native)"),
            Self::Builtin(_) => f.write_str("built-in (third-party)"),
            Self::Default => f.write_str("default"),
        }
    }
}

/// The customizations, webhooks and policies in force at one moment.
#[derive(Clone, Debug, Default)]
pub struct Registry {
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
        let script = self.scripts(kind, operation).next().cloned().map(Rule::Script);
        let webhook = || self.webhooks.iter().find(|hook| hook.matches(kind, operation)).cloned().map(Rule::Webhook);
        let builtin = || builtin::find(kind).filter(|builtin| builtin.performs(operation)).map(Rule::Builtin);
        script.or_else(webhook).or_else(builtin).unwrap_or(Rule::Default)
    }

    /// Every script for an operation, in the order of their customizations' names. Only `InterpretDependency` runs
    /// more than the first.
    pub fn scripts(&self, kind: &Kind, operation: Operation) -> impl Iterator<Item = &Arc<Script>> {
        let scripts = self.by_target.get(kind).into_iter().flatten().flat_map(|customization| &customization.scripts);
        scripts.filter(move |script| script.operation == operation)
    }

    /// What the policies ask for a kind, if any takes it on.
    pub fn coverage(&self, kind: &Kind) -> Option<Coverage> {
        Coverage::of(kind, &self.policies)
    }

    /// Whether Karmada's own interpreter has a hook for an operation. It fails over only kinds that have one for health.
    pub fn karmada_has_hook(&self, kind: &Kind, operation: Operation) -> bool {
        let placeholders = self.placeholders.iter().filter(|placeholder| placeholder.target == *kind);
        placeholders.flat_map(|placeholder| &placeholder.scripts).any(|script| script.operation == operation)
            || self.rule(kind, operation).origin().is_some()
            || builtin::find(kind).is_some_and(|builtin| builtin.known_to_karmada(operation))
    }

    /// Every object that could give a kind its health rule, whether or not another goes before it.
    pub fn health_origins(&self, kind: &Kind) -> impl Iterator<Item = &Arc<Origin>> {
        let scripts = self.scripts(kind, Operation::InterpretHealth).map(|script| &script.origin);
        let webhooks = self.webhooks.iter().filter(|hook| hook.matches(kind, Operation::InterpretHealth));
        let policies = self.policies.iter().filter(|policy| policy.covers(kind));
        scripts.chain(webhooks.map(|hook| &hook.origin)).chain(policies.map(|policy| &policy.origin))
    }

    /// The registry in which `kind` has the health rule in `source`, and nothing else has any.
    pub fn of_source(kind: &Kind, source: &RuleSource) -> Self {
        let metadata = json!({"name": "that was last accepted"});
        let scripts = json!({Operation::InterpretHealth.key(): {"luaScript": source.script}});
        let customization = json!({"metadata": metadata, "spec": {"target": kind, "customizations": scripts}});
        let targets = json!([{"group": "*", "kind": "*"}]);
        let policy = json!({"metadata": metadata, "spec": {"targets": targets, "health": source.health}});
        Self::new(Customization::parse(&customization), []).with_policies(Policy::parse(&policy).map(Arc::new))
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
