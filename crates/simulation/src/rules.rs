//! The customization and the policies, and what each says of a member object.

use serde_json::{Value, json};

use super::{
    members::{DOWN, WELL, score},
    objects::{is_observed, is_rolled_out},
    servers::{Id, Servers},
    setup::{Setup, Workload},
};

/// The policy that takes the kind on, and may ask for failover.
pub(crate) const FLEET_POLICY: Id = Id::Policy("fleet");
/// The policy that has a health check.
pub(crate) const CHECK_POLICY: Id = Id::Policy("check");

/// What the customization has. With neither script there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scripts {
    /// A health script: Healthy means at least this score.
    pub(super) least: Option<i64>,
    /// An aggregation: the template shows the sum of the ready pods, and this many more.
    pub(super) offset: Option<i64>,
}

/// A policy's health check, by score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Check {
    pub(super) degraded_below: i64,
    pub(super) progressing_below: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rules {
    pub(super) scripts: Scripts,
    /// If [`FLEET_POLICY`] exists, whether it asks for failover.
    pub(super) failover: Option<bool>,
    /// The check of [`CHECK_POLICY`], if that exists.
    pub(super) check: Option<Check>,
}

/// The rule that sets Karmada's health. What ships with Vitals is another rule in each release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HealthRule {
    Script {
        least: i64,
    },
    Failover {
        check: Option<Check>,
        release: u32,
    },
    /// With no release, it is Karmada that runs it.
    BuiltIn {
        release: Option<u32>,
    },
}

impl Scripts {
    /// The customization's spec. Its aggregation also has a field that never settles.
    pub(super) fn spec(self, workload: Workload) -> Option<Value> {
        let health =
            self.least.map(|least| format!("function InterpretHealth(o) return o.status.score >= {least} end"));
        let sum = self.offset.map(|offset| {
            format!(
                "function AggregateStatus(t, items) local sum = {offset}
                   for _, item in ipairs(items or {{}}) do sum = sum + (item.status and item.status.readyReplicas or 0) end
                   t.status = {{total = sum, runs = (t.status and t.status.runs or 0) + 1}} return t end"
            )
        });
        let kind = workload.kind();
        let scripts = json!({"healthInterpretation": {"luaScript": health}, "statusAggregation": {"luaScript": sum}});
        let spec =
            json!({"target": {"apiVersion": kind.api_version(), "kind": kind.name()}, "customizations": scripts});
        (self != Self::default()).then_some(spec)
    }
}

impl Check {
    pub(super) fn degraded_below(score: i64) -> Self {
        Self { degraded_below: score, progressing_below: score }
    }
}

impl Rules {
    pub(super) fn has_policy(self) -> bool {
        self.failover.is_some() || self.check.is_some()
    }

    pub(super) fn health_rule(self, setup: Setup, release: u32) -> HealthRule {
        match self.scripts.least {
            Some(least) => HealthRule::Script { least },
            None if self.failover == Some(true) && setup.replace.binding_status => {
                HealthRule::Failover { check: self.check, release }
            }
            None => HealthRule::BuiltIn { release: setup.replace.work_status.then_some(release) },
        }
    }

    /// Whether the verdict on a member object is Healthy, given that it is current.
    pub(super) fn finds_healthy(self, member: &Value) -> bool {
        match (self.scripts.least, self.check) {
            (Some(least), _) => score(member) >= least,
            (None, Some(check)) => score(member) >= check.degraded_below.max(check.progressing_below),
            (None, None) => score(member) >= WELL && is_rolled_out(member),
        }
    }

    /// The health that Karmada's own `workStatus` gives.
    pub(super) fn karmada_finds_healthy(self, workload: Workload, member: &Value) -> bool {
        match self.scripts.least {
            Some(least) => score(member) >= least,
            None => !workload.is_deployment() || is_rolled_out(member),
        }
    }
}

impl HealthRule {
    /// Whether it says Unhealthy of a member object at once, unless every other copy fails too.
    pub(super) fn fails(self, workload: Workload, member: &Value) -> bool {
        match self {
            _ if member.is_null() => false,
            Self::Script { least } => score(member) < least,
            Self::Failover { check: Some(check), .. } => is_observed(member) && score(member) < check.degraded_below,
            Self::Failover { check: None, .. } => {
                !workload.is_deployment() && is_observed(member) && score(member) == DOWN
            }
            Self::BuiltIn { .. } => workload.is_deployment() && !is_rolled_out(member),
        }
    }

    /// Whether it does so at once or in time. A Deployment that lacks pods is Degraded only after a wait.
    pub(super) fn may_fail(self, workload: Workload, member: &Value) -> bool {
        match self {
            _ if member.is_null() => true,
            Self::Failover { check: None, .. } if workload.is_deployment() => !is_rolled_out(member),
            _ => self.fails(workload, member),
        }
    }

    /// Whether a process of this release can run it.
    pub(super) fn runs_in(self, current: u32) -> bool {
        match self {
            Self::Script { .. } | Self::BuiltIn { release: None } => true,
            Self::Failover { release, .. } | Self::BuiltIn { release: Some(release) } => release == current,
        }
    }

    /// The objects that it comes from.
    pub(super) fn authors(self) -> &'static [Id] {
        match self {
            Self::Script { .. } => &[Id::Customization],
            Self::Failover { check: Some(_), .. } => &[CHECK_POLICY, FLEET_POLICY],
            Self::Failover { check: None, .. } => &[FLEET_POLICY],
            Self::BuiltIn { .. } => &[],
        }
    }
}

/// The rules that the control plane has had, each with the version from which it had them.
#[derive(Default)]
pub(crate) struct History(Vec<(usize, Rules)>);

impl History {
    pub(super) fn latest(&self) -> Rules {
        self.at(usize::MAX)
    }

    fn at(&self, version: usize) -> Rules {
        self.0.iter().rev().find(|(from, _)| *from <= version).map(|(_, rules)| *rules).unwrap_or_default()
    }

    /// The rules for a process whose watches of customizations and of policies have got to these versions.
    pub(super) fn seen(&self, customizations: usize, policies: usize) -> Rules {
        Rules { scripts: self.at(customizations).scripts, ..self.at(policies) }
    }

    /// Creates, edits and deletes objects until the control plane has these `rules`. An edit keeps annotations.
    pub(super) fn apply(&mut self, servers: &mut Servers, workload: Workload, rules: Rules) {
        let kind = workload.kind();
        let targets = json!([{"group": kind.group(), "kind": kind.name()}]);
        let check = rules.check.map(|check| {
            let failed = format!("status.score < {}", check.degraded_below);
            let current = format!("status.score >= {}", check.progressing_below);
            json!({"targets": targets, "health": {"cel": {"failed": failed, "current": current}}})
        });
        let fleet = rules.failover.map(|failover| json!({"targets": targets, "failover": failover}));

        let mut stored = self.latest();
        stored.scripts = rules.scripts;
        self.store(servers, Id::Customization, rules.scripts.spec(workload), stored);
        stored.check = rules.check;
        self.store(servers, CHECK_POLICY, check, stored);
        self.store(servers, FLEET_POLICY, fleet, rules);
    }

    fn store(&mut self, servers: &mut Servers, id: Id, spec: Option<Value>, result: Rules) {
        if result == self.latest() {
            return;
        }
        match spec {
            Some(spec) => servers.update(id, |object| object["spec"] = spec),
            None => servers.delete(id),
        }
        self.0.push((servers.version(), result));
    }
}
