//! Which members this process watches, and whether they answer.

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

use crate::kinds;

#[derive(Default)]
pub struct Members {
    /// The one member of an agent.
    own: Option<Arc<str>>,
    clusters: HashMap<Arc<str>, Cluster>,
    /// The clusters that `--cluster-selector` matches, if there is one.
    selected: Option<HashSet<Arc<str>>>,
    /// A client for each watched member, or why and since when there is none; no entry while its Secret is being read.
    clients: HashMap<Arc<str>, Result<Client, (String, Instant)>>,
    /// For each member that has answered or failed under this leader, which it did last.
    reachable: HashMap<Arc<str>, bool>,
    /// For each member that is left to an agent, whether it has one.
    agents: HashMap<Arc<str>, bool>,
    /// Since when each of those that has none has been known to, and whether `agents` has changed since.
    agentless_since: HashMap<Arc<str>, Instant>,
    agents_changed: bool,
    changed: bool,
    losses: Vec<Event>,
}

impl Members {
    pub fn new(own: Option<&str>, selects: bool) -> Self {
        Self { own: own.map(Into::into), selected: selects.then(HashSet::new), ..Self::default() }
    }

    /// Whether other watches may be needed, and what there is to tell, since it was last asked.
    pub(crate) fn take_changes(&mut self) -> (bool, Vec<Event>) {
        (std::mem::take(&mut self.changed), std::mem::take(&mut self.losses))
    }

    /// Whether this process runs the Work stage for `cluster`.
    pub fn serves(&self, cluster: &str) -> bool {
        let central = || {
            self.clusters.get(cluster).is_some_and(Cluster::is_push)
                && self.selected.as_ref().is_none_or(|selected| selected.contains(cluster))
        };
        self.own.as_deref().map_or_else(central, |own| own == cluster)
    }

    /// The Clusters that this process watches, or with `served` false, those that it leaves to agents.
    pub fn clusters(&self, served: bool) -> impl Iterator<Item = (&Arc<str>, &Cluster)> {
        self.clusters.iter().filter(move |(name, _)| self.serves(name) == served)
    }

    pub fn agents(&self) -> &HashMap<Arc<str>, bool> {
        &self.agents
    }

    /// Whether a member that is left to an agent is not known to have one.
    pub(crate) fn awaits_an_agent(&self) -> bool {
        self.clusters(false).any(|(name, _)| self.agents.get(name) != Some(&true))
    }

    pub fn client(&self, cluster: &str) -> Option<Client> {
        self.clients.get(cluster)?.as_ref().ok().cloned()
    }

    /// The members that have no client, with the cause.
    pub(super) fn unusable(&self) -> impl Iterator<Item = (&Arc<str>, &str)> {
        self.clients.iter().filter_map(|(cluster, client)| Some((cluster, client.as_ref().err()?.0.as_str())))
    }

    pub(super) fn unusable_since(&self, cluster: &str) -> Option<Instant> {
        Some(self.clients.get(cluster)?.as_ref().err()?.1)
    }

    pub(crate) fn set_cluster(&mut self, name: &Arc<str>, cluster: &Cluster) {
        self.changed |= self.clusters.insert(name.clone(), cluster.clone()).as_ref() != Some(cluster);
    }

    pub(crate) fn keep_clusters(&mut self, keep: impl Fn(&Arc<str>) -> bool) {
        self.clusters.retain(|name, _| keep(name));
        self.reachable.retain(|name, _| keep(name));
        self.changed = true;
    }

    pub fn select(&mut self, change: impl FnOnce(&mut HashSet<Arc<str>>)) {
        change(self.selected.get_or_insert_default());
        self.changed = true;
    }

    pub(super) fn set_client(&mut self, cluster: &Arc<str>, client: Option<Result<Client, String>>, now: Instant) {
        self.clients.remove(cluster);
        self.clients.extend(client.map(|client| (cluster.clone(), client.map_err(|cause| (cause, now)))));
        // The failure of a new client is news.
        self.reachable.retain(|name, reachable| *reachable || name != cluster);
        self.changed = true;
    }

    pub(super) fn forget_findings(&mut self) {
        self.reachable.clear();
        self.agents.clear();
    }

    /// Notes that a member answers, or what `trouble` it has.
    pub(super) fn note(&mut self, cluster: &Arc<str>, trouble: Option<&str>) {
        let before = self.reachable.insert(cluster.clone(), trouble.is_none());
        self.losses.extend(trouble.and_then(|trouble| self.loss(cluster, before, Notice::unreachable(trouble))));
    }

    /// Sets which of the members that are left to agents have one. Where that is not certain, the last finding stands.
    pub fn set_agents<'a>(&mut self, found: impl Iterator<Item = (&'a Arc<str>, Option<bool>)>) {
        let last = std::mem::take(&mut self.agents);
        for (cluster, present) in found {
            let before = last.get(cluster).copied();
            self.agents.extend(present.or(before).map(|present| (cluster.clone(), present)));
            if present == Some(false) {
                let pull = self.clusters.get(cluster).is_some_and(|cluster| !cluster.is_push());
                let why = if pull { "is a Pull cluster" } else { "is not matched by --cluster-selector" };
                self.losses.extend(self.loss(cluster, before, Notice::no_agent(cluster, why)));
            }
        }
        self.agents_changed |= self.agents != last;
    }

    /// Notes the time for the members that have just lost their agent. Returns those, and those that have just got one.
    pub(super) fn time_agents(&mut self, now: Instant) -> Vec<Arc<str>> {
        if !std::mem::take(&mut self.agents_changed) {
            return Vec::new();
        }
        let found = self.agentless_since.extract_if(|cluster, _| self.agents.get(cluster) != Some(&false));
        let mut changed: Vec<_> = found.map(|(cluster, _)| cluster).collect();
        for (cluster, _) in self.agents.iter().filter(|(_, has_agent)| !**has_agent) {
            if !self.agentless_since.contains_key(cluster) {
                self.agentless_since.insert(cluster.clone(), now);
                changed.push(cluster.clone());
            }
        }
        changed
    }

    pub(super) fn agentless_since(&self, cluster: &str) -> Option<Instant> {
        self.agentless_since.get(cluster).copied()
    }

    /// The Event for a member or an agent that is away, unless it is known not to have been `there_before` either.
    fn loss(&self, name: &str, there_before: Option<bool>, notice: Notice) -> Option<Event> {
        let cluster = self.clusters.get(name).filter(|_| there_before != Some(false))?;
        let reference = Reference { kind: kinds::cluster(), name: Name::new("", name) };
        let event = notice.about(InvolvedObject { reference, uid: cluster.uid.clone() }, &kinds::cluster());
        Some(Event { is_transition: there_before.is_some(), ..event })
    }
}
