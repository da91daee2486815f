//! Finding out which of the members that are left to agents have one.

use std::{collections::HashSet, sync::Arc, time::Duration};

use vitals_core::execution_namespace;

use crate::{fleet::Shared, leader::namespaces_with_agents};
use vitals_client::Client;

const EVERY: Duration = Duration::from_secs(3);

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
