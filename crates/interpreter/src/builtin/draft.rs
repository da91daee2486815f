//! A template's next status, while it is being put together.

use serde_json::{Map, Value};
use vitals_core::{StatusItem, json};

use super::{
    merge::{Members, Plan},
    read::{self, Fields},
    shape,
};

/// The fields decided so far, and what they are decided from.
pub(super) struct Draft<'a> {
    pub(super) members: Members<'a>,
    /// The status that the template has now.
    pub(super) stored: &'a Value,
    /// A null here removes the field.
    fields: Map<String, Value>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(template: &'a Value, items: &'a [StatusItem]) -> Self {
        Self { members: Members(items), stored: &template["status"], fields: Map::new() }
    }

    /// Decides every field of the plan.
    pub(super) fn merge(mut self, plan: &Plan) -> Result<Self, String> {
        for (how, fields) in plan {
            for field in *fields {
                let value = self.members.merge(*how, field, &self.stored[field])?;
                self.set(field, value);
            }
        }
        Ok(self)
    }

    pub(super) fn get(&self, field: &str) -> &Value {
        self.fields.get(field).unwrap_or(&Value::Null)
    }

    pub(super) fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.fields.insert(field.to_owned(), value.into());
    }

    /// Takes these fields from one status, removing those that it lacks.
    pub(super) fn copy(&mut self, status: Option<&Value>, fields: Fields) {
        for field in fields {
            self.set(field, status.map(|status| status[field].clone()));
        }
    }

    /// Gives `value` to those of the fields that have none.
    pub(super) fn or_else(&mut self, fields: Fields, value: impl Into<Value>) {
        let value = value.into();
        for field in fields {
            if self.get(field).is_null() {
                self.set(field, value.clone());
            }
        }
    }

    /// The stored fields that the rule has no say in.
    fn undecided(&self) -> Map<String, Value> {
        let rest = read::entries(self.stored).filter(|(field, _)| !self.fields.contains_key(*field));
        rest.map(|(field, value)| (field.clone(), value.clone())).collect()
    }

    /// Keeps those fields, without their empty values. All go at once: a layer a run would never settle.
    pub(super) fn keeping_the_rest(mut self) -> Self {
        let rest = self.undecided().into_iter();
        self.fields.extend(rest.map(|(field, value)| (field, shape::compact(value, shape::is_empty))));
        self
    }

    /// The fields of a native kind's status, whose `required` counts are written even when zero.
    pub(super) fn typed_fields(self, required: Fields) -> Map<String, Value> {
        shape::typed(self.fields, required)
    }

    /// The status of a native kind.
    pub(super) fn typed(self, required: Fields) -> Value {
        let stored = self.stored;
        unless_respelt(self.typed_fields(required).into(), stored)
    }

    /// The status of a native kind, with the stored fields that the rule has no say in.
    pub(super) fn typed_over_stored(self, required: Fields) -> Value {
        let (stored, mut status) = (self.stored, self.undecided());
        status.extend(self.typed_fields(required));
        unless_respelt(status.into(), stored)
    }

    /// The status of a third-party kind; null if it is empty.
    pub(super) fn untyped(self) -> Value {
        let status = self.fields.into();
        if shape::is_empty(&status) { Value::Null } else { shape::untyped(status) }
    }

    /// The status without anything `unwanted` at any depth; null if nothing remains.
    pub(super) fn compact(self, unwanted: fn(&Value) -> bool) -> Value {
        shape::compact(self.fields.into(), unwanted)
    }
}

/// The new status, or the stored one if the two differ only in which zeros they spell out.
fn unless_respelt(status: Value, stored: &Value) -> Value {
    let meaning = |status: &Value| shape::compact(status.clone(), shape::is_zero);
    if json::same(&meaning(&status), &meaning(stored)) { stored.clone() } else { status }
}

/// The status of a third-party template that is left alone.
pub(super) fn unchanged(template: &Value) -> Value {
    shape::compact(template["status"].clone(), shape::is_empty)
}

/// The result when there is nothing to merge: with no member the template's own status, with one that member's.
pub(super) fn unless_several(template: &Value, items: &[StatusItem]) -> Option<Value> {
    match items {
        [] => Some(unchanged(template)),
        [only] => Some(only.status.clone().filter(|s| !shape::is_empty(s)).map(shape::untyped).unwrap_or_default()),
        _ => None,
    }
}
