//! What the statuses should be, worked out from scratch and with none of Vitals' code. It also plays Karmada.

use serde_json::{Value, json};

use super::servers::{CLUSTERS, Servers, binding, customization, member, template, work};

/// The customization in force.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scripts {
    /// Healthy means at least so many ready.
    pub(super) least: Option<i64>,
    /// The template shows the sum of the ready, and this many more.
    pub(super) offset: Option<i64>,
    /// Makes the health script one that was never seen before.
    pub(super) edition: u32,
}

impl Scripts {
    /// The customization's next generation. Its aggregation also has a field that never settles.
    pub(super) fn object(self, servers: &Servers) -> Value {
        let health = self.least.map(|least| {
            format!("function InterpretHealth(o) return o.status.ready >= {least} end -- {}", self.edition)
        });
        let sum = self.offset.map(|offset| {
            format!(
                "function AggregateStatus(t, items) local sum = {offset}
                   for _, item in ipairs(items) do sum = sum + (item.status and item.status.ready or 0) end
                   t.status = {{ready = sum, runs = (t.status and t.status.runs or 0) + 1}} return t end"
            )
        });
        let scripts = json!({"healthInterpretation": {"luaScript": health}, "statusAggregation": {"luaScript": sum}});
        json!({
            "metadata": {"name": "widgets", "generation": servers.log.len()},
            "spec": {"target": {"apiVersion": "example.com/v1", "kind": "Widget"}, "customizations": scripts},
        })
    }

    pub(super) fn apply(self, servers: &mut Servers) {
        match (self.least, self.offset) {
            (None, None) => servers.delete(&customization()),
            _ => servers.put(&customization(), self.object(servers)),
        }
    }

    /// The health and the status of one copy.
    pub(super) fn report(self, servers: &Servers, app: &str, cluster: &'static str) -> (Value, Value) {
        let status = &servers.get(&member(app, cluster))["status"];
        let healthy = status["ready"].as_i64().is_some_and(|ready| self.least.is_none_or(|least| ready >= least));
        (if healthy { "Healthy" } else { "Unhealthy" }.into(), status.clone())
    }

    fn sum(self, servers: &Servers, app: &str) -> Option<i64> {
        let ready =
            CLUSTERS.iter().filter_map(|cluster| servers.get(&member(app, cluster))["status"]["ready"].as_i64());
        Some(self.offset? + ready.sum::<i64>())
    }

    /// Karmada's `workStatus` and `bindingStatus`, after a change of one member object.
    pub(super) fn play_karmada(self, servers: &mut Servers, app: &str, cluster: &'static str) {
        store(servers, app, cluster, self.report(servers, app, cluster));
        let item = |cluster| {
            let entry = &servers.get(&work(app, cluster))["status"]["manifestStatuses"][0];
            json!({"clusterName": cluster, "applied": true, "health": entry["health"], "status": entry["status"]})
        };
        let items = CLUSTERS.map(item);
        servers.update(&binding(app), |binding| binding["status"]["aggregatedStatus"] = json!(items));
    }

    pub(super) fn assert_stored(self, servers: &Servers, app: &str) {
        let report = |entry: &Value| (entry["health"].clone(), entry["status"].clone());
        for (index, cluster) in CLUSTERS.into_iter().enumerate() {
            let wanted = self.report(servers, app, cluster);
            assert_eq!(
                report(&servers.get(&work(app, cluster))["status"]["manifestStatuses"][0]),
                wanted,
                "Work of {app} in {cluster}"
            );
            assert_eq!(
                report(&servers.get(&binding(app))["status"]["aggregatedStatus"][index]),
                wanted,
                "item of {app} in {cluster}"
            );
        }
        if let Some(sum) = self.sum(servers, app) {
            assert_eq!(servers.get(&template(app))["status"]["ready"], sum, "template {app}");
        }
    }
}

/// Puts a health and a status on a Work.
pub(super) fn store(servers: &mut Servers, app: &str, cluster: &str, (health, status): (Value, Value)) {
    let identifier = json!({"ordinal": 0, "group": "example.com", "version": "v1", "kind": "Widget", "namespace": "default", "name": app});
    let entries = json!([{"identifier": identifier, "health": health, "status": status}]);
    servers.update(&work(app, cluster), |work| work["status"]["manifestStatuses"] = entries);
}
