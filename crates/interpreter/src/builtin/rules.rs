//! The built-in rules of one kind, and the steps by which a table puts them together.

use serde_json::Value;
use vitals_core::{Operation, State, StatusItem, Verdict};

use super::judgement::Judgement;
use crate::{Call, convention};

/// From a member object to its reflected status, if it has one.
type Reflect = fn(&Value) -> Result<Option<Value>, String>;
/// From a member object to how it fares.
type Judge = fn(&Value) -> Result<Judgement, String>;
/// From a template and its members' statuses to the template's new status; null for none.
pub(crate) type Aggregate = fn(&Value, &[StatusItem], &mut Call) -> Result<Value, String>;
/// From a status that the API server has refused to another that it may take.
type SecondChoice = fn(&Value) -> Option<Value>;

/// The built-in rules of one version of one kind.
#[derive(Debug)]
pub struct Builtin {
    pub(super) api_version: &'static str,
    pub(super) kind: &'static str,
    is_native: bool,
    /// The operations for which Karmada has no hook.
    beyond_karmada: &'static [Operation],
    pub(crate) reflect: Option<Reflect>,
    pub(super) health: Option<Judge>,
    pub(crate) aggregate: Option<Aggregate>,
    second_choice: Option<SecondChoice>,
}

/// Gives a kind the `reflect`, `health` and `aggregate` methods of a constant that describes it within its family.
macro_rules! of_family {
    ($builtin:expr, $family:expr) => {
        $builtin
            .with_reflect(|object| $family.reflect(object))
            .with_health(|object| $family.health(object))
            .with_aggregate(|template, items, call| $family.aggregate(template, items, call))
    };
}
pub(super) use of_family;

impl Builtin {
    /// One of Kubernetes' own kinds, with no rule yet.
    pub(super) const fn native(api_version: &'static str, kind: &'static str) -> Self {
        Self {
            api_version,
            kind,
            is_native: true,
            beyond_karmada: &[],
            reflect: None,
            health: None,
            aggregate: None,
            second_choice: None,
        }
    }

    /// A custom resource, with no rule yet.
    pub(super) const fn custom_resource(api_version: &'static str, kind: &'static str) -> Self {
        Self { is_native: false, ..Self::native(api_version, kind) }
    }

    /// The same rules for another version of the kind, which Karmada does not know.
    pub(super) const fn also(self, api_version: &'static str) -> Self {
        Self { api_version, beyond_karmada: &Operation::STATUS, ..self }
    }

    /// Notes that Karmada has no hook for these operations.
    pub(super) const fn beyond_karmada(self, operations: &'static [Operation]) -> Self {
        Self { beyond_karmada: operations, ..self }
    }

    pub(super) const fn with_reflect(self, reflect: Reflect) -> Self {
        Self { reflect: Some(reflect), ..self }
    }

    pub(super) const fn with_health(self, health: Judge) -> Self {
        Self { health: Some(health), ..self }
    }

    /// Gives the kind a health rule that Karmada lacks.
    pub(super) const fn with_own_health(self, health: Judge) -> Self {
        self.with_health(health).beyond_karmada(&[Operation::InterpretHealth])
    }

    pub(super) const fn with_aggregate(self, aggregate: Aggregate) -> Self {
        Self { aggregate: Some(aggregate), ..self }
    }

    pub(super) const fn with_second_choice(self, second_choice: SecondChoice) -> Self {
        Self { second_choice: Some(second_choice), ..self }
    }

    /// What to write when the API server has refused an aggregated status as invalid, for kinds whose validation
    /// differs so much between versions that no one status suits them all. Once stored, the second choice stays.
    pub fn second_choice(&self, refused: &Value) -> Option<Value> {
        let second_choice = self.second_choice?;
        second_choice(refused)
    }

    /// Whether Karmada has a hook of its own for this operation, on this very version of the kind.
    pub(crate) fn known_to_karmada(&self, operation: Operation) -> bool {
        self.performs(operation) && !self.beyond_karmada.contains(&operation)
    }

    /// How a member object fares; `None` if the kind has no health rule. The verdict names no rule yet.
    pub(crate) fn verdict(&self, object: &Value) -> Option<Result<Verdict, String>> {
        let judge = self.health?;
        let is_terminating = object["metadata"]["deletionTimestamp"].is_string();
        Some(judge(object).map(|Judgement { verdict, .. }| {
            if is_terminating && verdict.state > State::Progressing { convention::terminating() } else { verdict }
        }))
    }

    /// The answer to Karmada's `InterpretHealth`. It can be true of an object that is still Progressing, such as a
    /// running Job.
    pub(crate) fn is_healthy(&self, object: &Value) -> Result<bool, String> {
        let Some(judge) = self.health else { return Ok(true) };
        Ok(judge(object)?.passes)
    }

    pub(crate) fn is_native(&self) -> bool {
        self.is_native
    }

    /// Whether the kind has a rule for this operation.
    pub(crate) fn performs(&self, operation: Operation) -> bool {
        match operation {
            Operation::InterpretStatus => self.reflect.is_some(),
            Operation::InterpretHealth => self.health.is_some(),
            Operation::AggregateStatus => self.aggregate.is_some(),
            _ => false,
        }
    }
}
