//! Whether another process is alive, by its Lease.

use std::{collections::HashSet, sync::Arc, time::Duration};

use jiff::Timestamp;
use vitals_client::{Client, Error, Scope};
use vitals_core::Name;

use super::lease::{Lease, leases};
use crate::AGENT_LEASE;

/// The API server gives its times to the second, and its replicas' clocks differ a little.
const MARGIN: Duration = Duration::from_secs(2);

/// Whether the Lease of this name is held, and has not run out.
pub async fn is_alive(client: &Client, name: &Name) -> Result<bool, Error> {
    let lease: Option<Lease> = client.find(&leases().object_path(name)).await?;
    Ok(lease.is_some_and(|lease| is_live(&lease, server_time(client))))
}

/// The execution namespaces in which an agent holds a live Lease.
pub async fn namespaces_with_agents(client: &Client) -> Result<HashSet<Arc<str>>, Error> {
    let mut found = HashSet::new();
    let scope = Scope { name: AGENT_LEASE.into(), ..Scope::default() };
    let resource = leases();
    let listed = client.list(&resource, &scope, |object| {
        let lease = serde_json::from_str(object.json).unwrap_or_default();
        if is_live(&lease, server_time(client)) {
            found.insert(object.name.namespace);
        }
    });
    listed.await?;
    Ok(found)
}

fn server_time(client: &Client) -> Timestamp {
    client.clock().unwrap_or_else(Timestamp::now)
}

fn is_live(lease: &Lease, now: Timestamp) -> bool {
    let Some(renewed_at) = lease.renewed_at() else { return false };
    let seconds_since = u64::try_from(now.as_second() - renewed_at.as_second()).unwrap_or(0);
    lease.holder().is_some() && Duration::from_secs(seconds_since) <= lease.duration().saturating_add(MARGIN)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const NOW: &str = "2026-01-01T12:00:00Z";
    const A_MINUTE_AGO: &str = "2026-01-01T11:59:00Z";
    const IN_AN_HOUR: &str = "2026-01-01T13:00:00Z";

    fn lives(holder: &str, by_the_holder: &str, by_the_server: Option<&str>) -> bool {
        let labelling = json!({"time": NOW, "fieldsV1": {"f:metadata": {"f:labels": {}}}});
        let renewal = by_the_server.map(|time| json!({"time": time, "fieldsV1": {"f:spec": {"f:renewTime": {}}}}));
        let lease = json!({
            "metadata": {"managedFields": [labelling, renewal]},
            "spec": {"holderIdentity": holder, "leaseDurationSeconds": 15, "renewTime": by_the_holder},
        });
        is_live(&serde_json::from_value(lease).unwrap(), NOW.parse().unwrap())
    }

    #[test]
    fn a_lease_lives_by_the_servers_clock_until_it_runs_out_or_is_released() {
        assert!(lives("a", A_MINUTE_AGO, Some(NOW)), "the holder's clock is behind");
        assert!(!lives("a", IN_AN_HOUR, Some(A_MINUTE_AGO)), "the holder's clock is ahead");
        assert!(lives("a", NOW, None));
        assert!(!lives("a", A_MINUTE_AGO, None));
        assert!(!lives("", NOW, Some(NOW)));
    }
}
