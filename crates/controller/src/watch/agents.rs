//! Finding out which of the members that are left to agents have one.

use std::{collections::HashMap, sync::Arc, time::Duration};

use vitals_client::{Client, Error};
use vitals_core::execution_namespace;

use crate::{fleet::SharedFleet, index::AgentLease, last_error::LastError, leader::namespaces_with_agents};

const POLL: Duration = Duration::from_secs(3);

type Leases = HashMap<Arc<str>, AgentLease>;

/// Polls, since a watch would deliver every renewal of every agent.
pub(crate) async fn look_for_agents(client: Client, fleet: Arc<SharedFleet>) {
    let mut last_leases = Leases::new();
    let mut last_error = LastError::default();
    loop {
        let clusters = fleet.with(|fleet| fleet.index.members.left_to_agents().cloned().collect());
        match read_leases(&client, clusters, &last_leases).await {
            Ok(leases) => {
                fleet.with(|fleet| fleet.set_agents(&leases));
                last_leases = leases;
                last_error.clear();
            }
            Err(error) => {
                if last_error.is_news(&error) {
                    tracing::warn!("cannot list the agents' Leases: {error}");
                }
            }
        }
        tokio::time::sleep(POLL).await;
    }
}

/// A Lease must be missed twice in a row, so that an agent's hand-over is not reported.
async fn read_leases(client: &Client, clusters: Vec<Arc<str>>, last: &Leases) -> Result<Leases, Error> {
    let mut leases = Leases::new();
    if clusters.is_empty() {
        return Ok(leases);
    }
    let live = namespaces_with_agents(client).await?;
    for cluster in clusters {
        let lease = if live.contains(execution_namespace(&cluster).as_str()) {
            AgentLease::Live
        } else if matches!(last.get(&cluster), None | Some(AgentLease::Live)) {
            AgentLease::MissedOnce
        } else {
            AgentLease::Missing
        };
        leases.insert(cluster, lease);
    }
    Ok(leases)
}
