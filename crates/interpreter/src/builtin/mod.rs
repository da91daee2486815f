//! The status rules that ship with Vitals.
//!
//! ```text
//! native/, third_party/              the table of kinds, a file for each family
//!   draft, merge                     a template's next status, built field by field from the members'
//!   judgement, rollout, container    a member object's health
//!   conditions, ending, generation   what families share in aggregating
//!   container_statuses               a Pod's containers, as the API server accepts them
//!   read, shape                      JSON in, and JSON out as Karmada spells it
//! ```
//!
//! Every aggregation is idempotent: given its own result as the stored status, at any later time, it returns it.

mod conditions;
mod container;
pub(crate) mod container_statuses;
mod draft;
mod ending;
mod generation;
mod judgement;
mod merge;
mod native;
mod read;
mod rollout;
mod shape;
#[cfg(test)]
mod tests;
mod third_party;

use serde_json::Value;
use vitals_core::{Kind, Operation, State, StatusItem, Verdict};

use self::judgement::Judgement;
use crate::Call;

/// From a member object to its reflected status, if it has one.
type Reflect = fn(&Value) -> Result<Option<Value>, String>;
/// From a member object to how it fares.
type Judge = fn(&Value) -> Result<Judgement, String>;
/// From a template and its members' statuses to the template's new status; null for none.
pub(crate) type Aggregate = fn(&Value, &[StatusItem], &mut Call) -> Result<Value, String>;

/// The built-in rules of one kind.
#[derive(Debug)]
pub struct Builtin {
    api_version: &'static str,
    kind: &'static str,
    native: bool,
    /// The operations for which Karmada has no hook.
    own: &'static [Operation],
    pub(crate) reflect: Option<Reflect>,
    health: Option<Judge>,
    pub(crate) aggregate: Option<Aggregate>,
    second_choice: Option<fn(&Value) -> Option<Value>>,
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
use of_family;

impl Builtin {
    const fn native(api_version: &'static str, kind: &'static str) -> Self {
        Self {
            api_version,
            kind,
            native: true,
            own: &[],
            reflect: None,
            health: None,
            aggregate: None,
            second_choice: None,
        }
    }

    const fn third_party(api_version: &'static str, kind: &'static str) -> Self {
        Self { native: false, ..Self::native(api_version, kind) }
    }

    /// The same rules for another version of the kind, which Karmada does not know.
    const fn also(self, api_version: &'static str) -> Self {
        Self { api_version, own: &Operation::STATUS, ..self }
    }

    /// Notes that Karmada has no hook for these operations.
    const fn beyond_karmada(self, own: &'static [Operation]) -> Self {
        Self { own, ..self }
    }

    /// Gives the kind a health rule that Karmada lacks.
    const fn with_own_health(self, health: Judge) -> Self {
        self.with_health(health).beyond_karmada(&[Operation::InterpretHealth])
    }

    const fn with_reflect(self, reflect: Reflect) -> Self {
        Self { reflect: Some(reflect), ..self }
    }

    const fn with_health(self, health: Judge) -> Self {
        Self { health: Some(health), ..self }
    }

    const fn with_aggregate(self, aggregate: Aggregate) -> Self {
        Self { aggregate: Some(aggregate), ..self }
    }

    /// What to write when the API server has refused an aggregated status as invalid, for kinds whose validation
    /// differs so much between versions that no one status suits them all. Once stored, it stays.
    pub fn second_choice(&self, refused: &Value) -> Option<Value> {
        self.second_choice?(refused)
    }

    /// Whether Karmada has a hook of its own for this operation, on this very version of the kind.
    pub fn known_to_karmada(&self, operation: Operation) -> bool {
        self.performs(operation) && !self.own.contains(&operation)
    }

    /// How a member object fares; `None` if the kind has no health rule. The verdict names no rule yet.
    pub(crate) fn verdict(&self, object: &Value) -> Option<Result<Verdict, String>> {
        let deleted = object["metadata"]["deletionTimestamp"].is_string();
        Some(self.health?(object).map(|Judgement { verdict, .. }| {
            if deleted && verdict.state > State::Progressing {
                Verdict::new(State::Progressing, "Terminating", "it is being deleted")
            } else {
                verdict
            }
        }))
    }

    /// The answer to Karmada's `InterpretHealth`. It can be true of an object that is still Progressing, such as a
    /// running Job.
    pub(crate) fn is_healthy(&self, object: &Value) -> Result<bool, String> {
        self.health.map_or(Ok(true), |health| Ok(health(object)?.passes))
    }

    pub(crate) fn is_native(&self) -> bool {
        self.native
    }

    pub(crate) fn performs(&self, operation: Operation) -> bool {
        match operation {
            Operation::InterpretStatus => self.reflect.is_some(),
            Operation::InterpretHealth => self.health.is_some(),
            Operation::AggregateStatus => self.aggregate.is_some(),
            _ => false,
        }
    }
}

fn all() -> impl Iterator<Item = &'static Builtin> {
    native::FAMILIES.iter().chain(third_party::FAMILIES).copied().flatten()
}

pub(crate) fn find(kind: &Kind) -> Option<&'static Builtin> {
    all().find(|rules| rules.kind == kind.name() && rules.api_version == kind.api_version())
}

pub(crate) fn kinds() -> impl Iterator<Item = Kind> {
    all().map(|rules| Kind::new(rules.api_version, rules.kind))
}
