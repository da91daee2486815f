//! A template's next status, while it is being put together from its members' statuses.

use std::cmp::Reverse;

use serde_json::{Map, Value};
use vitals_core::{StatusItem, json};

use super::spelling;
use crate::status::{
    members::{Members, status_of},
    read::{self, Fields, TimeOrder},
};

/// The fields that are decided so far, and what they are decided from. "First" and "last" go by the clusters' names.
pub(super) struct Draft<'a> {
    pub(super) members: Members<'a>,
    /// The status that the template has now.
    pub(super) stored: &'a Value,
    /// A null here means that the field is removed.
    fields: Map<String, Value>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(template: &'a Value, items: &'a [StatusItem]) -> Self {
        Self { members: Members { items }, stored: &template["status"], fields: Map::new() }
    }

    pub(super) fn get(&self, field: &str) -> &Value {
        self.fields.get(field).unwrap_or(&Value::Null)
    }

    pub(super) fn set(&mut self, field: &str, value: impl Into<Value>) {
        self.fields.insert(field.to_owned(), value.into());
    }

    pub(super) fn remove(&mut self, field: &str) {
        self.set(field, Value::Null);
    }

    /// Takes these fields from one status, and removes those that it lacks.
    pub(super) fn copy_from(&mut self, status: &Value, fields: Fields) {
        for field in fields {
            self.set(field, status[field].clone());
        }
    }

    /// Gives each field the total of the members' counts.
    pub(super) fn sum(&mut self, fields: Fields) -> Result<(), String> {
        self.fields.extend(self.members.sums(&[], fields.iter().copied())?);
        Ok(())
    }

    /// As [`Self::sum`], for counts that only some versions of a kind have. One that no member reports is removed.
    pub(super) fn sum_if_reported(&mut self, fields: Fields) -> Result<(), String> {
        for field in fields {
            if self.members.any_reports(field) {
                self.set(field, self.members.sum(&[], field)?);
            } else {
                self.remove(field);
            }
        }
        Ok(())
    }

    /// Gives the field the greatest of the members' counts, or zero.
    pub(super) fn take_largest(&mut self, field: &str) -> Result<(), String> {
        let counts = self.members.counts(&[], field)?;
        self.set(field, counts.into_iter().fold(0, i64::max));
        Ok(())
    }

    /// Gives each field the first member's value.
    pub(super) fn take_first(&mut self, fields: Fields) {
        for field in fields {
            self.set(field, self.members.values(field).next().cloned());
        }
    }

    /// Gives each field the last member's value.
    pub(super) fn take_last(&mut self, fields: Fields) {
        for field in fields {
            self.set(field, self.members.values(field).last().cloned());
        }
    }

    /// Gives each field the last value that is not `""`, or else `""`.
    pub(super) fn take_last_or_blank(&mut self, fields: Fields) {
        for field in fields {
            self.set(field, self.filled_values(field).last().cloned().unwrap_or_else(|| "".into()));
        }
    }

    /// Gives each field the last value that is not `""`, or else the one that the template has.
    pub(super) fn take_last_or_stored(&mut self, fields: Fields) {
        for field in fields {
            self.set(field, self.filled_values(field).last().unwrap_or(&self.stored[field]).clone());
        }
    }

    /// Gives the field the earliest of the members' times.
    pub(super) fn take_earliest(&mut self, field: &str) {
        self.set(field, self.filled_values(field).min_by_key(|time| TimeOrder::of(time)).cloned());
    }

    /// Gives each field the latest of the members' times.
    pub(super) fn take_latest(&mut self, fields: Fields) {
        for field in fields {
            self.set(field, first_max_by_key(self.filled_values(field), |time| TimeOrder::of(time)).cloned());
        }
    }

    /// Gives the field all the members' lists, end to end.
    pub(super) fn concatenate(&mut self, field: &str) {
        let items: Value = self.members.values(field).flat_map(read::list).cloned().collect();
        self.set(field, items);
    }

    /// Gives the field all the members' maps in one. Under each key, the last member's value wins.
    pub(super) fn unite(&mut self, field: &str) {
        let entries = self.members.values(field).flat_map(read::entries);
        let united: Value = entries.map(|(key, value)| (key, value.clone())).collect();
        self.set(field, united);
    }

    fn filled_values<'f>(&self, field: &'f str) -> impl Iterator<Item = &'a Value> + use<'a, 'f> {
        self.members.values(field).filter(|value| *value != "")
    }

    /// The stored fields that the rule has no say in.
    fn undecided(&self) -> Map<String, Value> {
        let undecided = read::entries(self.stored).filter(|(field, _)| !self.fields.contains_key(*field));
        undecided.map(|(field, value)| (field.clone(), value.clone())).collect()
    }

    /// Keeps the stored fields that the rule has no say in. All their empty values go at once: if each run removed one
    /// layer of them, the status would not settle.
    pub(super) fn keep_undecided(&mut self) {
        for (field, value) in self.undecided() {
            self.fields.insert(field, spelling::without_empty(value));
        }
    }

    /// The decided fields, nulls included.
    pub(super) fn into_fields(self) -> Map<String, Value> {
        self.fields
    }

    /// The status of one of Kubernetes' own kinds, whose `required` counts are written even when zero.
    pub(super) fn finish_like_go(self, required: Fields) -> Value {
        prefer_stored_spelling(spelling::like_go(self.fields, required).into(), self.stored)
    }

    /// As [`Self::finish_like_go`], with the stored fields that the rule has no say in left just as they are.
    pub(super) fn finish_like_go_over_stored(self, required: Fields) -> Value {
        let mut status = self.undecided();
        status.extend(spelling::like_go(self.fields, required));
        prefer_stored_spelling(status.into(), self.stored)
    }

    /// The status of a custom resource; null if it is empty.
    pub(super) fn finish_like_lua(self) -> Value {
        like_lua_or_null(self.fields.into())
    }
}

/// The new status, or the stored one if the two differ only in which zeros they spell out.
fn prefer_stored_spelling(status: Value, stored: &Value) -> Value {
    let is_same = json::same(&spelling::without_zeros(status.clone()), &spelling::without_zeros(stored.clone()));
    if is_same { stored.clone() } else { status }
}

fn like_lua_or_null(status: Value) -> Value {
    if read::is_empty(&status) { Value::Null } else { spelling::like_lua(status) }
}

/// The status of a custom resource's template that is left alone.
pub(super) fn unchanged(template: &Value) -> Value {
    spelling::without_empty(template["status"].clone())
}

/// The result when there is nothing to combine: with no member the template's own status, and with one that member's.
pub(super) fn trivial(template: &Value, items: &[StatusItem]) -> Option<Value> {
    match items {
        [] => Some(unchanged(template)),
        [only] => Some(like_lua_or_null(status_of(only).clone())),
        _ => None,
    }
}

/// The value with the greatest key. Of several, this takes the first, where `max_by_key` takes the last.
pub(super) fn first_max_by_key<T, K: Ord>(values: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Option<T> {
    values.min_by_key(|value| Reverse(key(value)))
}

/// The place of a state among `tiers`, which are listed in rising order. A state in none of them ranks lowest.
pub(super) fn rank(state: &Value, tiers: &[Fields]) -> Option<usize> {
    tiers.iter().position(|tier| read::is_any(state, tier))
}
