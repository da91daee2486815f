//! What the watch of one collection shows: a fingerprint of each object, and whether those are current.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Instant,
};

use http::StatusCode;
use vitals_client::{Error, RawObject, Resource};
use vitals_core::{Name, Work, decide::Presence, evaluation::Served};

use super::{cached::Fingerprint, members::Reachability, name_hash::NameHash};

/// A larger object costs more to send than to ask for, and a page holds few of them.
pub(super) const LARGE_OBJECT: u64 = 32 << 10;

/// Whether a server that does not serve one version of a kind serves another. Objects are gone with their CRD, but
/// live on unseen when only their version is withdrawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OtherVersion {
    Unknown,
    Served,
    NotServed,
}

pub(super) enum WatchState {
    Listing { since: Instant },
    Synced,
    Failed { error: Error, since: Instant, other_version: OtherVersion },
}

pub(super) struct Cache {
    pub(super) state: WatchState,
    pub(super) fingerprints: HashMap<NameHash, Fingerprint>,
    /// Whether the watch brings each object's metadata alone.
    pub(super) only_metadata: bool,
    /// `None` until the server has said how it serves the kind.
    discovery: Option<Discovery>,
    /// How many objects the watch has brought, and the length of their text in all.
    received_objects: u64,
    received_bytes: u64,
}

/// How a server last served a kind, in the forms that requests and decisions need.
struct Discovery {
    resource: Arc<Resource>,
    served: Arc<Served>,
}

impl Cache {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            state: WatchState::Listing { since: now },
            fingerprints: HashMap::new(),
            only_metadata: false,
            discovery: None,
            received_objects: 0,
            received_bytes: 0,
        }
    }

    pub(super) fn is_synced(&self) -> bool {
        matches!(self.state, WatchState::Synced)
    }

    pub(super) fn is_listing(&self) -> bool {
        matches!(self.state, WatchState::Listing { .. })
    }

    pub(super) fn resource(&self) -> Option<&Arc<Resource>> {
        self.discovery.as_ref().map(|discovery| &discovery.resource)
    }

    pub(super) fn set_resource(&mut self, resource: &Arc<Resource>) {
        let discoveries = self.discovery.as_ref().map_or(0, |last| last.served.discoveries) + 1;
        let served = Served { resource: resource.to_string(), has_status: resource.has_status, discoveries };
        self.discovery = Some(Discovery { resource: resource.clone(), served: Arc::new(served) });
    }

    pub(super) fn note_size(&mut self, object: &RawObject<'_>) {
        self.received_objects += 1;
        self.received_bytes += object.json.len() as u64;
    }

    /// Whether the objects are large on average.
    pub(super) fn has_large_objects(&self) -> bool {
        self.received_bytes > self.received_objects * LARGE_OBJECT
    }

    /// Forgets the objects that a list did not have.
    pub(super) fn retain(&mut self, listed: &HashSet<Name>) {
        let listed: HashSet<_> = listed.iter().map(NameHash::of).collect();
        self.fingerprints.retain(|name, _| listed.contains(name));
    }

    /// The state after a failure, or `None` if the watch has failed in that very way already. An outage is timed from
    /// its first failure.
    pub(super) fn state_after(&self, error: &Error, now: Instant) -> Option<WatchState> {
        let since = match &self.state {
            WatchState::Failed { error: last, .. } if last == error => return None,
            WatchState::Failed { since, .. } => *since,
            WatchState::Listing { .. } | WatchState::Synced => now,
        };
        Some(WatchState::Failed { error: error.clone(), since, other_version: OtherVersion::Unknown })
    }

    /// Returns whether the finding is news. It is ignored unless the watch fails for want of its kind.
    pub(super) fn set_other_version(&mut self, found: OtherVersion) -> bool {
        let WatchState::Failed { error: Error::NoSuchKind(_), other_version, .. } = &mut self.state else {
            return false;
        };
        std::mem::replace(other_version, found) != found
    }

    /// What is seen of an object as the member object of `work`, or with no Work, as a template.
    pub(super) fn presence(&self, work: Option<&Work>, name: &Name) -> Presence {
        match &self.state {
            WatchState::Listing { since } => Presence::Listing(*since),
            WatchState::Synced => match (self.fingerprints.get(&NameHash::of(name)), &self.discovery) {
                (Some(fingerprint), Some(discovery)) => fingerprint.presence(work, &discovery.served),
                _ => Presence::Absent,
            },
            WatchState::Failed { other_version: OtherVersion::NotServed, .. } => Presence::Absent,
            WatchState::Failed { other_version: OtherVersion::Served, since, .. } => Presence::Unserved(*since),
            WatchState::Failed { other_version: OtherVersion::Unknown, error, since } => match self.resource() {
                Some(resource) if work.is_none() && error.is(StatusCode::FORBIDDEN) => forbidden(resource),
                _ => Presence::Unreachable(*since),
            },
        }
    }

    /// What the watch shows of its server. A list that is under way shows nothing yet.
    pub(super) fn reachability(&self) -> Option<Reachability> {
        let error = match &self.state {
            WatchState::Listing { .. } => return None,
            WatchState::Synced => return Some(Reachability::Answers),
            WatchState::Failed { error, .. } => error,
        };
        let only_lacks_the_crd = matches!(error, Error::NoSuchKind(_)) || error.is(StatusCode::NOT_FOUND);
        Some(if only_lacks_the_crd { Reachability::Answers } else { Reachability::Fails(error.to_string()) })
    }
}

fn forbidden(templates: &Resource) -> Presence {
    let read = templates.rbac_rule("", "get, list, watch");
    let write = templates.rbac_rule(templates.status_subresource(), "patch");
    Presence::Forbidden(format!("Vitals may not read this kind; add {read} and {write} to its ClusterRole"))
}
