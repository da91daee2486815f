//! The objects that rules come from: customizations, webhook configurations and policies.

use std::{
    collections::{BTreeMap, HashSet},
    error::Error,
    sync::Arc,
};

use jiff::Timestamp;
use serde_json::Value;
use vitals_client::RawObject;
use vitals_core::{Name, Version, json};
use vitals_interpreter::{Customization, Policy, PolicyReport, Registry, Webhook};

#[derive(Default)]
pub(super) struct Configuration {
    customizations: BTreeMap<Name, Customization>,
    /// The webhooks of each webhook configuration.
    webhooks: BTreeMap<Name, Vec<Arc<Webhook>>>,
    policies: BTreeMap<Name, StoredPolicy>,
    /// Whether the policies have been listed, or are known not to be installed.
    knows_policies: bool,
}

/// A kind of object on the control plane in which users give rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleKind {
    /// Karmada's `ResourceInterpreterCustomization`.
    Customization,
    /// Karmada's `ResourceInterpreterWebhookConfiguration`.
    Webhook,
    /// Vitals' own policy.
    Policy,
}

struct StoredPolicy {
    policy: Arc<Policy>,
    version: Version,
    status: Value,
}

/// The status that a policy should have.
#[derive(Debug, PartialEq)]
pub(crate) struct PolicyStatus {
    pub(crate) name: Name,
    /// The version of the policy that the status is for.
    pub(crate) version: Version,
    pub(crate) status: Value,
}

impl Configuration {
    pub(super) fn knows_policies(&self) -> bool {
        self.knows_policies
    }

    pub(super) fn has_policies(&self) -> bool {
        !self.policies.is_empty()
    }

    pub(super) fn policy_version(&self, name: &Name) -> Option<&Version> {
        self.policies.get(name).map(|stored| &stored.version)
    }

    pub(super) fn store(&mut self, kind: RuleKind, object: &RawObject<'_>) -> Result<(), Box<dyn Error>> {
        let name = object.name.clone();
        let mut value: Value = serde_json::from_str(object.json)?;
        match kind {
            RuleKind::Customization => {
                self.customizations.insert(name, Customization::parse(&value)?);
            }
            RuleKind::Webhook => {
                self.webhooks.insert(name, Webhook::parse_all(&value)?);
            }
            RuleKind::Policy => {
                let policy = Arc::new(Policy::parse(&value)?);
                let status = value["status"].take();
                self.policies.insert(name, StoredPolicy { policy, version: object.version.clone(), status });
            }
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, kind: RuleKind, name: &Name) {
        self.retain(kind, |known| known != name);
    }

    /// Removes the objects that a list did not have.
    pub(super) fn finish_list(&mut self, kind: RuleKind, listed: &HashSet<Name>) {
        self.retain(kind, |name| listed.contains(name));
        if matches!(kind, RuleKind::Policy) {
            self.knows_policies = true;
        }
    }

    fn retain(&mut self, kind: RuleKind, keep: impl Fn(&Name) -> bool) {
        match kind {
            RuleKind::Customization => self.customizations.retain(|name, _| keep(name)),
            RuleKind::Webhook => self.webhooks.retain(|name, _| keep(name)),
            RuleKind::Policy => self.policies.retain(|name, _| keep(name)),
        }
    }

    pub(super) fn registry(&self) -> Registry {
        let registry = Registry::new(self.customizations.values().cloned(), self.webhooks.values().flatten().cloned());
        registry.with_policies(self.policies.values().map(|stored| stored.policy.clone()))
    }

    /// The statuses that differ from those that the policies have stored. `report` gives what there is to say of each.
    pub(super) fn statuses_to_write(
        &self,
        report: impl Fn(&Policy) -> PolicyReport,
        now: Timestamp,
    ) -> Vec<PolicyStatus> {
        let mut statuses = Vec::new();
        for (name, stored) in &self.policies {
            let status = stored.policy.status(&report(&stored.policy), now);
            if !json::same(&status, &stored.status) {
                statuses.push(PolicyStatus { name: name.clone(), version: stored.version.clone(), status });
            }
        }
        statuses
    }
}
