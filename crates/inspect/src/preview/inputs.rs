//! What previews start from. It stands in for the controller's index and its watches.

use std::{sync::Arc, time::Instant};

use jiff::Timestamp;
use vitals_controller::index::Cached;
use vitals_core::{
    Kind, Reference, Work,
    decide::{Object, Presence, Preview, ReadError, Snapshot},
};

use super::{plan::Plans, unit::ReconcileUnit};
use crate::read::{
    members::{Inaccessible, Members},
    objects::KindObjects,
    templates::Templates,
};

/// The plans, and the templates and member objects that they need.
pub(crate) struct Inputs<'a> {
    pub(super) plans: &'a Plans,
    pub(crate) templates: Templates,
    pub(crate) members: Members,
}

impl Inputs<'_> {
    /// The templates of one kind, if they could be read.
    pub(crate) fn templates_of(&self, kind: &Kind) -> Option<&KindObjects> {
        self.templates.get(kind)?.as_ref().ok()
    }

    /// A member object, or with no `cluster` a template.
    pub(super) fn object(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        let objects = match cluster {
            Some(cluster) => self.members.objects(cluster, &object.kind).and_then(Result::ok),
            None => self.templates_of(&object.kind),
        };
        let cached = objects.and_then(|objects| objects.get(&object.name)).ok_or(ReadError::Gone)?;
        cached.parse(&object.kind).ok_or(ReadError::Unreadable)
    }

    /// The preview of one unit, as of this moment.
    pub(super) fn preview_of(&self, unit: &ReconcileUnit) -> Preview {
        let now = Instant::now();
        let plan = |kind: &Kind| self.plans.by_kind.get(kind).map(|planned| planned.plan.clone());
        let presence = |work: Option<&Work>, object: &Reference| match work {
            Some(work) => self.presence_in_member(work, object, now),
            None => self.presence_of_template(object, now),
        };
        Preview {
            snapshot: Snapshot::new(unit.binding.clone(), unit.works.clone(), plan, presence),
            settings: self.plans.settings.clone(),
            is_edit: unit.template().is_some_and(|template| self.plans.is_edit(&template.kind)),
            now,
            clock: Timestamp::now(),
        }
    }

    fn presence_in_member(&self, work: &Work, object: &Reference, now: Instant) -> Presence {
        match self.members.objects(&work.cluster, &object.kind) {
            Some(Ok(objects)) => Cached::presence(objects.get(&object.name), Some(work), &objects.served),
            Some(Err(Inaccessible::Unserved)) => Presence::Unserved(now),
            Some(Err(Inaccessible::Unreachable(_) | Inaccessible::Forbidden(_))) => Presence::Unreachable(now),
            Some(Err(Inaccessible::Pull { .. })) | None => Presence::Unwatched,
        }
    }

    fn presence_of_template(&self, template: &Reference, now: Instant) -> Presence {
        match self.templates.get(&template.kind) {
            Some(Ok(objects)) => Cached::presence(objects.get(&template.name), None, &objects.served),
            Some(Err(_)) => Presence::Unreachable(now),
            None => Presence::Unwatched,
        }
    }
}
