//! A policy's own health rule, in either dialect.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde_json::{Value, json};
use vitals_core::Verdict;
use vitals_lua::Sandbox;

use super::{
    Policy, argo_cd,
    cel::Expressions,
    spec::{ArgoCd, Health},
};
use crate::{Call, Error, Origin, origin::fingerprint};

/// A health rule that compiles. It prints as `policy NAME`.
#[derive(Debug)]
pub struct Check {
    /// The policy that holds it.
    pub origin: Arc<Origin>,
    /// SHA-256 of the rule, in hex.
    pub digest: Arc<str>,
    pub(super) health: Health,
    /// Without these, the rule is Argo CD's.
    expressions: Option<Expressions>,
    /// Whether Argo CD's script is run on an object that is being deleted.
    judges_deletion: bool,
}

/// An error that does not know its policy yet.
pub(super) struct Fault {
    /// The field under `spec.health`.
    pub(super) path: &'static str,
    pub(super) line: Option<usize>,
    pub(super) message: String,
}

impl Fault {
    pub(super) fn in_policy(&self, policy: &Origin) -> Error {
        Error::in_policy(policy, self.path, self.line, &self.message)
    }
}

impl Check {
    pub(super) fn compile(origin: &Arc<Origin>, health: &Health) -> Result<Self, Error> {
        let named = |fault: Fault| fault.in_policy(origin);
        health.argo_cd.as_ref().map(argo_cd::compile).transpose().map_err(named)?;
        let expressions = health.cel.as_ref().map(Expressions::compile).transpose().map_err(named)?;
        // The record of kinds stores the digest, so this form must never change.
        let rule = json!([
            health.cel.as_ref().map(|cel| json!([cel.in_progress, cel.failed, cel.current, cel.message])),
            health.argo_cd.as_ref().map(|script| json!([script.lua, script.use_open_libs.unwrap_or_default()])),
        ]);
        let digest = fingerprint(rule.to_string().as_bytes());
        Ok(Self { origin: origin.clone(), digest, health: health.clone(), expressions, judges_deletion: false })
    }

    /// A script as Argo CD's own tests run it: with open libraries, and on an object that is being deleted too.
    pub fn as_argo_cd_tests(name: &str, lua: &str) -> Result<Self, Error> {
        let origin = Arc::new(Origin::of(Policy::KIND, &json!({"metadata": {"name": name}})));
        let health = Health { cel: None, argo_cd: Some(ArgoCd { lua: lua.to_owned(), use_open_libs: Some(true) }) };
        Ok(Self { judges_deletion: true, ..Self::compile(&origin, &health)? })
    }

    /// Its policy's `spec.health`.
    pub fn source(&self) -> Value {
        json!(self.health)
    }

    /// Its key under `spec.health`: `cel` or `argoCD`.
    pub fn dialect(&self) -> &'static str {
        if self.expressions.is_some() { "cel" } else { "argoCD" }
    }

    /// Whether its `failed` expression relies on `filter(...).all(...)`, which is true when the filter leaves nothing.
    pub fn fails_on_absence(&self) -> bool {
        self.expressions.as_ref().is_some_and(Expressions::fails_on_absence)
    }

    /// The top-level fields of an object that each CEL expression reads, by its place under `spec.health`.
    pub fn variables(&self) -> BTreeMap<&'static str, Vec<&str>> {
        self.expressions.as_ref().map(Expressions::variables).unwrap_or_default()
    }

    pub(crate) fn run(&self, sandbox: &Sandbox, object: &Value, call: &mut Call) -> Result<Option<Verdict>, Error> {
        let verdict = match (&self.expressions, &self.health.argo_cd) {
            (Some(expressions), _) => expressions.verdict(object, sandbox.limits().time, call).map(Some),
            (None, Some(script)) => match argo_cd::pending_deletion(object).filter(|_| !self.judges_deletion) {
                None => argo_cd::verdict(script, &self.digest, sandbox, object, call),
                pending => Ok(pending),
            },
            (None, None) => Ok(None),
        };
        Ok(verdict.map_err(|fault| fault.in_policy(&self.origin))?.map(|verdict| verdict.by(self)))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "policy {}", self.origin.name)
    }
}
