//! The result of a diff.

use serde::Serialize;
use serde_json::Value;
use vitals_core::{Health, Kind, Name, State, mass_failover::Count, notice::Cause};

use crate::Finding;

/// What an edit would do.
#[derive(Debug, Serialize)]
pub struct Diff {
    /// The kinds whose rules change.
    pub kinds: Vec<KindDiff>,
}

impl Diff {
    /// Whether anything would be written.
    pub fn changes_anything(&self) -> bool {
        self.kinds.iter().any(|kind| !kind.changes.is_empty())
    }

    /// Whether a rule would fail where it does not now, or give a status that the API server refuses.
    pub fn has_errors(&self) -> bool {
        let mut causes = self.kinds.iter().flat_map(|kind| &kind.problems).map(|problem| problem.finding.cause);
        causes.any(|cause| matches!(cause, Cause::ScriptError | Cause::WebhookError | Cause::NotWritten))
    }
}

/// What an edit would do to one kind.
#[derive(Debug, Serialize)]
pub struct KindDiff {
    /// The kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// The rules that change.
    pub rules: Vec<RuleChange>,
    /// How many objects there are.
    pub objects: usize,
    /// The changes of health, counted by placement.
    pub health: Vec<HealthTransition>,
    /// The hold, if the controller would wait for a confirmation. The changes are those that follow it.
    pub held: Option<HeldEdit>,
    /// The count, if whether there would be a hold depends on placements that could not be judged.
    #[serde(skip)]
    pub may_be_held: Option<Count>,
    /// Every object that would be written.
    pub changes: Vec<ObjectChange>,
    /// What would go wrong, and what could not be evaluated.
    pub problems: Vec<CountedFinding>,
    /// Every stored verdict that would change.
    pub verdicts: Vec<VerdictChange>,
}

/// A copy whose stored verdict would change.
#[derive(Debug, Serialize)]
pub struct VerdictChange {
    /// The object.
    #[serde(flatten)]
    pub name: Name,
    /// The copy's cluster.
    pub cluster: String,
    /// Its state; `None` where no verdict is stored. The two are equal if only the message changes.
    #[serde(flatten)]
    pub state: Delta<Option<State>>,
    /// The new message.
    pub message: String,
}

/// An operation that gets another rule.
#[derive(Debug, Serialize)]
pub struct RuleChange {
    /// The operation.
    pub operation: &'static str,
    /// Where its rule comes from. The two are equal for an edited script.
    #[serde(flatten)]
    pub source: Delta<String>,
}

/// A value now, and after the edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Delta<T> {
    /// Now.
    pub from: T,
    /// Afterwards.
    pub to: T,
}

/// The placements that go from one health to another.
#[derive(Debug, Serialize)]
pub struct HealthTransition {
    /// The two healths.
    #[serde(flatten)]
    pub health: Delta<Health>,
    /// How many.
    pub count: usize,
}

/// A sweep that would be held.
#[derive(Debug, Serialize)]
pub struct HeldEdit {
    /// What the controller would count.
    #[serde(flatten)]
    pub count: Count,
    /// The command that would release it.
    pub confirmation: String,
}

/// What would be written for one object.
#[derive(Debug, Serialize)]
pub struct ObjectChange {
    /// The object.
    #[serde(flatten)]
    pub name: Name,
    /// Its copies that change.
    pub clusters: Vec<CopyChange>,
    /// The template's status, if that changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Delta<Value>>,
}

/// What would be written for one copy.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CopyChange {
    /// Its cluster.
    pub cluster: String,
    /// Its health, if that changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<Delta<Health>>,
    /// Its reflected status, if that changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Delta<Value>>,
    /// Whether it turns Unhealthy under a binding with application failover, or will once another copy recovers.
    pub could_fail_over: bool,
}

/// One finding, for all the objects that have it.
#[derive(Debug, Serialize)]
pub struct CountedFinding {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// How many objects have it.
    pub objects: usize,
    /// The first of them.
    pub example: Name,
}
