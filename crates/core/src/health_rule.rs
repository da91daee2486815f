//! The rule that sets Karmada's health for a kind: how it is named, and what is kept to run it again.
//!
//! The record of kinds and Works store these, so their forms may gain cases but never change.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::outage::Waits;

const BUILTIN: &str = "builtin";
const POLICY: &str = "policy:";

/// Names one health rule. Where Vitals' own code has a say in the result, the name ends in `@` and the release.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RuleId(Arc<str>);

/// The built-in rule, as Karmada runs it.
impl Default for RuleId {
    fn default() -> Self {
        Self(BUILTIN.into())
    }
}

impl RuleId {
    /// The rule that is stored under this name, or the script or webhook that has this digest.
    pub(crate) fn new(name: &str) -> Self {
        Self(name.into())
    }

    /// The verdict under a policy whose health rule and waits have this `digest`.
    pub(crate) fn of_verdict(digest: &str, release: &str) -> Self {
        Self(format!("{POLICY}{digest}@{release}").into())
    }

    /// The built-in rule, as Vitals runs it.
    pub(crate) fn of_builtin(release: &str) -> Self {
        Self(format!("{BUILTIN}@{release}").into())
    }

    /// Whether the verdict sets the health, and not a script, a webhook or a built-in health rule.
    pub(crate) fn is_verdict(&self) -> bool {
        self.0.starts_with(POLICY)
    }

    /// Whether this rule is `other`, or would be under the same release of Vitals.
    pub(crate) fn is_same_but_for_release(&self, other: &Self) -> bool {
        self.without_release() == other.without_release()
    }

    /// Whether both are the built-in rule, as Karmada runs it or as this release does.
    pub(crate) fn is_builtin_like(&self, other: &Self, release: &str) -> bool {
        let is_builtin = |rule: &Self| rule.without_release() == BUILTIN && !rule.is_of_another_release(release);
        is_builtin(self) && is_builtin(other)
    }

    /// Whether the rule was run by the code of another release than this one.
    pub(crate) fn is_of_another_release(&self, release: &str) -> bool {
        match self.0.split_once('@') {
            Some((_, own_release)) => own_release != release,
            // This release names itself in the rule of every verdict, so one that names none is of an earlier release.
            None => self.is_verdict(),
        }
    }

    fn without_release(&self) -> &str {
        self.0.split_once('@').map_or(&self.0, |(name, _)| name)
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What users have written of a health rule. With nothing in it, Vitals' own rules decide.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RuleSource {
    /// A customization's health script.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// A policy's `spec.health`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<Value>,
    /// A policy's waits.
    #[serde(skip_serializing_if = "Waits::are_default")]
    pub waits: Waits,
}
