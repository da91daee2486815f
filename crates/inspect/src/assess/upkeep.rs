//! Whether a stored verdict can be trusted: only while a live Vitals keeps it up, and its Cluster is Ready.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use http::StatusCode;
use vitals_client::{self as client, Client};
use vitals_controller::leader;
use vitals_core::{Binding, Settings, State, Verdict, Work, execution_namespace};

use super::assessment::{Assessment, EvidenceKind};
use crate::read::{
    clusters::{self, Clusters, Readiness},
    connection::Connection,
};

/// What came of one read.
#[derive(Default)]
enum Lookup<T> {
    /// The user may not read it, or it was not needed.
    #[default]
    Unchecked,
    Failed(client::Error),
    Read(T),
}

/// The Clusters, and which of them the controller's selector matches.
struct SelectedClusters {
    all: Clusters,
    /// `None` if there is no selector, so that all are selected.
    selected: Option<HashSet<Arc<str>>>,
}

impl SelectedClusters {
    async fn read(control_plane: &Client, cluster_selector: &str) -> Result<Self, client::Error> {
        let all = clusters::all(control_plane).await?;
        let mut selected = None;
        if !cluster_selector.is_empty() {
            selected = Some(clusters::selected(control_plane, cluster_selector).await?);
        }
        Ok(Self { all, selected })
    }

    /// `vitals run` has the Push members that its selector matches, and agents have the rest.
    fn left_to_agents(&self) -> HashSet<Arc<str>> {
        let mut left = HashSet::new();
        for (name, cluster) in &self.all {
            let is_selected = self.selected.as_ref().is_none_or(|selected| selected.contains(name));
            if !(cluster.is_push() && is_selected) {
                left.insert(name.clone());
            }
        }
        left
    }
}

/// What is known of those who keep the stored verdicts up.
#[derive(Default)]
pub(super) struct Upkeep {
    clusters: Lookup<HashMap<Arc<str>, Readiness>>,
    /// The clusters whose verdicts an agent writes, and not `vitals run`.
    left_to_agents: HashSet<Arc<str>>,
    controller_is_alive: Lookup<bool>,
    /// The execution namespaces that have a live agent.
    agents: Lookup<HashSet<Arc<str>>>,
    /// The reads that the user may not make, each worded to follow "you may not".
    forbidden: Vec<String>,
}

impl Upkeep {
    /// Reads what bears on the verdicts that these Works have stored.
    pub(super) async fn of_works(connection: &Connection<'_>, works: &[Work], settings: &Settings) -> Self {
        let mut upkeep = Self::default();
        if works.iter().all(|work| work.copy_verdict().is_none()) {
            return upkeep;
        }
        match SelectedClusters::read(&connection.client, &settings.cluster_selector).await {
            Ok(clusters) => {
                upkeep.left_to_agents = clusters.left_to_agents();
                upkeep.note_clusters(Ok(clusters.all));
            }
            Err(error) => upkeep.note_clusters(Err(error)),
        }
        upkeep.read_controller_lease(connection).await;
        if !upkeep.left_to_agents.is_empty() {
            let agents = leader::namespaces_with_agents(&connection.client).await;
            upkeep.agents = upkeep.lookup("list the agents' Leases", agents);
        }
        upkeep
    }

    /// Reads what bears on the results that these bindings have stored. Agents do not, since `vitals run` writes the
    /// bindings, and notices a dead agent by itself.
    pub(super) async fn of_bindings(connection: &Connection<'_>, bindings: &[Binding]) -> Self {
        let mut upkeep = Self::default();
        upkeep.note_clusters(clusters::all(&connection.client).await);
        if bindings.iter().any(Binding::has_verdicts) {
            upkeep.read_controller_lease(connection).await;
        }
        upkeep
    }

    /// The same for any bindings, if `vitals run` is known to be alive.
    pub(super) async fn of_live_controller(connection: &Connection<'_>) -> Option<Self> {
        let mut upkeep = Self::default();
        upkeep.read_controller_lease(connection).await;
        if !matches!(upkeep.controller_is_alive, Lookup::Read(true)) {
            return None;
        }
        upkeep.note_clusters(clusters::all(&connection.client).await);
        Some(upkeep)
    }

    fn note_clusters(&mut self, clusters: Result<Clusters, client::Error>) {
        let readiness = clusters.map(|all| all.into_iter().map(|(name, cluster)| (name, cluster.readiness)).collect());
        self.clusters = self.lookup("list Clusters", readiness);
    }

    async fn read_controller_lease(&mut self, connection: &Connection<'_>) {
        let lease = &connection.inspection.lease;
        let is_alive = leader::is_alive(&connection.client, lease).await;
        self.controller_is_alive = self.lookup(&format!("get the Lease {lease}"), is_alive);
    }

    fn lookup<T>(&mut self, read: &str, result: Result<T, client::Error>) -> Lookup<T> {
        match result {
            Ok(found) => Lookup::Read(found),
            Err(error) if error.is(StatusCode::FORBIDDEN) => {
                self.forbidden.push(read.into());
                Lookup::Unchecked
            }
            Err(error) => Lookup::Failed(error),
        }
    }

