//! Which empty tables a result keeps.
//!
//! Lua has one empty table for both `{}` and `[]`. So a result keeps an empty table only at a place where an original
//! object has an empty value, and takes its form from there.

use std::collections::BTreeMap;

use serde_json::Value;

/// The empty values of some objects, as a tree of their keys. The elements of a list all share the list's place.
#[derive(Default)]
pub(crate) struct Empties<'a> {
    here: Option<&'a Value>,
    below: BTreeMap<&'a str, Self>,
}

impl<'a> Empties<'a> {
    pub(crate) fn of(originals: &[&'a Value]) -> Self {
        let mut empties = Self::default();
        for original in originals {
            empties.add(original);
        }
        empties
    }

    /// The empty value at this place. If there are both, it is `{}`.
    pub(super) fn here(&self) -> Option<&'a Value> {
        self.here
    }

    /// The empty values under one key of this place.
    pub(super) fn below(&self, key: &str) -> &Self {
        static NONE: Empties = Empties { here: None, below: BTreeMap::new() };
        self.below.get(key).unwrap_or(&NONE)
    }

    fn add(&mut self, value: &'a Value) {
        match value {
            Value::Object(fields) if fields.is_empty() => self.here = Some(value),
            Value::Array(elements) if elements.is_empty() => self.here = self.here.or(Some(value)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.below.entry(key).or_default().add(field);
                }
            }
            Value::Array(elements) => {
                for element in elements {
                    self.add(element);
                }
            }
            _ => {}
        }
    }
}
