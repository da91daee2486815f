//! Finding out which of the members that are left to agents have one.

use std::{collections::HashSet, sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::Value;
use vitals_core::execution_namespace;

use crate::{
    AGENT_LEASE,
    client::{self, Client, Resource, Scope},
    fleet::Shared,
    kinds, leader,
};

const EVERY: Duration = Duration::from_secs(3);
/// A Lease's times come from another cluster's clock.
const SKEW_SECONDS: i64 = 15;

/// The execution namespaces in which an agent holds a live Lease.
pub(crate) async fn namespaces_with_agents(client: &Client) -> Result<HashSet<Arc<str>>, client::Error> {
    let (mut found, now) = (HashSet::new(), Timestamp::now().as_second());
    let scope = Scope { name: AGENT_LEASE.into(), ..Scope::default() };
    let leases = Resource::known(kinds::lease());
    let listed = client.list(&leases, &scope, |seen| {
        let lease: Value = serde_json::from_str(seen.json).unwrap_or_default();
        let renewed = lease["spec"]["renewTime"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
        let length = lease["spec"]["leaseDurationSeconds"].as_i64().unwrap_or(0).saturating_add(SKEW_SECONDS);
        if !leader::holder(&lease).is_empty() && renewed.is_some_and(|renewed| now - renewed.as_second() <= length) {
            found.insert(seen.name.namespace);
        }
    });
    listed.await?;
    Ok(found)
}

/// Polls, since a watch would deliver every renewal of every agent. A Lease must be missed twice in a row, so that
/// an agent's hand-over is not reported.
pub(crate) async fn look_for_agents(client: Client, fleet: Arc<Shared>) {
    let (mut missed, mut last_error) = (HashSet::new(), None);
    loop {
        let clusters: Vec<_> =
            fleet.with(|fleet| fleet.index.members.clusters(false).map(|(name, _)| name.clone()).collect());
        let live = if clusters.is_empty() { Ok(HashSet::new()) } else { namespaces_with_agents(&client).await };
        match &live {
            Ok(live) => {
                let has_agent = |cluster: &Arc<str>| live.contains(execution_namespace(cluster).as_str());
                let found = |cluster| (has_agent(cluster) || missed.contains(cluster)).then(|| has_agent(cluster));
                fleet.with(|fleet| {
                    fleet.index.members.set_agents(clusters.iter().map(|cluster| (cluster, found(cluster))));
                });
                missed = clusters.into_iter().filter(|cluster| !has_agent(cluster)).collect();
            }
            Err(error) if last_error.as_ref() == Some(error) => {}
            Err(error) => tracing::warn!("cannot list the agents' Leases: {error}"),
        }
        last_error = live.err();
        tokio::time::sleep(EVERY).await;
    }
}