    /// Warns of each stored verdict that cannot be trusted, and turns it Unknown unless it is a failure.
    /// `is_unreachable` says whether a member was tried and gave no answer.
    pub(super) fn review(
        &self,
        connection: &Connection<'_>,
        assessment: &mut Assessment,
        is_unreachable: impl Fn(&str) -> bool,
    ) {
        for copy in assessment.verdicts.iter_mut().filter(|copy| copy.evidence.is_stored()) {
            if !self.forbidden.is_empty() {
                let reads = self.forbidden.join(" or ");
                connection
                    .warn(&format!("whether the stored results are current is not checked, since you may not {reads}"));
            }
            let Some(doubt) = self.doubt(&copy.cluster, copy.evidence, is_unreachable(&copy.cluster)) else { continue };
            connection.warn(&format!("stored results may be out of date: {doubt}"));
            if !matches!(copy.verdict.state, State::Degraded | State::Missing | State::Unknown) {
                let message = format!("it was last {}, but {doubt}", copy.verdict.state);
                copy.verdict = Verdict::new(State::Unknown, Verdict::STALE, &message);
                copy.is_unseen = true;
            }
        }
    }

    /// Why a cluster's stored verdict cannot be trusted, if it cannot.
    fn doubt(&self, cluster: &str, evidence: EvidenceKind, is_unreachable: bool) -> Option<String> {
        if let Some(doubt) = self.doubt_about_cluster(cluster, is_unreachable) {
            return Some(doubt);
        }
        if evidence == EvidenceKind::Binding {
            // With no verdict stored, the binding has what Karmada's own controllers report.
            None
        } else if self.left_to_agents.contains(cluster) {
            self.doubt_about_agent(cluster)
        } else {
            self.doubt_about_controller()
        }
    }

    fn doubt_about_cluster(&self, cluster: &str, is_unreachable: bool) -> Option<String> {
        let readiness = match &self.clusters {
            Lookup::Unchecked => return None,
            Lookup::Failed(error) => return Some(format!("the Clusters cannot be read: {error}")),
            Lookup::Read(clusters) => clusters.get(cluster),
        };
        match readiness {
            None => Some(format!("there is no Cluster {cluster}")),
            Some(Readiness::Ready) => None,
            Some(Readiness::Unreported) if !is_unreachable => None,
            Some(_) => Some(format!("the Cluster {cluster} is not Ready")),
        }
    }

    fn doubt_about_agent(&self, cluster: &str) -> Option<String> {
        match &self.agents {
            Lookup::Failed(error) => Some(format!("the agents' Leases cannot be read: {error}")),
            Lookup::Read(live) if !live.contains(execution_namespace(cluster).as_str()) => {
                Some(format!("no `vitals agent` for {cluster} holds a live Lease"))
            }
            _ => None,
        }
    }

    fn doubt_about_controller(&self) -> Option<String> {
        match &self.controller_is_alive {
            Lookup::Failed(error) => Some(format!("the Lease of `vitals run` cannot be read: {error}")),
            Lookup::Read(false) => Some("no `vitals run` holds a live Lease".into()),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EAST: &str = "east";

    fn upkeep(readiness: Readiness, controller_is_alive: bool) -> Upkeep {
        Upkeep {
            clusters: Lookup::Read([(EAST.into(), readiness)].into()),
            controller_is_alive: Lookup::Read(controller_is_alive),
            ..Upkeep::default()
        }
    }

    fn trusts(upkeep: &Upkeep, evidence: EvidenceKind) -> bool {
        upkeep.doubt(EAST, evidence, false).is_none()
    }

    #[test]
    fn a_verdict_needs_its_own_keeper_and_karmadas_report_needs_none() {
        assert!(trusts(&upkeep(Readiness::Ready, true), EvidenceKind::Stored));
        assert!(!trusts(&upkeep(Readiness::Ready, false), EvidenceKind::Stored));
        assert!(trusts(&upkeep(Readiness::Ready, false), EvidenceKind::Binding));

        let with_agent_in = |cluster: &str, controller_is_alive| Upkeep {
            left_to_agents: [EAST.into()].into(),
            agents: Lookup::Read([execution_namespace(cluster).into()].into()),
            ..upkeep(Readiness::Ready, controller_is_alive)
        };
        assert!(trusts(&with_agent_in(EAST, false), EvidenceKind::Stored));
        assert!(!trusts(&with_agent_in("west", true), EvidenceKind::Stored));
    }

    #[test]
    fn a_cluster_must_not_be_unready_and_must_be_ready_if_its_member_gave_no_answer() {
        for evidence in [EvidenceKind::Stored, EvidenceKind::Binding] {
            assert!(!trusts(&upkeep(Readiness::NotReady, true), evidence));
            assert!(trusts(&upkeep(Readiness::Unreported, true), evidence));
            assert!(upkeep(Readiness::Ready, true).doubt("gone", evidence, false).is_some());
        }
        assert!(upkeep(Readiness::Unreported, true).doubt(EAST, EvidenceKind::Stored, true).is_some());
        assert!(upkeep(Readiness::Ready, true).doubt(EAST, EvidenceKind::Stored, true).is_none());
    }

    #[test]
    fn a_read_that_fails_is_a_doubt_and_one_that_is_forbidden_is_none() {
        let failure = || client::Error::Unreachable("no answer".into());
        let sound = || upkeep(Readiness::Ready, true);
        assert!(!trusts(&Upkeep { clusters: Lookup::Failed(failure()), ..sound() }, EvidenceKind::Stored));
        assert!(!trusts(&Upkeep { controller_is_alive: Lookup::Failed(failure()), ..sound() }, EvidenceKind::Stored));
        assert!(trusts(&Upkeep::default(), EvidenceKind::Stored));
    }
}
