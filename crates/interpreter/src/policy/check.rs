//! A policy's own health rule, in either dialect.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde_json::{Value, json};
use vitals_core::Verdict;
use vitals_lua::Sandbox;

use super::{
    argo_cd::ArgoCdScript,
    cel::Expressions,
    spec::{self, ArgoCd, Health},
};
use crate::{Call, Error, Origin, origin::fingerprint};

/// A health rule that compiles. It prints as `policy NAME`.
#[derive(Debug)]
pub struct Check {
    /// The policy that holds it.
    pub origin: Arc<Origin>,
    /// SHA-256 of the rule, in hex.
    pub digest: Arc<str>,
    /// The rule as it is written. The schema lets it have only one dialect, and so one of the two fields below.
    pub(super) health: Health,
    cel: Option<Expressions>,
    argo_cd: Option<ArgoCdScript>,
}

impl Check {
    pub(super) fn compile(origin: &Arc<Origin>, health: &Health) -> Result<Self, Error> {
        let digest = digest_of(health);
        let argo_cd = health.argo_cd.as_ref().map(|script| ArgoCdScript::compile(script, &digest));
        let argo_cd = argo_cd.transpose().map_err(|error| error.in_policy(origin))?;
        let cel = health.cel.as_ref().map(Expressions::compile);
        let cel = cel.transpose().map_err(|error| error.in_policy(origin))?;
        Ok(Self { origin: origin.clone(), digest, health: health.clone(), cel, argo_cd })
    }

    /// A script as Argo CD's own tests run it: with open libraries, and on an object that is being deleted too.
    pub fn as_argo_cd_tests(name: &str, lua: &str) -> Result<Self, Error> {
        let origin = Arc::new(Origin::of(spec::KIND, &json!({"metadata": {"name": name}})));
        let health = Health { cel: None, argo_cd: Some(ArgoCd { lua: lua.to_owned(), use_open_libs: Some(true) }) };
        let mut check = Self::compile(&origin, &health)?;
        if let Some(script) = &mut check.argo_cd {
            script.judges_deletion = true;
        }
        Ok(check)
    }

    /// Its policy's `spec.health`.
    pub fn source(&self) -> Value {
        json!(self.health)
    }

    /// Its key under `spec.health`: `cel` or `argoCD`.
    pub fn dialect(&self) -> &'static str {
        if self.cel.is_some() { "cel" } else { "argoCD" }
    }

    /// Whether its `failed` expression relies on `filter(...).all(...)`, which is true when the filter leaves nothing.
    pub fn fails_on_absence(&self) -> bool {
        self.cel.as_ref().is_some_and(Expressions::fails_on_absence)
    }

    /// The top-level fields of an object that each CEL expression reads, by its place under `spec.health`.
    pub fn variables(&self) -> BTreeMap<&'static str, Vec<&str>> {
        self.cel.as_ref().map(Expressions::variables).unwrap_or_default()
    }

    /// What it makes of a member object. `None` leaves the verdict to the next rule.
    pub(crate) fn run(&self, sandbox: &Sandbox, object: &Value, call: &mut Call) -> Result<Option<Verdict>, Error> {
        let outcome = if let Some(expressions) = &self.cel {
            expressions.verdict(object, sandbox.limits().time, call).map(Some)
        } else if let Some(script) = &self.argo_cd {
            script.verdict(sandbox, object, call)
        } else {
            Ok(None)
        };
        let verdict = outcome.map_err(|error| error.in_policy(&self.origin))?;
        Ok(verdict.map(|verdict| verdict.by(self)))
    }
}

/// The record of kinds stores this digest, so the form that it is taken of must never change.
fn digest_of(health: &Health) -> Arc<str> {
    let rule = json!([
        health.cel.as_ref().map(|cel| json!([cel.in_progress, cel.failed, cel.current, cel.message])),
        health.argo_cd.as_ref().map(|script| json!([script.lua, script.use_open_libs.unwrap_or_default()])),
    ]);
    fingerprint(rule.to_string().as_bytes())
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "policy {}", self.origin.name)
    }
}
