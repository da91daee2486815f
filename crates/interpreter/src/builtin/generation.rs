//! When a template may say that its current generation has been observed.
//!
//! ```text
//! template generation --stamped on--> member object --its own generation--> member observedGeneration
//! ```
//!
//! A member has caught up when both steps are complete. Karmada v1.10 writes no stamp; there, any status will do.
//! Every cluster that stays must have caught up, and no failover may be ahead.

use serde_json::{Map, Value};
use vitals_core::{PlacementState, StatusItem};

use super::{
    conditions, ending,
    merge::{Members, blame, is_silent, status_of},
    read, shape,
};

pub(super) const OBSERVED: &str = "observedGeneration";
pub(super) const OWN: &str = "generation";
const STAMP: &str = "resourceTemplateGeneration";
const ANNOTATION: &str = "resourcetemplate.karmada.io/generation";

/// How a kind reports generations.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tracking {
    /// A member may be ahead. Its generation is reflected only with a stamp, so beside it an absent stamp is a zero.
    Native,
    /// As `Native`, but Karmada reflects no `observedGeneration`. The function then judges from the rest of the item.
    Inferred(fn(&StatusItem) -> bool),
    /// The generations must be equal. A member's own is reflected with or without a stamp.
    Exact,
    /// As `Exact`, but a status with no generation at all never counts, even in a fleet without stamps.
    Strict,
}

/// Whether the object's controller has seen its latest spec.
pub(super) fn is_current(object: &Value) -> Result<bool, String> {
    Ok(read::count(&object["status"], OBSERVED)? == read::count(&object["metadata"], OWN)?)
}

/// Whether a status or condition of the object says that it is about an earlier spec. One that does not say, is not.
pub(super) fn is_behind(part: &Value, object: &Value) -> Result<bool, String> {
    let generations = read::number(part, OBSERVED)?.zip(read::number(&object["metadata"], OWN)?);
    Ok(generations.is_some_and(|(observed, own)| observed < own))
}

impl Tracking {
    fn is_native(self) -> bool {
        matches!(self, Self::Native | Self::Inferred(_))
    }

    /// Adds a member object's generations to its reflected status.
    pub(super) fn reflect(self, object: &Value, status: &mut Map<String, Value>) {
        let metadata = &object["metadata"];
        let stamp = &metadata["annotations"][ANNOTATION];
        let stamp = stamp.as_i64().or_else(|| read::text(stamp).parse().ok());
        if stamp.is_some() || !self.is_native() {
            status.extend(read::pick(metadata, &[OWN]));
        }
        status.extend(stamp.map(|stamp| (STAMP.to_owned(), stamp.into())));
    }

    /// How far the members have followed this template.
    pub(super) fn of<'a>(
        self,
        template: &'a Value,
        items: &'a [StatusItem],
        placement_state: &'a PlacementState,
    ) -> Progress<'a> {
        Progress { tracking: self, template, members: Members(items), placement_state }
    }
}

/// The generations of one template and its members.
#[derive(Clone, Copy)]
pub(super) struct Progress<'a> {
    tracking: Tracking,
    template: &'a Value,
    members: Members<'a>,
    placement_state: &'a PlacementState,
}

impl Progress<'_> {
    /// The template's `observedGeneration`: its generation once the members have caught up, and until then as it was.
    pub(super) fn observed(self) -> Result<i64, String> {
        self.observed_by(|status| read::number(status, OBSERVED))
    }

    /// The same, where `seen` finds the generation that a member has observed.
    pub(super) fn observed_by(self, seen: impl Fn(&Value) -> Result<Option<i64>, String>) -> Result<i64, String> {
        if self.is_complete(seen)? { self.generation() } else { read::count(&self.template["status"], OBSERVED) }
    }

    /// Puts the generations of conditions, which come from members, in the template's numbering.
    pub(super) fn renumber(self, merged: &mut [Value]) -> Result<(), String> {
        for condition in merged.iter_mut().filter(|condition| !condition[OBSERVED].is_null()) {
            let kind = read::text(&condition["type"]);
            let seen = |status: &Value| {
                let parts = [conditions::get(status, kind), conditions::get(status, "Ready"), status];
                parts
                    .iter()
                    .find(|part| !part[OBSERVED].is_null())
                    .map_or(Ok(None), |part| read::number(part, OBSERVED))
            };
            let earlier = read::count(conditions::get(&self.template["status"], kind), OBSERVED)?;
            let generation = self.generation()?;
            condition[OBSERVED] = if self.is_complete(seen)? { generation } else { earlier.min(generation) }.into();
        }
        Ok(())
    }

    /// A status that was copied from members, with its generations in the template's numbering. Karmada reflects no
    /// stamp for such kinds; without one the copied `observedGeneration` stands, once every member has reported.
    pub(super) fn translate(self, mut status: Value) -> Result<Value, String> {
        let Some(fields) = status.as_object_mut().filter(|_| !self.members.0.is_empty()) else { return Ok(status) };
        fields.retain(|field, _| ![OWN, STAMP].contains(&field.as_str()));
        if !self.is_complete(|status| read::number(status, OBSERVED))? {
            fields.remove(OBSERVED);
            fields.extend(read::pick(&self.template["status"], &[OBSERVED]));
        } else if self.is_reported(STAMP) {
            fields.insert(OBSERVED.to_owned(), self.generation()?.into());
        }
        if let Some(Value::Array(conditions)) = fields.get_mut("conditions") {
            self.renumber(conditions)?;
        }
        Ok(if shape::is_empty(&status) { Value::Null } else { status })
    }

    fn generation(self) -> Result<i64, String> {
        read::count(&self.template["metadata"], OWN)
    }

    fn is_complete(self, seen: impl Fn(&Value) -> Result<Option<i64>, String>) -> Result<bool, String> {
        let wanted = self.is_stamped().then_some(self.generation()?);
        let mut staying = ending::staying(self.members.0, self.placement_state).peekable();
        let mut complete = !self.placement_state.may_move && (self.members.0.is_empty() || staying.peek().is_some());
        for item in staying {
            let caught_up = seen(status_of(item)).and_then(|observed| self.has_caught_up(item, observed, wanted));
            complete &= caught_up.map_err(|error| blame(item, &error))? && !is_silent(item);
        }
        Ok(complete)
    }

    fn is_reported(self, field: &str) -> bool {
        self.members.values(field).next().is_some()
    }

    /// Whether to hold the members to their stamps: always, unless their statuses show a Karmada that writes none.
    fn is_stamped(self) -> bool {
        self.is_reported(STAMP)
            || match self.tracking {
                Tracking::Native | Tracking::Inferred(_) => self.is_reported(OWN),
                Tracking::Exact => false,
                Tracking::Strict => !self.is_reported(OWN),
            }
    }

    fn has_caught_up(self, item: &StatusItem, observed: Option<i64>, wanted: Option<i64>) -> Result<bool, String> {
        let status = status_of(item);
        let own = read::number(status, OWN)?;
        let reached = |have: i64, want: i64| if self.tracking.is_native() { have >= want } else { have == want };
        let Some(wanted) = wanted else {
            return Ok(observed.zip(own).is_none_or(|(observed, own)| reached(observed, own)));
        };
        let current = match (self.tracking, observed) {
            (Tracking::Inferred(seems_current), None) => seems_current(item),
            _ => reached(observed.unwrap_or(0), own.unwrap_or(0)),
        };
        Ok(current && reached(read::count(status, STAMP)?, wanted))
    }
}
