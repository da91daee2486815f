//! Which members this process watches, and whether they answer.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use http::StatusCode;
use vitals_core::{Name, Reference};

use super::{Fleet, Source, cache::State};
use crate::{
    Role,
    client::member::Cluster,
    client::{self, Client},
    events::{Notice, Novelty, Reason, Subject},
    kinds,
};

#[derive(Default)]
pub(super) struct Members {
    clusters: HashMap<Arc<str>, Cluster>,
    /// The clusters that `--cluster-selector` matches.
    selected: HashSet<Arc<str>>,
    /// A client for each watched member, or why there is none; no entry while its Secret is being read.
    clients: HashMap<Arc<str>, Result<Client, String>>,
    /// For each member that has answered or failed in this term, which it did last.
    reachable: HashMap<Arc<str>, bool>,
    /// For each member that is left to an agent, whether it has one.
    pub(super) agents: HashMap<Arc<str>, bool>,
}

impl Fleet {
    /// Whether this process runs the Work stage for `cluster`.
    pub(super) fn serves(&self, cluster: &str) -> bool {
        match &self.options.role {
            Role::Agent { cluster: own, .. } => own == cluster,
            Role::Central { cluster_selector, .. } => {
                self.members.clusters.get(cluster).is_some_and(Cluster::is_push)
                    && (cluster_selector.is_empty() || self.members.selected.contains(cluster))
            }
        }
    }

    /// The Clusters that this process watches, or with `served` false, those that it leaves to agents.
    pub(crate) fn clusters(&self, served: bool) -> impl Iterator<Item = (&Arc<str>, &Cluster)> {
        self.members.clusters.iter().filter(move |(name, _)| self.serves(name) == served)
    }

    pub(crate) fn client(&self, cluster: &str) -> Option<&Result<Client, String>> {
        self.members.clients.get(cluster)
    }

    pub(crate) fn set_cluster(&mut self, name: &Arc<str>, cluster: Cluster) {
        if self.members.clusters.get(name) != Some(&cluster) {
            self.members.clusters.insert(name.clone(), cluster);
            self.outlets.demand.notify_one();
        }
    }

    pub(crate) fn keep_clusters(&mut self, keep: impl Fn(&Arc<str>) -> bool) {
        self.members.clusters.retain(|name, _| keep(name));
        self.members.reachable.retain(|name, _| keep(name));
        self.outlets.demand.notify_one();
    }

    pub(crate) fn select(&mut self, change: impl FnOnce(&mut HashSet<Arc<str>>)) {
        change(&mut self.members.selected);
        self.outlets.demand.notify_one();
    }

    /// Sets how a member is reached, or with `None`, forgets it.
    pub(crate) fn set_client(&mut self, cluster: &Arc<str>, client: Option<Result<Client, String>>) {
        match client {
            Some(client) => _ = self.members.clients.insert(cluster.clone(), client),
            None => _ = self.members.clients.remove(cluster),
        }
        // What the old client's watches found says nothing of the new one, whose failure is news.
        self.caches.retain(|source, _| source.cluster.as_ref() != Some(cluster));
        self.members.reachable.retain(|name, reachable| *reachable || name != cluster);
        self.tell_if_unreachable(cluster);
        for kind in self.kinds.keys() {
            self.wake_readers(&Source { kind: kind.clone(), cluster: Some(cluster.clone()) });
        }
        self.outlets.demand.notify_one();
    }

    /// For each member that is watched or cannot be, why its status is not being refreshed, if it is not.
    pub(super) fn reachability(&self) -> impl Iterator<Item = (&Arc<str>, Option<String>)> {
        let mut found = HashMap::new();
        for (cluster, client) in &self.members.clients {
            found.extend(client.as_ref().err().map(|reason| (cluster, Some(reason.clone()))));
        }
        for (source, cache) in &self.caches {
            let Some(cluster) = &source.cluster else { continue };
            let trouble = match &cache.state {
                State::Listing(_) => continue,
                // The member answered; it only lacks the CRD.
                State::Synced | State::Failed(client::Error::NoSuchKind(_)) => None,
                State::Failed(error) if error.is(StatusCode::NOT_FOUND) => None,
                State::Failed(error) => Some(error),
            };
            let known = found.entry(cluster).or_default();
            *known = known.take().or_else(|| trouble.map(ToString::to_string));
        }
        found.into_iter()
    }

    pub(super) fn note_reachability(&mut self, source: &Source) {
        if let Some(cluster) = &source.cluster {
            self.tell_if_unreachable(cluster);
        }
    }

    /// Tells a new leader's first findings, which as a standby it kept to itself.
    pub(super) fn retell_members(&mut self) {
        self.members.reachable.clear();
        self.members.agents.clear();
        for cluster in self.members.clients.keys().cloned().collect::<Vec<_>>() {
            self.tell_if_unreachable(&cluster);
        }
    }

    fn tell_if_unreachable(&mut self, cluster: &Arc<str>) {
        let Some((_, trouble)) = self.reachability().find(|(name, _)| *name == cluster) else { return };
        let before = self.members.reachable.insert(cluster.clone(), trouble.is_none());
        if let Some(trouble) = trouble {
            let message = format!("cannot watch member {cluster}: {trouble}; its last health and status are kept");
            self.tell_of_loss(cluster, before, Notice::new(Reason::MemberUnreachable, message));
        }
    }

    /// Sets which of the members that are left to agents have one. With no verdict, the last one stands.
    pub(crate) fn set_agents<'a>(&mut self, verdicts: impl Iterator<Item = (&'a Arc<str>, Option<bool>)>) {
        let last = |cluster| self.members.agents.get(cluster).copied();
        let agents: HashMap<_, _> =
            verdicts.filter_map(|(cluster, present)| Some((cluster.clone(), present.or(last(cluster))?))).collect();
        for (cluster, _) in agents.iter().filter(|(_, present)| !**present) {
            let pull = self.members.clusters.get(cluster).is_some_and(|cluster| !cluster.is_push());
            let why = if pull { "is a Pull cluster" } else { "is not matched by --cluster-selector" };
            let message = format!(
                "{cluster} {why} and no agent holds its Lease, so Vitals does not refresh its health; \
                     run `vitals agent --cluster-name={cluster}` in it"
            );
            let before = self.members.agents.get(cluster).copied();
            self.tell_of_loss(cluster, before, Notice::new(Reason::AgentMissing, message));
        }
        self.members.agents = agents;
    }

    /// Tells that a member or its agent is away, unless it is known not to have been `there_before` either.
    fn tell_of_loss(&self, name: &Arc<str>, there_before: Option<bool>, notice: Notice) {
        let novelty = match there_before {
            Some(false) => return,
            Some(true) => Novelty::Transition,
            None => Novelty::MaybeTold,
        };
        let Some(cluster) = self.members.clusters.get(name).filter(|_| self.leading.is_some()) else { return };
        let object = Reference { kind: kinds::cluster(), name: Name::new("", name) };
        let subject = Subject { object, uid: cluster.uid.clone() };
        self.outlets.events.tell(&kinds::cluster(), subject, notice, novelty);
    }
}
