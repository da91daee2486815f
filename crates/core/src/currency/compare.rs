//! Where an object differs from the manifest that it should come from.
//!
//! An API server and its admission may add fields and items. So something that only the object has is a difference
//! only if the manifest's writer owns it, which shows that it is left from an earlier manifest.

use serde_json::{Map, Value};

use crate::json::{self, escape_key};

/// One place at which the object and the manifest differ.
#[derive(Debug)]
pub(super) struct Difference<'a> {
    /// A JSON Pointer into the manifest.
    pub(super) path: String,
    /// Null for something that only the object has.
    pub(super) wanted: &'a Value,
    pub(super) found: &'a Value,
}

/// What `found` lacks of `wanted`, and what it has kept of an earlier manifest. `owned` is the `fieldsV1` of the
/// manifest's writer, or null if that is not known.
pub(super) fn differences<'a>(wanted: &'a Value, found: &'a Value, owned: &Value) -> Vec<Difference<'a>> {
    let mut all = Vec::new();
    compare(wanted, found, FieldSet(owned), "", &mut all);
    all
}

/// Whether `found` has all that `wanted` has.
pub(super) fn contains(found: &Value, wanted: &Value) -> bool {
    differences(wanted, found, &Value::Null).is_empty()
}

/// Whether the JSON Pointer `path` is `outer`, or lies below it.
pub(super) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn compare<'a>(wanted: &'a Value, found: &'a Value, owned: FieldSet<'_>, path: &str, all: &mut Vec<Difference<'a>>) {
    match (wanted, found) {
        (Value::Object(_), Value::Object(_) | Value::Null) => compare_maps(wanted, found, owned, path, all),
        (Value::Array(wanted), Value::Array(found)) => compare_lists(wanted, found, owned, path, all),
        _ => {
            let is_met = wanted.is_null() || json::same(wanted, found) || (found.is_null() && is_omissible(wanted));
            if !is_met {
                all.push(Difference { path: path.into(), wanted, found });
            }
        }
    }
}

fn compare_maps<'a>(
    wanted: &'a Value,
    found: &'a Value,
    owned: FieldSet<'_>,
    path: &str,
    all: &mut Vec<Difference<'a>>,
) {
    let path_of = |key: &str| format!("{path}/{}", escape_key(key));
    for (key, value) in wanted.as_object().into_iter().flatten() {
        compare(value, &found[key], owned.of_field(key), &path_of(key), all);
    }
    for (key, value) in found.as_object().into_iter().flatten() {
        let is_left_over = wanted[key].is_null() && !is_omissible(value) && owned.of_field(key).has_any();
        if is_left_over {
            all.push(Difference { path: path_of(key), wanted: &Value::Null, found: value });
        }
    }
}

/// Items with names are matched by those, and others in their order. Admission may put its own anywhere among them.
fn compare_lists<'a>(
    wanted: &'a [Value],
    found: &'a [Value],
    owned: FieldSet<'_>,
    path: &str,
    all: &mut Vec<Difference<'a>>,
) {
    let mut unmatched: Vec<&Value> = found.iter().collect();
    let mut after_last_match = 0;
    for (index, item) in wanted.iter().enumerate() {
        let item_path = format!("{path}/{index}");
        let position = if item["name"].is_string() {
            position_by_name(&unmatched, item)
        } else {
            (after_last_match..unmatched.len()).find(|position| contains(unmatched[*position], item))
        };
        let Some(position) = position else {
            all.push(Difference { path: item_path, wanted: item, found: &Value::Null });
            continue;
        };
        let counterpart = unmatched.remove(position);
        after_last_match = position;
        compare(item, counterpart, owned.of_item(counterpart), &item_path, all);
    }
    for item in unmatched {
        if owned.of_item(item).has_any() {
            all.push(Difference { path: path.into(), wanted: &Value::Null, found: item });
        }
    }
}

/// Names may repeat, as those of volume mounts do. A candidate that has all of `item` then goes first.
fn position_by_name(candidates: &[&Value], item: &Value) -> Option<usize> {
    let has_name = |candidate: &Value| candidate["name"] == item["name"];
    let complete = candidates.iter().position(|candidate| has_name(candidate) && contains(candidate, item));
    complete.or_else(|| candidates.iter().position(|candidate| has_name(candidate)))
}

/// Whether an API server may leave the value out.
fn is_omissible(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().all(is_omissible),
        _ => value.is_null() || json::is_zero_value(value),
    }
}

/// What one writer owns of a value, in the form of `fieldsV1`. Null stands for nothing.
#[derive(Clone, Copy)]
struct FieldSet<'a>(&'a Value);

impl FieldSet<'_> {
    fn has_any(self) -> bool {
        !self.0.is_null()
    }

    /// The API server does not track the parts of an atomic map or list, such as a selector: its owner has them all.
    fn has_all(self) -> bool {
        self.0.as_object().is_some_and(Map::is_empty)
    }

    fn of_field(self, key: &str) -> Self {
        if self.has_all() { self } else { Self(&self.0[format!("f:{key}")]) }
    }

    fn of_item(self, item: &Value) -> Self {
        if self.has_all() {
            return self;
        }
        let mut entries = self.0.as_object().into_iter().flatten();
        Self(entries.find(|(key, _)| identifies(key, item)).map_or(&Value::Null, |(_, owned)| owned))
    }
}

/// Whether a `key` of `fieldsV1` stands for this item. `k:` is followed by some of an item's fields, and `v:` by its
/// whole value.
fn identifies(key: &str, item: &Value) -> bool {
    let Some(identity) = key.strip_prefix("k:").or_else(|| key.strip_prefix("v:")) else { return false };
    serde_json::from_str(identity).is_ok_and(|identity| contains(item, &identity))
}
