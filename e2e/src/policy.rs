//! Short ways to write a `StatusPolicy`.

use serde_json::{Value, json};

use crate::kinds::{Kind, POLICY};

/// A policy, for [`Fleet::enact`](crate::Fleet::enact).
#[derive(Clone, Debug)]
#[must_use]
pub struct Policy(pub Value);

impl Policy {
    /// One that takes these kinds on, and sets nothing else.
    pub fn new(name: &str, kinds: &[Kind]) -> Self {
        let target = |kind: &Kind| json!({"group": kind.group(), "kind": kind.name});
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
