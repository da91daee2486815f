//! Whether a stored verdict can be trusted: only while a live Vitals keeps it up, and its Cluster is Ready.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use http::StatusCode;
use serde_json::Value;
use vitals_core::{State, Verdict, execution_namespace};

use super::{Assessed, Evidence, Session};
use vitals_client::{self as client, Resource, Scope, member::Cluster};
use vitals_controller::{kinds, leader};

/// Where the stored results are read from, which says who keeps them up.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// Works under a policy. `vitals run` has the Push members that its selector matches, and agents have the rest.
    Works { cluster_selector: &'a str },
    /// Bindings. If any has verdicts, `vitals run` writes them, and it notices a dead agent by itself.
    Bindings { with_verdicts: bool },
}

/// The answer to one read.
#[derive(Default)]
enum Answer<T> {
    /// The user may not read it, or it was not needed.
    #[default]
    Unchecked,
    Failed(client::Error),
    Read(T),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Readiness {
    Ready,
    NotReady,
    /// The Cluster has no `Ready` condition.
    Unreported,
}

/// What is known of those who keep the stored verdicts up.
#[derive(Default)]
pub(super) struct Upkeep {
    clusters: Answer<HashMap<Arc<str>, Readiness>>,
    left_to_agents: HashSet<Arc<str>>,
    controller_is_alive: Answer<bool>,
    /// The execution namespaces that have a live agent.
    agents: Answer<HashSet<Arc<str>>>,
    /// The reads that the user may not make.
    forbidden: Vec<String>,
}

impl Upkeep {
    /// Turns each verdict that cannot be trusted Unknown, unless it is a failure, and gives `warn` the reason.
    /// `is_unreachable` says whether a member was tried and gave no answer.
    pub(super) fn review<T>(
        &self,
        mut assessed: Assessed<T>,
        is_unreachable: impl Fn(&str) -> bool,
        warn: impl Fn(&str),
    ) -> Assessed<T> {
        for copy in &mut assessed.verdicts {
            if !matches!(copy.evidence, Evidence::Stored | Evidence::Binding) {
                continue;
            }
            if !self.forbidden.is_empty() {
                let reads = self.forbidden.join(" or ");
                warn(&format!("whether the stored results are current is not checked, since you may not {reads}"));
            }
            let Some(doubt) = self.doubt(&copy.cluster, copy.evidence, is_unreachable(&copy.cluster)) else { continue };
            warn(&format!("stored results may be out of date: {doubt}"));
            if !matches!(copy.verdict.state, State::Degraded | State::Missing | State::Unknown) {
                let message = format!("it was last {}, but {doubt}", copy.verdict.state);
                copy.verdict = Verdict::new(State::Unknown, Verdict::STALE, &message);
            }
        }
        let placement = assessed.placement.take();
        assessed.placed(placement)
    }

    fn doubt(&self, cluster: &str, evidence: Evidence, is_unreachable: bool) -> Option<String> {
        let about_cluster = self.doubt_about_cluster(cluster, is_unreachable);
        // Without a verdict, the binding has what Karmada's own controllers report.
        if about_cluster.is_some() || evidence == Evidence::Binding {
            return about_cluster;
        }
        if self.left_to_agents.contains(cluster) {
            self.doubt_about_agent(cluster)
        } else {
            self.doubt_about_controller()
        }
    }

    fn doubt_about_cluster(&self, cluster: &str, is_unreachable: bool) -> Option<String> {
        let readiness = match &self.clusters {
            Answer::Unchecked => return None,
            Answer::Failed(error) => return Some(format!("the Clusters cannot be read: {error}")),
            Answer::Read(clusters) => clusters.get(cluster),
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
            Answer::Failed(error) => Some(format!("the agents' Leases cannot be read: {error}")),
            Answer::Read(live) if !live.contains(execution_namespace(cluster).as_str()) => {
                Some(format!("no `vitals agent` for {cluster} holds a live Lease"))
            }
            _ => None,
        }
    }

    fn doubt_about_controller(&self) -> Option<String> {
        match &self.controller_is_alive {
            Answer::Failed(error) => Some(format!("the Lease of `vitals run` cannot be read: {error}")),
            Answer::Read(false) => Some("no `vitals run` holds a live Lease".into()),
            _ => None,
        }
    }

    /// Takes the result of a `read`, which is worded to follow "you may not".
    fn answer<T>(&mut self, read: &str, result: Result<T, client::Error>) -> Answer<T> {
        match result {
            Ok(found) => Answer::Read(found),
            Err(error) if error.is(StatusCode::FORBIDDEN) => {
                self.forbidden.push(read.into());
                Answer::Unchecked
            }
            Err(error) => Answer::Failed(error),
        }
    }

