//! Whether another process is alive, by its Lease.

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;
use serde_json::Value;
use vitals_core::Name;

use super::lease::{holder, leases};
use crate::AGENT_LEASE;
use vitals_client::{Client, Error, Scope};

/// The API server gives its times to the second, and its replicas' clocks differ a little.
const MARGIN_SECONDS: i64 = 2;

/// Whether the Lease of this name is held, and has not run out.
pub async fn is_alive(client: &Client, name: &Name) -> Result<bool, Error> {
    let lease: Option<Value> = client.find(&leases().object_path(name)).await?;
    Ok(lease.is_some_and(|lease| is_live(&lease, server_time(client))))
}

/// The execution namespaces in which an agent holds a live Lease.
pub async fn namespaces_with_agents(client: &Client) -> Result<HashSet<Arc<str>>, Error> {
    let mut found = HashSet::new();
    let scope = Scope { name: AGENT_LEASE.into(), ..Scope::default() };
    let resource = leases();
    let listed = client.list(&resource, &scope, |seen| {
        if is_live(&serde_json::from_str(seen.json).unwrap_or_default(), server_time(client)) {
            found.insert(seen.name.namespace);
        }
    });
    listed.await?;
    Ok(found)
}

fn server_time(client: &Client) -> Timestamp {
    client.clock().unwrap_or_else(Timestamp::now)
}

fn is_live(lease: &Value, now: Timestamp) -> bool {
    let length = lease["spec"]["leaseDurationSeconds"].as_i64().unwrap_or(0).saturating_add(MARGIN_SECONDS);
    let is_recent = |renewed: Timestamp| now.as_second() - renewed.as_second() <= length;
    !holder(lease).is_empty() && renewed_at(lease).is_some_and(is_recent)
}

/// `spec.renewTime` is by the holder's clock, which may be wrong, so the API server's record of that write goes first.
fn renewed_at(lease: &Value) -> Option<Timestamp> {
    let time = |text: &Value| text.as_str()?.parse::<Timestamp>().ok();
    let mut writes = lease["metadata"]["managedFields"].as_array().into_iter().flatten();
    let renewal = writes.find(|write| write["fieldsV1"]["f:spec"].get("f:renewTime").is_some());
    renewal.and_then(|write| time(&write["time"])).or_else(|| time(&lease["spec"]["renewTime"]))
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
        is_live(&lease, NOW.parse().unwrap())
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
