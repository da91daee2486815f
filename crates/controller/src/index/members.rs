//! Which members this process watches and with which client, and the Events for a member or an agent that is away.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Instant,
};

use vitals_client::{Client, member::Cluster};
use vitals_core::{
    InvolvedObject, Name, Reference,
    notice::{Event, Notice},
};

use super::agents::{AgentLease, Agents};
use crate::kinds;

/// Whether a member's API server can be watched.
#[derive(PartialEq, Eq)]
pub(crate) enum Reachability {
    Answers,
    /// The text gives the cause.
    Fails(String),
}

#[derive(Default)]
pub(crate) struct Members {
    /// The one member of an agent.
    own: Option<Arc<str>>,
    clusters: HashMap<Arc<str>, Cluster>,
    /// The clusters that `--cluster-selector` matches, if that is given.
    selected: Option<HashSet<Arc<str>>>,
    /// How each watched member is reached. A member has no entry while its Secret is being read.
    clients: HashMap<Arc<str>, Result<Client, NoClient>>,
    /// For each member that has answered or failed under this leader, whether it answered last.
    has_answered: HashMap<Arc<str>, bool>,
    pub(crate) agents: Agents,
    /// Whether other watches may be needed.
    has_changed: bool,
    events: Vec<Event>,
}

/// Why and since when a member has no usable credentials.
pub(super) struct NoClient {
    pub(super) cause: String,
    pub(super) since: Instant,
}

impl Members {
    /// An agent has its `own` member. The central controller may have a `cluster_selector`, which is empty otherwise.
    pub(crate) fn new(own: Option<Arc<str>>, cluster_selector: &str) -> Self {
        let selected = if cluster_selector.is_empty() { None } else { Some(HashSet::new()) };
        Self { own, selected, ..Self::default() }
    }

    /// Whether a Cluster, the selection or a client has changed since the last call, so that other watches may be
    /// needed.
    pub(crate) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// The Events for the members and agents that have been found to be away since the last call.
    pub(crate) fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Whether this process runs the Work stage for `cluster`.
    pub(crate) fn serves(&self, cluster: &str) -> bool {
        if let Some(own) = &self.own {
            return **own == *cluster;
        }
        self.clusters.get(cluster).is_some_and(Cluster::is_push)
            && self.selected.as_ref().is_none_or(|selected| selected.contains(cluster))
    }

    /// The Clusters that this process serves.
    pub(crate) fn served(&self) -> HashMap<Arc<str>, Cluster> {
        let mut served = self.clusters.clone();
        served.retain(|name, _| self.serves(name));
        served
    }

    /// The names of the other Clusters.
    pub(crate) fn left_to_agents(&self) -> impl Iterator<Item = &Arc<str>> {
        self.clusters.keys().filter(|name| !self.serves(name))
    }

    /// Whether a member that is left to an agent is not known to have one.
    pub(crate) fn awaits_an_agent(&self) -> bool {
        self.left_to_agents().any(|name| self.agents.is_present(name) != Some(true))
    }

    pub(crate) fn set_cluster(&mut self, name: &Arc<str>, cluster: Cluster) {
        if self.clusters.get(name) != Some(&cluster) {
            self.clusters.insert(name.clone(), cluster);
            self.has_changed = true;
        }
    }

    pub(crate) fn retain_clusters(&mut self, keep: impl Fn(&Arc<str>) -> bool) {
        self.clusters.retain(|name, _| keep(name));
        self.has_answered.retain(|name, _| keep(name));
        self.has_changed = true;
    }

    /// The clusters that `--cluster-selector` matches, for their watch to change.
    pub(crate) fn selected_mut(&mut self) -> &mut HashSet<Arc<str>> {
        self.has_changed = true;
        self.selected.get_or_insert_default()
    }

    pub(crate) fn client(&self, cluster: &str) -> Option<Client> {
        self.clients.get(cluster)?.as_ref().ok().cloned()
    }

    /// Why a member has no client, if its credentials are known to be unusable.
    pub(super) fn no_client(&self, cluster: &str) -> Option<&NoClient> {
        self.clients.get(cluster)?.as_ref().err()
    }

    /// Every member whose credentials are known to be unusable.
    pub(super) fn without_clients(&self) -> impl Iterator<Item = (&Arc<str>, &NoClient)> {
        self.clients.iter().filter_map(|(cluster, client)| Some((cluster, client.as_ref().err()?)))
    }

    pub(super) fn set_client(&mut self, cluster: &Arc<str>, client: Result<Client, NoClient>) {
        self.remove_client(cluster);
        self.clients.insert(cluster.clone(), client);
    }

    pub(super) fn remove_client(&mut self, cluster: &str) {
        self.clients.remove(cluster);
        // If the next client fails too, that is news.
        if self.has_answered.get(cluster) == Some(&false) {
            self.has_answered.remove(cluster);
        }
        self.has_changed = true;
    }

    /// Makes the next findings about members and agents count as the first, so that they are told again.
    pub(super) fn forget_findings(&mut self) {
        self.has_answered.clear();
        self.agents.forget_findings();
    }

    pub(super) fn set_reachability(&mut self, cluster: &Arc<str>, reachability: &Reachability) {
        let had_answered = self.has_answered.insert(cluster.clone(), *reachability == Reachability::Answers);
        if let Reachability::Fails(cause) = reachability {
            self.tell_of_absence(cluster, had_answered, Notice::unreachable(cause));
        }
    }

    /// Stores what was found of the agents' Leases, and makes an Event for each agent that is newly missing. Returns
    /// the members whose time without an agent has just begun or ended.
    pub(super) fn set_agents(&mut self, leases: &HashMap<Arc<str>, AgentLease>, now: Instant) -> Vec<Arc<str>> {
        for (name, lease) in leases {
            if *lease == AgentLease::Missing {
                let is_pull = self.clusters.get(name).is_some_and(|cluster| !cluster.is_push());
                let why = if is_pull { "is a Pull cluster" } else { "is not matched by --cluster-selector" };
                self.tell_of_absence(name, self.agents.is_present(name), Notice::no_agent(name, why));
            }
        }
        self.agents.update(leases, now)
    }

    /// Makes an Event on a Cluster whose API server or agent is away. `was_there` is the last finding, if there is one.
    fn tell_of_absence(&mut self, name: &str, was_there: Option<bool>, notice: Notice) {
        if was_there == Some(false) {
            return;
        }
        let Some(cluster) = self.clusters.get(name) else { return };
        let reference = Reference { kind: kinds::cluster(), name: Name::new("", name) };
        let event = notice.about(InvolvedObject { reference, uid: cluster.uid.clone() }, &kinds::cluster());
        self.events.push(Event { is_transition: was_there.is_some(), ..event });
    }
}
