//! The status rules that ship with Vitals.

use serde_json::Value;
use vitals_core::{Kind, Operation, StatusItem};

use crate::Call;

/// From a member object to its reflected status, if it has one.
type Reflect = fn(&Value) -> Result<Option<Value>, String>;
/// From a member object to whether it is healthy.
type Judge = fn(&Value) -> Result<bool, String>;
/// From a template and its members' statuses to the template's new status; null for none.
type Aggregate = fn(&Value, &[StatusItem], &mut Call) -> Result<Value, String>;

/// The built-in rules of one kind.
#[derive(Debug)]
pub struct Builtin {
    api_version: &'static str,
    kind: &'static str,
    native: bool,
    pub(crate) reflect: Option<Reflect>,
    pub(crate) health: Option<Judge>,
    pub(crate) aggregate: Option<Aggregate>,
}

static RULES: &[Builtin] = &[];

impl Builtin {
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

pub(crate) fn find(kind: &Kind) -> Option<&'static Builtin> {
    RULES.iter().find(|rules| rules.kind == kind.name() && rules.api_version == kind.api_version())
}

pub(crate) fn kinds() -> impl Iterator<Item = Kind> {
    RULES.iter().map(|rules| Kind::new(rules.api_version, rules.kind))
}
