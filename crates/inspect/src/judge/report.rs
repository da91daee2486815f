//! The result of judging some objects.

use std::{collections::BTreeSet, sync::Arc};

use serde::Serialize;
use serde_json::Value;
use vitals_core::{Kind, Name, Verdict};

/// What the rules make of some objects.
#[derive(Debug, Default, Serialize)]
pub struct JudgeReport {
    /// One for each object, in their order.
    pub verdicts: Vec<ObjectVerdict>,
    /// The template, if there is one, with the status that it would get.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<Value>,
    /// What the controller would tell in Events, and what limits the result.
    #[serde(skip)]
    pub warnings: BTreeSet<String>,
    /// Whether a rule failed that the template's status depends on.
    #[serde(skip)]
    pub failed: bool,
}

/// The verdict on one object.
#[derive(Debug, Serialize)]
pub struct ObjectVerdict {
    /// Its kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its namespace and name, as far as it has any.
    #[serde(flatten)]
    pub name: Name,
    /// How it fares. Objects that fare alike share one verdict.
    #[serde(flatten)]
    pub verdict: Arc<Verdict>,
}
