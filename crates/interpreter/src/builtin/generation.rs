//! When a template may say that its current generation has been observed.
//!
//! ```text
//! template generation --stamped on--> member object --its own generation--> member observedGeneration
//! ```
//!
//! A member has caught up when both steps are complete. Karmada v1.10 writes no stamp; there, any status will do.

use serde_json::{Map, Value};
use vitals_core::StatusItem;

use super::{
    merge::{Members, blame, status_of},
    read,
};

pub(super) const OBSERVED: &str = "observedGeneration";
const OWN: &str = "generation";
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

    /// The template's `observedGeneration`: its generation once the members have caught up, and until then as it was.
    pub(super) fn observed(self, template: &Value, members: Members) -> Result<i64, String> {
        let generation = read::count(&template["metadata"], OWN)?;
        let stamped = self.is_stamped(members);
        let mut caught_up = !stamped || members.reporting().count() == members.0.len();
        for item in members.reporting() {
            caught_up &= self.has_caught_up(item, stamped.then_some(generation)).map_err(|e| blame(item, &e))?;
        }
        if caught_up { Ok(generation) } else { read::count(&template["status"], OBSERVED) }
    }

    /// Whether to hold the members to their stamps: always, unless their statuses show a Karmada that writes none.
    fn is_stamped(self, members: Members) -> bool {
        let reported = |field| members.values(field).next().is_some();
        reported(STAMP)
            || members.reporting().next().is_none()
            || match self {
                Self::Native | Self::Inferred(_) => reported(OWN),
                Self::Exact => false,
                Self::Strict => !reported(OWN),
            }
    }

    fn has_caught_up(self, item: &StatusItem, wanted: Option<i64>) -> Result<bool, String> {
        let status = status_of(item);
        let (own, observed) = (read::number(status, OWN)?, read::number(status, OBSERVED)?);
        let reached = |have: i64, want: i64| if self.is_native() { have >= want } else { have == want };
        let Some(wanted) = wanted else {
            return Ok(observed.zip(own).is_none_or(|(observed, own)| reached(observed, own)));
        };
        let current = match (self, observed) {
            (Self::Inferred(seems_current), None) => seems_current(item),
            _ => reached(observed.unwrap_or(0), own.unwrap_or(0)),
        };
        let stamp = read::count(status, STAMP)?;
        Ok(current && reached(stamp, wanted))
    }
}
