//! Short ways to write a `StatusPolicy`, and the step that installs its CRD.

use std::fs;

use serde_json::{Value, json};

use crate::{
    fleet::Fleet,
    kinds::{Crd, Kind, POLICY},
    object::Object,
    process::repository,
    server::documents,
};

/// A policy, for [`Fleet::enact`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Policy(pub Value);

impl Policy {
    /// One that takes these kinds on, and sets nothing else.
    pub fn new(name: &str, kinds: &[Kind]) -> Self {
        let target = |kind: &Kind| json!({"group": kind.group_and_version().0, "kind": kind.name});
        Self(POLICY.named(name)).with("targets", kinds.iter().map(target).collect::<Value>())
    }

    /// One for every kind of every group.
    pub fn for_everything(name: &str) -> Self {
        Self::new(name, &[Kind::new("*/*", "*")])
    }

    /// Sets a field of its spec, such as `failover` or `staleAfter`.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0["spec"][field] = value.into();
        self
    }

    /// Health in CEL: Healthy if `current` holds, and otherwise Degraded.
    pub fn healthy_if(self, current: &str) -> Self {
        self.with("health", json!({"cel": {"current": current, "failed": format!("!({current})")}}))
    }

    /// Health as a script in Argo CD's dialect.
    pub fn argo_cd(self, lua: &str) -> Self {
        self.with("health", json!({"argoCD": {"lua": lua}}))
    }
}

impl Fleet {
    /// Installs the shipped CRD of policies on the control plane, which starts without it. Vitals may be running.
    #[track_caller]
    pub fn install_policies(&self) {
        let path = repository().join("deploy/crds/statuspolicies.yaml");
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        self.control_plane().install(&Crd(documents(&text).swap_remove(0)));
    }

    /// Creates a policy, or replaces the one of that name.
    #[track_caller]
    #[expect(clippy::needless_pass_by_value, reason = "callers build it in place")]
    pub fn enact(&self, policy: Policy) -> Object {
        self.control_plane().apply(&policy.0)
    }
}
