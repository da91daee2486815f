//! The object's own generations, in the template's numbering. Each member counts its own.
//!
//! A status can also hold generations of other objects, such as that of a source. Those stay as they are.

use serde_json::Value;
use vitals_core::schema::Schema;

use super::members::Members;
use crate::convention::generation::{self, OBSERVED};

/// What a reflection adds to a status: the copy's own generation, and that of the template which it was made from.
const OWN: &str = "generation";
const STAMP: &str = "resourceTemplateGeneration";
const CONDITIONS: &str = "conditions";
/// The fields by which a part of a status shows that it describes another object.
const MARKS_OF_ANOTHER_OBJECT: &[&str] = &["apiVersion", "kind", "uid", OWN, OBSERVED];

/// The generations that a template's status may state.
#[derive(Clone, Copy)]
pub(super) struct Generations {
    /// The template's own once every copy has observed it; until then, the one that is stored.
    pub(super) observed: i64,
    /// One that every reader takes for out of date.
    pub(super) behind: i64,
}

impl Generations {
    /// `None` if the template has no generation.
    pub(super) fn of(template: &Value, members: &Members) -> Option<Self> {
        let own = generation::number(&template["metadata"][OWN])?;
        let stored = || latest(&template["status"]).filter(|stored| (0..=own).contains(stored));
        let observed = if members.current { own } else { stored().unwrap_or(0) };
        Some(Self { observed, behind: observed.min(own.saturating_sub(1)) })
    }

    /// Translates the generations in a copy's status. What is about an earlier spec there stays behind.
    pub(super) fn translate(self, status: &mut Value, members: &Members) {
        // A sound copy has observed its generation, so this field tells best which one that is.
        let declared = generation::number(&status[OBSERVED]).filter(|_| members.is_sound());
        let Some(reached) = declared.or_else(|| latest(status)) else { return };
        for place in places(status) {
            let translated = if place.generation < reached { self.behind } else { self.observed };
            place.set(status, translated);
        }
    }

    /// Makes a translated status say that it does not describe the current spec.
    pub(super) fn disown(self, status: &mut Value) {
        for place in places(status) {
            if place.generation == self.observed {
                place.set(status, self.behind);
            }
        }
    }

    /// Adds `observedGeneration` to a status that lacks it although its kind has one.
    pub(super) fn complete(self, status: &mut Value, members: &Members, stored: &Value, schema: Option<&Schema>) {
        let Some(fields) = status.as_object_mut().filter(|fields| !fields.contains_key(OBSERVED)) else { return };
        let mut statuses = members.all.iter().map(|member| member.status).chain([stored]);
        let declared = schema.and_then(Schema::status_schema).and_then(|schema| schema["properties"].get(OBSERVED));
        let seen = statuses.find_map(|status| status.get(OBSERVED)).filter(|_| !members.current);
        let is_text = match (declared, seen) {
            (Some(declared), _) => declared["type"] == "string",
            (None, Some(seen)) => seen.is_string(),
            (None, None) => return,
        };
        let value = self.observed;
        fields.insert(OBSERVED.to_owned(), if is_text { value.to_string().into() } else { value.into() });
    }
}

/// A member's status without what its reflection added.
pub(super) fn unreflected(status: &Value) -> Value {
    let mut status = status.clone();
    if let Some(fields) = status.as_object_mut()
        && fields.remove(STAMP).is_some()
    {
        fields.remove(OWN);
    }
    status
}

/// Sets a generation, keeping its type. A hash is left as it is.
pub(super) fn set(generation: &mut Value, to: i64) {
    if generation::number(generation).is_some() {
        *generation = if generation.is_string() { to.to_string().into() } else { to.into() };
    }
}

/// Removes the object's own generations, where none can be true of the template.
pub(super) fn remove(status: &mut Value) {
    for place in places(status) {
        if let Some(holder) = status.pointer_mut(&place.holder).and_then(Value::as_object_mut) {
            holder.remove(&place.field);
        }
    }
}

/// The latest of its own generations that an object's status reports.
pub(super) fn latest(status: &Value) -> Option<i64> {
    generation::latest_at_top(status).or_else(|| places(status).iter().map(|place| place.generation).max())
}

/// One of the object's own generations in its status.
struct Place {
    /// A JSON pointer to the status itself, or to a condition.
    holder: String,
    field: String,
    generation: i64,
}

impl Place {
    fn set(&self, status: &mut Value, to: i64) {
        if let Some(generation) = status.pointer_mut(&self.holder).and_then(|holder| holder.get_mut(&self.field)) {
            set(generation, to);
        }
    }
}

/// Where a status has its object's own generations: in its top fields, in its conditions, and in the conditions of
/// its parts, such as a route's parents.
fn places(status: &Value) -> Vec<Place> {
    let mut found = Vec::new();
    for (field, value) in status.as_object().into_iter().flatten() {
        if let Some(generation) = generation::number(value).filter(|_| field == OWN || generation::is_own(field)) {
            found.push(Place { holder: String::new(), field: field.clone(), generation });
        }
    }
    find_in_conditions(status, "", &mut found);

    let mut of_parts = Vec::new();
    find_in_parts(status, "", &mut of_parts);
    // No part is ahead of the whole, unless it counts another object's generations.
    let ceiling = generation::latest_at_top(status).unwrap_or(i64::MAX);
    found.extend(of_parts.into_iter().filter(|place| place.generation <= ceiling));
    found
}

fn find_in_conditions(holder: &Value, pointer: &str, found: &mut Vec<Place>) {
    for (step, condition) in nested(&holder[CONDITIONS]) {
        if let Some(generation) = generation::number(&condition[OBSERVED]) {
            let holder = format!("{pointer}/{CONDITIONS}/{step}");
            found.push(Place { holder, field: OBSERVED.to_owned(), generation });
        }
    }
}

fn find_in_parts(whole: &Value, pointer: &str, found: &mut Vec<Place>) {
    for (step, part) in nested(whole) {
        if step == CONDITIONS || MARKS_OF_ANOTHER_OBJECT.iter().any(|mark| !part[mark].is_null()) {
            continue;
        }
        let pointer = format!("{pointer}/{step}");
        find_in_conditions(part, &pointer, found);
        find_in_parts(part, &pointer, found);
    }
}

/// The objects and lists directly inside a value, each with its step in a JSON pointer.
fn nested(value: &Value) -> impl Iterator<Item = (String, &Value)> {
    let has_parts = |inner: &Value| inner.is_object() || inner.is_array();
    let items = value.as_array().into_iter().flatten().enumerate().filter(move |(_, item)| has_parts(item));
    let fields = value.as_object().into_iter().flatten().filter(move |(_, inner)| has_parts(inner));
    let items = items.map(|(index, item)| (index.to_string(), item));
    items.chain(fields.map(|(field, inner)| (field.replace('~', "~0").replace('/', "~1"), inner)))
}
