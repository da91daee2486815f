//! Karmada keeps each cluster's Works in an execution namespace, which is named after the cluster.

const PREFIX: &str = "karmada-es-";

/// The control-plane namespace that holds a cluster's Works.
pub fn execution_namespace(cluster: &str) -> String {
    format!("{PREFIX}{cluster}")
}

/// The cluster whose Works are in `namespace`; empty if that is no execution namespace.
pub(super) fn cluster_of(namespace: &str) -> &str {
    namespace.strip_prefix(PREFIX).unwrap_or_default()
}
