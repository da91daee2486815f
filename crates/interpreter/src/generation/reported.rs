//! Where a status states its object's own generations.
//!
//! A status can also hold generations of other objects, such as that of a source. Those are passed over.

use serde_json::Value;
use vitals_core::condition::Conditions;
pub(crate) use vitals_core::generation::{OBSERVED, OWN};

use crate::status::{read, words};

const CONDITIONS: &str = "conditions";
/// What a controller does to a generation of its own object, as in `lastReconciledGeneration`.
const VERBS: &[&str] =
    &["last", "observed", "reconciled", "evaluated", "processed", "attempted", "applied", "synced", "handled"];
/// The fields by which a part of a status shows that it describes another object.
const MARKS_OF_ANOTHER_OBJECT: &[&str] = &["apiVersion", "kind", "uid", OWN, OBSERVED];
/// How far below the status [`in_parts`] looks.
const DEPTH: u8 = 3;

/// A generation: a whole number, also when it is written as text or as `3.0`. A hash is none.
pub(crate) fn number(value: &Value) -> Option<i64> {
    match value {
        Value::String(text) => text.parse().ok(),
        Value::Number(number) => number.as_i64().or_else(|| number.to_string().strip_suffix(".0")?.parse().ok()),
        _ => None,
    }
}

/// An object's `metadata.generation`.
pub(crate) fn of_object(object: &Value) -> Option<i64> {
    number(&object["metadata"][OWN])
}

/// The latest generation that a status states in its own fields and conditions, leaving its parts aside.
pub(crate) fn latest_at_top(status: &Value) -> Option<i64> {
    at_top(status).filter_map(number).max()
}

/// The latest generation that a status states: at its top if it has one there, or else anywhere.
pub(crate) fn latest(status: &Value) -> Option<i64> {
    latest_at_top(status).or_else(|| locations(status).iter().map(|location| location.generation).max())
}

/// What a status has for generations in its own fields and conditions.
pub(super) fn at_top(status: &Value) -> impl Iterator<Item = &Value> {
    let in_fields = read::entries(status).filter(|(field, _)| is_own_field(field)).map(|(_, value)| value);
    in_fields.chain(in_conditions(status))
}

/// What a status has for generations in the conditions of its parts, such as a route's parents. This only reads, so it
/// takes every part at its word; [`locations`], which serves to rewrite them, is stricter.
pub(super) fn in_parts(status: &Value) -> Vec<&Value> {
    fn gather<'a>(value: &'a Value, depth: u8, found: &mut Vec<&'a Value>) {
        found.extend(in_conditions(value));
        if depth == 0 {
            return;
        }
        for part in read::entries(value).map(|(_, part)| part).chain(read::list(value)) {
            gather(part, depth - 1, found);
        }
    }
    let mut found = Vec::new();
    gather(status, DEPTH, &mut found);
    found
}

fn in_conditions(part: &Value) -> impl Iterator<Item = &Value> {
    Conditions::of(part).listed().map(|condition| &condition.fields[OBSERVED])
}

/// Whether a field of a status holds a generation of the object itself. A word that is no verb names another object.
fn is_own_field(field: &str) -> bool {
    field.strip_suffix("Generation").is_some_and(|verbs| words::split(verbs).all(|verb| words::is_any(verb, VERBS)))
}

/// One of the object's own generations, and where its status has it.
pub(super) struct Location {
    /// A JSON pointer to the status itself, or to a condition.
    pub(super) parent: String,
    pub(super) field: String,
    pub(super) generation: i64,
}

/// Where a status has its object's own generations: in its top fields, in its conditions, and in the conditions of
/// its parts.
pub(super) fn locations(status: &Value) -> Vec<Location> {
    let mut found = Vec::new();
    for (field, value) in read::entries(status) {
        if (field == OWN || is_own_field(field))
            && let Some(generation) = number(value)
        {
            found.push(Location { parent: String::new(), field: field.clone(), generation });
        }
    }
    locate_in_conditions(status, "", &mut found);

    let mut of_parts = Vec::new();
    locate_in_parts(status, "", &mut of_parts);
    // No part is ahead of the whole, unless it counts another object's generations.
    let ceiling = latest_at_top(status).unwrap_or(i64::MAX);
    found.extend(of_parts.into_iter().filter(|location| location.generation <= ceiling));
    found
}

fn locate_in_conditions(part: &Value, pointer: &str, found: &mut Vec<Location>) {
    for Child { step, value: condition } in children(&part[CONDITIONS]) {
        if let Some(generation) = number(&condition[OBSERVED]) {
            let parent = format!("{pointer}/{CONDITIONS}/{step}");
            found.push(Location { parent, field: OBSERVED.to_owned(), generation });
        }
    }
}

fn locate_in_parts(whole: &Value, pointer: &str, found: &mut Vec<Location>) {
    for Child { step, value: part } in children(whole) {
        let is_another_object = MARKS_OF_ANOTHER_OBJECT.iter().any(|mark| !part[mark].is_null());
        if step == CONDITIONS || is_another_object {
            continue;
        }
        let pointer = format!("{pointer}/{step}");
        locate_in_conditions(part, &pointer, found);
        locate_in_parts(part, &pointer, found);
    }
}

/// An object or a list that lies directly inside another.
struct Child<'a> {
    /// Its key or index, as a JSON pointer spells it.
    step: String,
    value: &'a Value,
}

fn children(parent: &Value) -> Vec<Child<'_>> {
    let is_container = |value: &Value| value.is_object() || value.is_array();
    let mut children = Vec::new();
    for (index, value) in read::list(parent).iter().enumerate().filter(|(_, value)| is_container(value)) {
        children.push(Child { step: index.to_string(), value });
    }
    for (field, value) in read::entries(parent).filter(|(_, value)| is_container(value)) {
        children.push(Child { step: field.replace('~', "~0").replace('/', "~1"), value });
    }
    children
}
