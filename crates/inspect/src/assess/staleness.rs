//! Whether a stored result is out of date, and if so why. That depends on who writes it, and on what is on record.

use serde_json::Value;
use vitals_core::{
    Operation, Settings, json,
    notice::Cause,
    record::{KindRecord, SWEEPING},
    rollout::HealthChange,
    rules::{Provider, RuleSet},
};
use vitals_interpreter::Registry;

use crate::finding::{Finding, REPLACE_BINDING_STATUS};

const REPLACE_BOTH: &str =
    "turn Karmada's status controllers off, and run Vitals with --replace=workStatus,bindingStatus";
const CHECK_CONTROLLERS: &str =
    "wait a moment; if this stays, check that Karmada's status controllers, or `vitals run`, are up";
const AWAIT_SWEEP: &str =
    "wait for the sweep that Vitals has begun; if this stays, check that `vitals run` is up and read its log";

/// What is known of one kind's rules, and of the controllers that run them.
#[derive(Clone, Copy)]
pub(super) struct Staleness<'a> {
    pub(super) rules: &'a RuleSet,
    pub(super) registry: &'a Registry,
    /// The running controller's flags.
    pub(super) settings: &'a Settings,
    /// What the controller has on record for the kind.
    pub(super) entry: Option<&'a KindRecord>,
}

impl<'a> Staleness<'a> {
    /// The rule for an operation, as the subject of a sentence.
    pub(super) fn rule_name(self, operation: Operation) -> &'a str {
        let rule = self.rules.of(operation);
        match rule.provider {
            Provider::Builtin => "the built-in rule",
            Provider::Default => "the default rule",
            _ => &rule.name,
        }
    }

    /// Whether a stored result differs from the computed one.
    ///
    /// Karmada's own rules leave out some generations that the built-in ones give, such as a `StatefulSet`'s. While
    /// Karmada writes the result nothing will ever add those, so they do not count.
    pub(super) fn is_outdated(self, operation: Operation, stored: &Value, computed: &Value) -> bool {
        let is_karmadas_result = !self.settings.replaces(operation)
            && self.rules.of(operation).provider == Provider::Builtin
            && self.karmada_has_hook(operation);
        let is_left_out_by_karmada = |path: &json::Path| {
            is_karmadas_result && path.get(stored).is_none() && path.to_string().to_lowercase().ends_with("generation")
        };
        !json::differences(stored, computed).iter().all(is_left_out_by_karmada)
    }

    /// Why the result of an operation is stale. The record tells which rule every object was last evaluated with.
    pub(super) fn why_stale(self, operation: Operation, message: String) -> Finding {
        let rule = self.rules.of(operation);
        let is_merge = rule.provider == Provider::Policy;
        let part = if is_merge { RuleSet::MERGE } else { operation.name() };
        let swept_digest = self.entry.and_then(|entry| entry.rules.get(part));
        if swept_digest.is_some_and(|digest| **digest == *SWEEPING) {
            Finding::new(Cause::SweepPending, message, AWAIT_SWEEP)
        } else if is_merge && swept_digest.is_none() {
            Finding::new(Cause::StaleSinceEdit, message, "start `vitals run`, which writes what a policy asks for")
        } else if !is_merge && swept_digest != rule.digest.as_ref() {
            let cure = "start `vitals run`: Karmada evaluates nothing again when a customization changes";
            Finding::new(Cause::StaleSinceEdit, message, cure)
        } else {
            self.behind_rule(operation, message)
        }
    }

    /// The result of an operation differs from what its unchanged rule gives.
    pub(super) fn behind_rule(self, operation: Operation, message: String) -> Finding {
        if self.settings.replaces(operation) {
            return behind(message);
        }
        let is_aggregation = operation == Operation::AggregateStatus;
        let replace = if is_aggregation { REPLACE_BINDING_STATUS } else { REPLACE_BOTH };
        let cure = match self.rules.of(operation).provider {
            Provider::Builtin if self.karmada_has_hook(operation) => {
                format!("wait a moment; if this stays, it is Karmada's own result: {replace}")
            }
            Provider::Builtin => {
                let add_rule = if is_aggregation {
                    "take the kind on with a StatusPolicy"
                } else {
                    "give the kind a customization"
                };
                format!("Karmada has no such rule for this kind, so it stays as it is: {add_rule}, or {replace}")
            }
            Provider::Default => {
                format!("wait a moment; if this stays, a deleted customization may have left it: {replace}")
            }
            _ => return behind(message),
        };
        Finding { is_left_to_karmada: true, ..Finding::new(Cause::Behind, message, cure) }
    }

    /// The hold on the kind's health rule, once the controller has counted what the rule would do.
    pub(super) fn hold(self) -> Option<Finding> {
        let entry = self.entry?;
        let count = entry.hold.as_ref()?.count?;
        Finding::of_notice(HealthChange { entry, rules: self.rules, settings: self.settings }.notice(count))
    }

    fn karmada_has_hook(self, operation: Operation) -> bool {
        self.registry.karmada_has_hook(&self.rules.kind, operation)
    }
}

/// A result that any running controller would soon bring up to date.
pub(super) fn behind(message: impl Into<String>) -> Finding {
    Finding::new(Cause::Behind, message, CHECK_CONTROLLERS)
}
