//! The moments that are checked: a write of Vitals, and a fleet at rest.

use std::{collections::BTreeMap, time::Instant};

use serde_json::Value;

use crate::{
    process::View,
    rules::Rules,
    servers::{Cluster, Collection, Id, Placement, Servers},
    setup::Setup,
};

/// The versions at which Vitals was last known to have caught up. Nothing that it stores may rest on an older one.
#[derive(Clone, Default)]
pub(super) struct CaughtUp {
    pub(super) control_plane: usize,
    pub(super) members: BTreeMap<Cluster, usize>,
}

impl CaughtUp {
    fn with(&self, collection: Collection) -> usize {
        collection.cluster().map_or(self.control_plane, |cluster| self.with_member(cluster))
    }

    pub(super) fn with_member(&self, cluster: Cluster) -> usize {
        self.members.get(cluster).copied().unwrap_or(0)
    }
}

/// One write of Vitals, and what it can have known.
pub(super) struct Written<'a> {
    pub(super) setup: Setup,
    pub(super) servers: &'a Servers,
    pub(super) before: &'a Value,
    pub(super) after: &'a Value,
    /// The rules that its reconcile ran.
    pub(super) rules: Rules,
    pub(super) view: &'a View,
    pub(super) caught_up: &'a CaughtUp,
}

impl<'a> Written<'a> {
    /// The states of an object that its reconcile can have seen.
    pub(super) fn seen(&self, id: Id) -> impl Iterator<Item = &'a Value> + use<'a> {
        let collection = id.collection();
        self.servers.since(id, self.view.of(collection).max(self.caught_up.with(collection)))
    }

    /// The states of a member object that what is stored on its Work can be about.
    pub(super) fn judged(&self, placement: Placement) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.servers.since(Id::Member(placement), self.caught_up.with_member(placement.cluster))
    }
}

/// The fleet at a moment when Vitals has nothing left to do, though Karmada may have.
pub(crate) struct AtRest<'a> {
    pub(crate) setup: Setup,
    pub(crate) servers: &'a Servers,
    pub(crate) rules: Rules,
    /// The members that Vitals, or an agent that is alive, can reach.
    pub(crate) in_sight: Vec<Cluster>,
    /// Whether an Event has said that the rule in force is held, and nobody has confirmed it.
    pub(crate) has_told_of_hold: bool,
    pub(crate) now: Instant,
}
