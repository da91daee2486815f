//! A template's generations under the merge. Each member counts its own, so a copied status must be renumbered.

use serde_json::Value;

use super::reported::{self, Location, OBSERVED, locations};

/// The generations that a template's status may state.
#[derive(Clone, Copy)]
pub(crate) struct TemplateGenerations {
    /// The template's own once every copy has observed it; until then, the one that is stored.
    pub(crate) observed: i64,
    /// One that every reader takes for out of date.
    pub(crate) behind: i64,
}

impl TemplateGenerations {
    /// `None` if the template has no generation.
    pub(crate) fn of(template: &Value, copies_are_current: bool) -> Option<Self> {
        let own = reported::of_object(template)?;
        let observed = if copies_are_current {
            own
        } else {
            reported::latest(&template["status"]).filter(|stored| (0..=own).contains(stored)).unwrap_or(0)
        };
        Some(Self { observed, behind: observed.min(own.saturating_sub(1)) })
    }

    /// Renumbers the status of a sound copy. Such a copy has observed its generation, so its `observedGeneration` tells
    /// best which one that is.
    pub(crate) fn renumber_sound(self, status: &mut Value) {
        match reported::number(&status[OBSERVED]) {
            Some(reached) => self.renumber_from(reached, status),
            None => self.renumber(status),
        }
    }

    /// Renumbers the status of a copy that has reached the latest generation which it states.
    pub(crate) fn renumber(self, status: &mut Value) {
        if let Some(reached) = reported::latest(status) {
            self.renumber_from(reached, status);
        }
    }

    /// What is about an earlier spec than the copy has `reached` stays behind in the template's numbering too.
    fn renumber_from(self, reached: i64, status: &mut Value) {
        for location in locations(status) {
            set_at(status, &location, if location.generation < reached { self.behind } else { self.observed });
        }
    }

    /// Makes a renumbered status say that it does not describe the current spec.
    pub(crate) fn hold_back(self, status: &mut Value) {
        for location in locations(status) {
            if location.generation == self.observed {
                set_at(status, &location, self.behind);
            }
        }
    }
}

/// Sets a generation, which stays text if it is text. A hash is left as it is.
pub(crate) fn set_keeping_type(generation: &mut Value, to: i64) {
    if reported::number(generation).is_some() {
        *generation = if generation.is_string() { to.to_string().into() } else { to.into() };
    }
}

/// Removes the object's own generations from a status, for a template of which none can be true.
pub(crate) fn remove_all(status: &mut Value) {
    for location in locations(status) {
        if let Some(parent) = status.pointer_mut(&location.parent).and_then(Value::as_object_mut) {
            parent.remove(&location.field);
        }
    }
}

fn set_at(status: &mut Value, location: &Location, to: i64) {
    if let Some(generation) = status.pointer_mut(&location.parent).and_then(|parent| parent.get_mut(&location.field)) {
        set_keeping_type(generation, to);
    }
}
