//! What is known of the fleet, and which reconciles each change calls for. No I/O happens here.
//!
//! ```text
//! member object --annotations--> Work --annotations--> binding --spec.resource--> template
//!    (caches)                    '------------- graph -------------'              (caches)
//!
//! graph      groups: the binding and the Works of each key, packed     readers: which keys read which collection
//! caches     cache: one watch's state and fingerprints                 bodies: whole objects, within a budget
//! members    which clusters are watched, and with which client         agents: which of the others have an agent
//! ```
//!
//! Memory follows the number of objects and the size of their statuses. Specs are kept only among the bodies.
//!
//! Other modules use the three parts directly. `Index` has the questions and the changes that span several.

mod agents;
mod bodies;
mod budget;
mod cache;
mod cached;
mod caches;
mod collection;
mod graph;
mod groups;
mod members;
mod name_hash;
mod packed;
mod placements;
mod readers;

use std::{collections::HashMap, sync::Arc, time::Instant};

use vitals_client::{Change, Client, RawObject};
use vitals_core::{
    Binding, BindingScope, Kind, Reference, Work,
    decide::{Presence, Target},
};

pub use self::{agents::AgentLease, budget::Budget, cached::Cached, collection::Collection};
pub(crate) use self::{
    cache::OtherVersion,
    cached::parse,
    graph::{Graph, Wake},
    groups::Group,
    members::{Members, Reachability},
    packed::BindingAndWorks,
    placements::{PlacementCounts, Severity, VerdictCounts},
};
use self::{
    caches::{Caches, News},
    members::NoClient,
    name_hash::NameHash,
};
use crate::queue::Lane;

pub(crate) struct Index {
    pub(crate) graph: Graph,
    pub(crate) caches: Caches,
    pub(crate) members: Members,
    /// When the control plane last came back after an outage. Nothing counts as unseen from before then.
    control_plane_back_at: Option<Instant>,
}

impl Index {
    pub(crate) fn new(members: Members, budget: Budget) -> Self {
        Self {
            graph: Graph::new(budget.unpacked_objects),
            caches: Caches::new(budget.body_bytes),
            members,
            control_plane_back_at: None,
        }
    }

    /// What is seen of the member object of `work`, or with no Work, of a template.
    pub(crate) fn presence(&self, work: Option<&Work>, object: &Reference, now: Instant) -> Presence {
        let presence = match work {
            Some(work) => self.presence_in_member(work, object, now),
            None => self.presence_in_cache(None, object, now),
        };
        let unseen_since = |since: Instant| self.control_plane_back_at.map_or(since, |back_at| back_at.max(since));
        match presence {
            Presence::Unreachable(since) => Presence::Unreachable(unseen_since(since)),
            Presence::Unserved(since) => Presence::Unserved(unseen_since(since)),
            other => other,
        }
    }

    fn presence_in_member(&self, work: &Work, object: &Reference, now: Instant) -> Presence {
        if !self.members.serves(&work.cluster) {
            // A verdict that an agent has left behind is this process's to call stale.
            return match self.members.agents.missing_since(&work.cluster) {
                Some(since) if work.has_verdict() => Presence::Unreachable(since),
                _ => Presence::Unwatched,
            };
        }
        match self.members.no_client(&work.cluster) {
            Some(no_client) => Presence::Unreachable(no_client.since),
            None => self.presence_in_cache(Some(work), object, now),
        }
    }

    fn presence_in_cache(&self, work: Option<&Work>, object: &Reference, now: Instant) -> Presence {
        let collection = Collection { kind: object.kind.clone(), cluster: work.map(|work| work.cluster.clone()) };
        match self.caches.get(&collection) {
            Some(cache) => cache.presence(work, &object.name),
            None => Presence::Listing(now),
        }
    }

    /// Whether the watch of a collection is yet to start, is listing, or is to be tried again. A failed watch is
    /// tried for ever, so this stays true for as long as its server is down or does not serve the kind. A member that
    /// has no usable credentials is not tried until they change.
    pub(crate) fn is_catching_up(&self, collection: &Collection) -> bool {
        match self.caches.get(collection) {
            Some(cache) => !cache.is_synced(),
            None => collection.cluster.as_ref().is_none_or(|cluster| self.members.no_client(cluster).is_none()),
        }
    }

