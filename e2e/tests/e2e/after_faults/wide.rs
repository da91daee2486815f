//! Bindings that are each in 100 clusters. One member stands for them all, behind a proxy for each.

use serde_json::json;
use vitals_e2e::*;

pub(super) const CLUSTERS: usize = 100;
/// Each template's name begins with this.
pub(super) const NAME: &str = "wide";

fn clusters() -> impl Iterator<Item = String> {
    (0..CLUSTERS).map(|number| format!("site{number:02}"))
}

/// Two Gauges, Healthy everywhere. Their clusters have yet to [`join`], so they cost nothing meanwhile.
pub(super) fn propagate(fleet: &Fleet) -> Vec<Workload> {
    let propagate = |number| {
        let mut workload = fleet.propagate(&GAUGE.named(&format!("{NAME}{number}")), []);
        let scheduled: Vec<_> = clusters().map(|name| json!({"name": name})).collect();
        workload.binding.update(|binding| binding["spec"]["clusters"] = json!(scheduled));
        for cluster in clusters() {
            fleet.control_plane().namespace(&execution_namespace(&cluster));
            workload.place(&cluster, fleet.member(MEMBER1), json!({"ready": 1}));
        }
        workload.placements()[0].member.update(|object| {
            object["metadata"]["annotations"]["work.karmada.io/namespace"] = execution_namespace(MEMBER1).into();
        });
        workload.reflect_as_karmada("Healthy");
        workload
    };
    (0..2).map(propagate).collect()
}

/// Registers the clusters, each with the proxy that it is reached through.
pub(super) fn join(fleet: &Fleet) -> Vec<(Object, Proxy)> {
    let spec = fleet.cluster(MEMBER1).at("/spec");
    let join = |name: String| {
        let (mut cluster, proxy) = (CLUSTER.named(&name), Proxy::posing(fleet.member(MEMBER1), &name));
        cluster["spec"] = spec.clone();
        cluster["spec"]["apiEndpoint"] = proxy.url().into();
        (fleet.control_plane().apply(&cluster), proxy)
    };
    clusters().map(join).collect()
}
