//! A watch that reports one change at a time, as `client::watch` does: it lists, fails, resumes and lists again.

use std::{collections::HashSet, sync::Arc};

use vitals_client::{Change, Error, RawObject, Resource};

use super::{
    network::Network,
    servers::{Cluster, Collection, Id, Revision, Servers},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Listing,
    Current,
    Failed,
    /// Open again after a failure, and reporting what it missed.
    CatchingUp,
}

pub(crate) struct Watch {
    collection: Collection,
    /// For an agent, the cluster whose Works it sees.
    agent_of: Option<Cluster>,
    state: State,
    /// The version up to which it has reported every change; 0 before its first list.
    pub(super) delivered: usize,
}

impl Watch {
    pub(super) fn new(collection: Collection, agent_of: Option<Cluster>) -> Self {
        Self { collection, agent_of, state: State::Listing, delivered: 0 }
    }

    fn covers(&self, revision: &Revision) -> bool {
        match (revision.id, self.agent_of) {
            (Id::Work(placement), Some(cluster)) => placement.cluster == cluster,
            _ => true,
        }
    }

    fn next_change<'a>(&self, servers: &'a Servers) -> Option<&'a Revision> {
        servers.changes(self.collection, self.delivered).iter().map(AsRef::as_ref).find(|change| self.covers(change))
    }

    pub(super) fn has_news(&self, servers: &Servers, network: &Network) -> bool {
        if !network.reaches(self.collection.cluster()) {
            return self.state != State::Failed;
        }
        self.state != State::Current || self.next_change(servers).is_some()
    }

    /// Makes its next move, given that it has news.
    pub(super) fn step(&mut self, servers: &Servers, network: &Network, mut report: impl FnMut(Change<'_>)) {
        let resource = || Arc::new(Resource::known(servers.kind(self.collection)));
        match self.state {
            _ if !network.reaches(self.collection.cluster()) => {
                self.state = State::Failed;
                report(Change::Failed(&Error::Unreachable("no route".into())));
            }
            State::Failed if self.delivered == 0 || network.expires_watches => {
                self.state = State::Listing;
                report(Change::Listing);
            }
            State::Failed => {
                self.state = State::CatchingUp;
                report(Change::Served(&resource()));
            }
            State::Listing => {
                report(Change::Served(&resource()));
                let mut present = HashSet::new();
                for revision in servers.list(self.collection).filter(|revision| self.covers(revision)) {
                    let seen = RawObject::parse(&revision.text).unwrap();
                    present.insert(seen.name.clone());
                    report(Change::Listed(seen));
                }
                report(Change::Synced(&present));
                self.state = State::Current;
                self.delivered = servers.version();
            }
            State::Current | State::CatchingUp => {
                let Some(change) = self.next_change(servers) else {
                    self.state = State::Current;
                    return report(Change::Resumed);
                };
                let seen = RawObject::parse(&change.text).unwrap();
                report(if change.object.is_null() { Change::Deleted(seen) } else { Change::Updated(seen) });
                self.delivered = change.version;
            }
        }
    }
}
