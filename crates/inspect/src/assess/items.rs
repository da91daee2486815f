//! What the items of a binding's `status.aggregatedStatus` say of one cluster.

use serde_json::json;
use vitals_core::{Binding, ManifestStatus, StatusItem, outage::is_workload};
use vitals_interpreter::observed;

/// The item of one cluster among a binding's.
pub(super) fn item_of<'a>(items: &'a [StatusItem], cluster: &str) -> Option<&'a StatusItem> {
    items.iter().find(|item| item.cluster_name == cluster)
}

/// The health and status that a binding's `items` give for one cluster.
pub(super) fn status_among(items: &[StatusItem], cluster: &str) -> ManifestStatus {
    match item_of(items, cluster) {
        Some(item) => ManifestStatus { health: item.health, status: item.status.clone().unwrap_or_default() },
        None => ManifestStatus::default(),
    }
}

/// Whether a cluster's status says which generation it is about.
pub(super) fn reports_generation(binding: &Binding, items: &[StatusItem], cluster: &str) -> bool {
    // The stored verdict on a workload has taken the generation into account, even where Karmada does not reflect it.
    if is_workload(&binding.template.kind) && binding.has_verdicts() {
        return true;
    }
    let Some(item) = item_of(items, cluster) else { return false };
    // Any generation will do, since it does not matter here whether the status is about that one.
    observed(&json!({"metadata": {"generation": 1}, "status": item.status})).is_some()
}
