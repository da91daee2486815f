//! One policy, as it is read from its object.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use vitals_core::{
    Kind,
    condition::{self, Condition},
};

use super::{
    Check, PolicyReport, Target, conditions, crd,
    health_rule::HealthRule,
    spec::{self, Health, Settings, Spec},
    status::{CoveredKind, HoldStatus, PolicyStatus},
    target::Specificity,
};
use crate::{Error, Malformed, Origin};

/// One policy, with its health rule compiled.
#[derive(Debug)]
pub struct Policy {
    /// The object that it was read from.
    pub origin: Arc<Origin>,
    targets: Vec<Target>,
    health: HealthRule,
    pub(super) settings: Settings,
    /// The conditions in its status, whose times are kept until their statuses change.
    stored_conditions: Vec<Condition>,
}

impl Policy {
    /// The kind of the objects that [`Policy::parse`] reads.
    pub const KIND: &str = spec::KIND;

    /// That kind, with its API version.
    pub fn kind() -> Kind {
        spec::kind()
    }

    /// The `CustomResourceDefinition` of policies.
    pub fn crd() -> Value {
        crd::definition()
    }

    /// Reads a policy. If its health rule does not compile, [`Policy::error`] says so, and the last rule that did
    /// compile stands in. The policy's status keeps that rule.
    pub fn parse(object: &Value) -> Result<Self, Malformed> {
        let origin = Arc::new(Origin::of(Self::KIND, object));
        let spec = Spec::read(&object["spec"]).map_err(|reason| origin.malformed(reason))?;
        let settings = spec.settings().map_err(|reason| origin.malformed(reason))?;
        // Each is read by itself, so that a damaged condition does not cost the policy its last good rule.
        let status = &object["status"];
        let last_good_health = Health::deserialize(&status["lastGoodHealth"]).ok();
        let stored_conditions = Vec::deserialize(&status["conditions"]).unwrap_or_default();
        let health = HealthRule::compile(&origin, spec.health.as_ref(), last_good_health.as_ref());
        Ok(Self { origin, targets: spec.targets, health, settings, stored_conditions })
    }

    /// Whether a target may have this group and this kind.
    pub fn is_valid_target(group: &str, kind: &str) -> bool {
        Target { group: group.to_owned(), kind: kind.to_owned() }.validate().is_ok()
    }

    /// Whether one of its targets matches a kind.
    pub fn covers(&self, kind: &Kind) -> bool {
        self.specificity(kind).is_some()
    }

    /// Its targets, as written.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// Its health rule in force.
    pub fn check(&self) -> Option<&Arc<Check>> {
        self.health.in_force.as_ref()
    }

    /// Why the health rule in its spec does not compile.
    pub fn error(&self) -> Option<&Error> {
        self.health.error.as_ref()
    }

    /// Its whole status. Once that is stored, the same report gives the same status, whatever the time.
    pub fn status(&self, report: &PolicyReport, now: Timestamp) -> Value {
        let kinds: BTreeSet<&Kind> = report.kinds.iter().collect();
        json!(PolicyStatus {
            observed_generation: self.origin.generation,
            conditions: self.conditions(report, now),
            kind_count: kinds.len(),
            kinds: kinds.into_iter().map(CoveredKind::from).collect(),
            hold: report.held.as_ref().map(HoldStatus::from),
            last_good_health: self.check().map(|check| check.health.clone()),
        })
    }

    fn conditions(&self, report: &PolicyReport, now: Timestamp) -> Vec<Condition> {
        let generation = self.origin.generation;
        let mut wanted = vec![conditions::ready(&self.health, generation)];
        if self.settings.failover == Some(true) {
            wanted.push(conditions::failover_ready(&self.health, report, generation));
        }
        if let Some(change) = &report.held {
            wanted.push(conditions::held(change, generation));
        }
        condition::date(&mut wanted, &self.stored_conditions, now);
        wanted
    }

    /// How narrow its narrowest target that matches a kind is, if any matches.
    pub(super) fn specificity(&self, kind: &Kind) -> Option<Specificity> {
        self.targets.iter().filter(|target| target.matches(kind)).map(Target::specificity).max()
    }

    /// Its `failover`, as far as that is in force. Without the health rule that failover was turned on for, some other
    /// rule would move applications, so the setting then counts as unset.
    pub(super) fn failover_in_force(&self) -> Option<bool> {
        match self.settings.failover {
            Some(true) if self.health.is_missing() => None,
            failover => failover,
        }
    }
}
