//! Generations in the template's numbering. Each member counts its own.

use serde_json::Value;
use vitals_core::schema::Schema;

use super::members::Members;
use crate::convention::{
    self,
    generation::{self, OBSERVED},
};

/// What a reflection adds to a status: the copy's own generation, and that of the template which it was made from.
const OWN: &str = "generation";
const STAMP: &str = "resourceTemplateGeneration";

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
        let stored = || generation::latest(&template["status"]).filter(|stored| (0..=own).contains(stored));
        let observed = if members.current { own } else { stored().unwrap_or(0) };
        Some(Self { observed, behind: observed.min(own.saturating_sub(1)) })
    }

    /// Translates every generation in a copy's status. Where its controller has not got as far with one as with
    /// another, and the template is not sound, that one stays behind.
    pub(super) fn translate(self, status: &mut Value, members: &Members) {
        let latest = generation::latest(status).filter(|_| members.current && !members.is_sound());
        rewrite(
            status,
            |reported| if latest.is_some_and(|latest| reported < latest) { self.behind } else { self.observed },
        );
    }

    /// Makes a status say that it does not describe the current spec.
    pub(super) fn disown(self, status: &mut Value) {
        rewrite(status, |_| self.behind);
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
    if convention::generation::number(generation).is_some() {
        *generation = if generation.is_string() { to.to_string().into() } else { to.into() };
    }
}

/// Removes every generation, where none can be true of the template.
pub(super) fn remove(status: &mut Value) {
    visit(status, true, &|_| false);
}

fn rewrite(status: &mut Value, translate: impl Fn(i64) -> i64) {
    visit(status, true, &|generation| {
        set(generation, translate(generation::number(generation).unwrap_or_default()));
        true
    });
}

/// Offers each generation to `keep`, and removes those that it declines.
fn visit(value: &mut Value, at_top: bool, keep: &impl Fn(&mut Value) -> bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, false, keep)),
        Value::Object(fields) => fields.retain(|field, value| {
            let is_named = field == OBSERVED || at_top && (field == OWN || generation::is_own(field));
            if is_named && generation::number(value).is_some() {
                return keep(value);
            }
            visit(value, false, keep);
            true
        }),
        _ => {}
    }
}