    /// The reachability of each member of which it is known. A member fails if its credentials or any of its watches
    /// do. The first failure gives the cause: that of the credentials, or else of the first collection in order.
    pub(crate) fn reachability(&self) -> HashMap<Arc<str>, Reachability> {
        let mut by_member = HashMap::new();
        for (cluster, no_client) in self.members.without_clients() {
            by_member.insert(cluster.clone(), Reachability::Fails(no_client.cause.clone()));
        }
        for (collection, cache) in self.caches.iter() {
            if let Some(cluster) = &collection.cluster
                && !matches!(by_member.get(cluster), Some(Reachability::Fails(_)))
                && let Some(reachability) = cache.reachability()
            {
                by_member.insert(cluster.clone(), reachability);
            }
        }
        by_member
    }

    /// Stores what the watch of a collection reports, and wakes the keys that it concerns.
    pub(crate) fn observe(&mut self, collection: &Collection, change: &Change<'_>, now: Instant) {
        match self.caches.observe(collection, change, now) {
            News::Nothing => {}
            News::Template(name) => self.graph.wake_live_by_template(&collection.kind, name),
            News::MemberObject { work, former_work } => {
                for work in [work, former_work].into_iter().flatten() {
                    self.graph.wake_live_by_work(collection, work);
                }
            }
            News::Rediscovered => self.graph.sweep_collection(collection),
            News::StateChanged => {
                if let Some(cluster) = &collection.cluster {
                    self.update_reachability(cluster);
                }
                self.graph.sweep_collection(collection);
            }
        }
    }

    pub(crate) fn close_cache(&mut self, collection: &Collection) {
        self.caches.close(collection);
        self.graph.sweep_collection(collection);
    }

    pub(crate) fn set_other_version(&mut self, collection: &Collection, found: OtherVersion) {
        let Some(cache) = self.caches.get_mut(collection) else { return };
        if cache.set_other_version(found) {
            self.graph.sweep_collection(collection);
        }
    }

    /// Stores an object that was read from the control plane, and wakes its key if it is news.
    pub(crate) fn store_fetched(&mut self, kind: &Kind, object: &RawObject<'_>, lane: Lane) -> serde_json::Result<()> {
        if *kind == Work::kind() {
            self.graph.refresh_work(Work::parse(object.json)?, Wake::In(lane));
        } else if *kind == BindingScope::of(&object.name).kind() {
            self.graph.refresh_binding(Binding::parse(object.json)?, Wake::In(lane));
        } else {
            let templates = Collection::on_control_plane(kind);
            if self.caches.refresh(&templates, object) {
                self.graph.wake_live_by_template(kind, NameHash::of(&object.name));
            }
        }
        Ok(())
    }

    /// Stores what Vitals has written. For a Work or a binding the `reply` has only the metadata.
    pub(crate) fn store_written(&mut self, written: Target, reply: &RawObject<'_>) {
        let version = reply.version.clone();
        match written {
            Target::Work(work) => self.graph.refresh_work(work.at(version), Wake::No),
            Target::Binding(binding) => self.graph.refresh_binding(binding.at(version), Wake::No),
            Target::Template(template) => {
                self.caches.refresh(&Collection::on_control_plane(&template.kind), reply);
            }
        }
    }

    /// Sets the client of a member, or the reason why it has none.
    pub(crate) fn set_client(&mut self, cluster: &Arc<str>, client: Result<Client, String>, now: Instant) {
        self.members.set_client(cluster, client.map_err(|cause| NoClient { cause, since: now }));
        self.start_member_afresh(cluster);
    }

    pub(crate) fn remove_client(&mut self, cluster: &Arc<str>) {
        self.members.remove_client(cluster);
        self.start_member_afresh(cluster);
    }

    /// What one client has found says nothing of what the next will.
    fn start_member_afresh(&mut self, cluster: &Arc<str>) {
        self.caches.invalidate_member(cluster);
        self.update_reachability(cluster);
        self.graph.sweep_member(cluster);
    }

    fn update_reachability(&mut self, cluster: &Arc<str>) {
        if let Some(reachability) = self.reachability().get(cluster) {
            self.members.set_reachability(cluster, reachability);
        }
    }

    /// Stores what was found of the Lease of every member that is left to an agent.
    pub(crate) fn set_agents(&mut self, leases: &HashMap<Arc<str>, AgentLease>, now: Instant) {
        for cluster in self.members.set_agents(leases, now) {
            self.graph.sweep_member(&cluster);
        }
    }

    /// Makes the Events about members again. A standby has dropped them, and a new leader is to tell them.
    pub(crate) fn retell_absent_members(&mut self) {
        self.members.forget_findings();
        for (cluster, reachability) in self.reachability() {
            self.members.set_reachability(&cluster, &reachability);
        }
    }

    pub(crate) fn note_control_plane_is_back(&mut self, now: Instant) {
        self.control_plane_back_at = Some(now);
    }
}
