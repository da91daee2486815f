//! A `StatusPolicy`: the kinds that Vitals takes on, and how it judges them.
//!
//! ```text
//! spec, status, crd   the object, and the CRD that is generated from it
//! target, coverage    which policies take a kind on, and what they ask together
//! check               a health rule: argo_cd or cel/
//! ```

mod argo_cd;
mod cel;
mod check;
mod coverage;
mod crd;
mod spec;
mod status;
mod target;

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use vitals_core::{Kind, outage::Waits};

pub use self::{
    check::Check,
    coverage::Coverage,
    status::{HeldChange, PolicyReport},
    target::Target,
};
use self::{
    spec::{Health, Spec},
    status::Status,
    target::Specificity,
};
use crate::{Error, Malformed, Origin};

/// One policy, with its health rule compiled.
#[derive(Debug)]
pub struct Policy {
    /// The object that it was read from.
    pub origin: Arc<Origin>,
    targets: Vec<Target>,
    check: Option<Arc<Check>>,
    error: Option<Error>,
    merge: Option<bool>,
    failover: Option<bool>,
    stale_after: Option<Duration>,
    waits: Waits,
    stored: Status,
}

impl Policy {
    /// The kind of the objects that [`Policy::parse`] reads.
    pub const KIND: &str = "StatusPolicy";

    /// That kind, with its API version.
    pub fn kind() -> Kind {
        Kind::new("vitals.dev/v1alpha1", Self::KIND)
    }

    /// The `CustomResourceDefinition` of policies.
    pub fn crd() -> Value {
        crd::definition()
    }

    /// Reads a policy. If its health rule does not compile, [`Policy::error`] says so, and the last one that did, which
    /// its status keeps, stands in.
    pub fn parse(object: &Value) -> Result<Self, Malformed> {
        let origin = Arc::new(Origin::of(Self::KIND, object));
        let spec = Spec::read(&object["spec"]).map_err(|reason| origin.malformed(reason))?;
        let stale_after = spec.stale_after().map_err(|reason| origin.malformed(reason))?;
        let waits = spec.waits().map_err(|reason| origin.malformed(reason))?;
        let stored = Status::deserialize(&object["status"]).unwrap_or_default();
        let compile = |health: &Health| Check::compile(&origin, health).map(Arc::new);
        let (check, error) = match spec.health.as_ref().map(compile).transpose() {
            Ok(check) => (check, None),
            Err(error) => (stored.last_good_health.as_ref().and_then(|health| compile(health).ok()), Some(error)),
        };
        let Spec { targets, merge, failover, .. } = spec;
        Ok(Self { origin, targets, check, error, merge, failover, stale_after, waits, stored })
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
        self.check.as_ref()
    }

    /// Why the health rule in its spec does not compile.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Its whole status. Given the same report again, once that is stored, it is the same.
    pub fn status(&self, report: &PolicyReport, now: Timestamp) -> Value {
        serde_json::json!(Status::of(self, report, now))
    }

    fn specificity(&self, kind: &Kind) -> Option<Specificity> {
        self.targets.iter().filter(|target| target.matches(kind)).map(Target::specificity).max()
    }

    /// Its `failover`. Without the rule that it was meant for, some other rule would move applications, so it is unset.
    fn failover(&self) -> Option<bool> {
        self.failover.filter(|on| !on || self.error.is_none() || self.check.is_some())
    }
}