    /// Reads what bears on the results in `source`.
    pub(super) async fn read(session: &Session<'_>, source: Source<'_>) -> Self {
        let mut upkeep = Self::default();
        let clusters = upkeep.read_clusters(&session.client, source).await;
        upkeep.clusters = upkeep.answer("list Clusters", clusters);
        if !matches!(source, Source::Bindings { with_verdicts: false }) {
            let lease = &session.inspection.lease;
            let is_alive = leader::is_alive(&session.client, lease).await;
            upkeep.controller_is_alive = upkeep.answer(&format!("get the Lease {lease}"), is_alive);
        }
        if !upkeep.left_to_agents.is_empty() {
            let agents = leader::namespaces_with_agents(&session.client).await;
            upkeep.agents = upkeep.answer("list the agents' Leases", agents);
        }
        upkeep
    }

    /// Gives each Cluster's readiness, and notes those that are left to agents.
    async fn read_clusters(
        &mut self,
        client: &client::Client,
        source: Source<'_>,
    ) -> Result<HashMap<Arc<str>, Readiness>, client::Error> {
        let resource = Resource::known(kinds::cluster());
        let mut clusters = HashMap::new();
        let mut push = HashSet::new();
        let note = |seen: client::RawObject<'_>| {
            if Cluster::parse(seen.json).is_ok_and(|cluster| cluster.is_push()) {
                push.insert(seen.name.name.clone());
            }
            clusters.insert(seen.name.name, readiness(&serde_json::from_str(seen.json).unwrap_or_default()));
        };
        client.list(&resource, &Scope::default(), note).await?;
        let Source::Works { cluster_selector } = source else { return Ok(clusters) };
        if !cluster_selector.is_empty() {
            let scope = Scope { labels: cluster_selector.into(), metadata_only: true, ..Scope::default() };
            let mut selected = HashSet::new();
            client.list(&resource, &scope, |seen| _ = selected.insert(seen.name.name)).await?;
            push.retain(|name| selected.contains(name));
        }
        self.left_to_agents = clusters.keys().filter(|name| !push.contains(*name)).cloned().collect();
        Ok(clusters)
    }
}

fn readiness(cluster: &Value) -> Readiness {
    let mut conditions = cluster["status"]["conditions"].as_array().into_iter().flatten();
    match conditions.find(|condition| condition["type"] == "Ready") {
        Some(ready) if ready["status"] == "True" => Readiness::Ready,
        Some(_) => Readiness::NotReady,
        None => Readiness::Unreported,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EAST: &str = "east";

    fn upkeep(readiness: Readiness, controller_is_alive: bool) -> Upkeep {
        Upkeep {
            clusters: Answer::Read([(EAST.into(), readiness)].into()),
            controller_is_alive: Answer::Read(controller_is_alive),
            ..Upkeep::default()
        }
    }

    fn trusts(upkeep: &Upkeep, evidence: Evidence) -> bool {
        upkeep.doubt(EAST, evidence, false).is_none()
    }

    #[test]
    fn a_verdict_needs_its_own_keeper_and_karmadas_report_needs_none() {
        assert!(trusts(&upkeep(Readiness::Ready, true), Evidence::Stored));
        assert!(!trusts(&upkeep(Readiness::Ready, false), Evidence::Stored));
        assert!(trusts(&upkeep(Readiness::Ready, false), Evidence::Binding));

        let with_agent_in = |cluster: &str, controller_is_alive| Upkeep {
            left_to_agents: [EAST.into()].into(),
            agents: Answer::Read([execution_namespace(cluster).into()].into()),
            ..upkeep(Readiness::Ready, controller_is_alive)
        };
        assert!(trusts(&with_agent_in(EAST, false), Evidence::Stored));
        assert!(!trusts(&with_agent_in("west", true), Evidence::Stored));
    }

    #[test]
    fn a_cluster_must_not_be_unready_and_must_be_ready_if_its_member_gave_no_answer() {
        for evidence in [Evidence::Stored, Evidence::Binding] {
            assert!(!trusts(&upkeep(Readiness::NotReady, true), evidence));
            assert!(trusts(&upkeep(Readiness::Unreported, true), evidence));
            assert!(upkeep(Readiness::Ready, true).doubt("gone", evidence, false).is_some());
        }
        assert!(upkeep(Readiness::Unreported, true).doubt(EAST, Evidence::Stored, true).is_some());
        assert!(upkeep(Readiness::Ready, true).doubt(EAST, Evidence::Stored, true).is_none());
    }

    #[test]
    fn a_read_that_fails_is_a_doubt_and_one_that_is_forbidden_is_none() {
        let failure = || client::Error::Unreachable("no answer".into());
        let sound = || upkeep(Readiness::Ready, true);
        assert!(!trusts(&Upkeep { clusters: Answer::Failed(failure()), ..sound() }, Evidence::Stored));
        assert!(!trusts(&Upkeep { controller_is_alive: Answer::Failed(failure()), ..sound() }, Evidence::Stored));
        assert!(trusts(&Upkeep::default(), Evidence::Stored));
    }
}
