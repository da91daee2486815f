//! The generations that a built-in reflection adds to a member's status, and what they show of that member.
//!
//! A member has caught up when its object was rendered from the template's current generation, and its controller has
//! observed that object. Karmada v1.10 does not record the first of those; there, the second is enough.

use serde_json::{Map, Value};
use vitals_core::{StatusItem, annotations, generation::RENDERED_FROM};

use super::reported::OWN;
use crate::status::{
    members::{Members, status_of},
    read,
};

/// How a kind's generations are reflected and compared. Each kind follows Karmada's rule for it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Tracking {
    /// A member may be ahead. Its own generation is reflected only beside the template's.
    AtLeast,
    /// As `AtLeast`, for a kind of which Karmada reflects no `observedGeneration`. Where that is absent, the function
    /// judges from the rest of the item.
    AtLeastOrInferred(fn(&StatusItem) -> bool),
    /// The generations must be equal. A member's own is always reflected.
    Equal,
    /// As `Equal`, but a status with no generation at all never counts, even under Karmada v1.10.
    EqualAndRequired,
}

impl Tracking {
    /// Adds a member object's generations to its reflected status.
    pub(crate) fn reflect(self, object: &Value, status: &mut Map<String, Value>) {
        let metadata = &object["metadata"];
        let rendered_from = annotations::template_generation_to_reflect(metadata);
        if rendered_from.is_some() || !self.allows_ahead() {
            status.extend(read::pick(metadata, &[OWN]));
        }
        if let Some(generation) = rendered_from {
            status.insert(RENDERED_FROM.to_owned(), generation.into());
        }
    }

    /// Whether the members must show which generation of the template they were rendered from. They must, unless their
    /// statuses show a Karmada that does not record it.
    pub(super) fn requires_rendered_from(self, members: Members<'_>) -> bool {
        if members.any_reports(RENDERED_FROM) {
            return true;
        }
        match self {
            // These reflect a member's own generation only beside the template's, which is then a zero that was left out.
            Self::AtLeast | Self::AtLeastOrInferred(_) => members.any_reports(OWN),
            Self::Equal => false,
            Self::EqualAndRequired => !members.any_reports(OWN),
        }
    }

    /// Whether a member, whose controller has `observed` some generation, has caught up. `template_generation` is `None`
    /// if the members need not show it.
    pub(super) fn has_caught_up(
        self,
        item: &StatusItem,
        observed: Option<i64>,
        template_generation: Option<i64>,
    ) -> Result<bool, String> {
        let status = status_of(item);
        let own = read::number(status, OWN)?;
        let Some(template_generation) = template_generation else {
            return Ok(match (observed, own) {
                (Some(observed), Some(own)) => self.has_reached(observed, own),
                _ => true,
            });
        };
        let has_observed = match (self, observed) {
            (Self::AtLeastOrInferred(seems_current), None) => seems_current(item),
            _ => self.has_reached(observed.unwrap_or(0), own.unwrap_or(0)),
        };
        Ok(has_observed && self.has_reached(read::count(status, RENDERED_FROM)?, template_generation))
    }

    fn has_reached(self, generation: i64, wanted: i64) -> bool {
        if self.allows_ahead() { generation >= wanted } else { generation == wanted }
    }

    fn allows_ahead(self) -> bool {
        matches!(self, Self::AtLeast | Self::AtLeastOrInferred(_))
    }
}

/// A member's status without what its reflection added. A `generation` that stands alone may be the kind's own field.
pub(crate) fn without_reflected(status: &Value) -> Value {
    let mut status = status.clone();
    if let Some(fields) = status.as_object_mut()
        && fields.contains_key(RENDERED_FROM)
    {
        fields.remove(RENDERED_FROM);
        fields.remove(OWN);
    }
    status
}
