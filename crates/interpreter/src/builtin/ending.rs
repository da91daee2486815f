//! Which copies may decide how a template ends.

use serde_json::Value;
use vitals_core::{PlacementState, StatusItem};

use super::merge::status_of;

/// The copies that are not being evicted.
pub(super) fn staying<'a>(
    items: &'a [StatusItem],
    placement_state: &PlacementState,
) -> impl Iterator<Item = &'a StatusItem> {
    items.iter().filter(|item| !placement_state.leaving.contains(&item.cluster_name))
}

/// The items from which a kind that finishes is aggregated. A copy whose end must not count is left out or has no
/// status, so a rule needs only to wait for every item.
pub(super) fn evidence(
    items: &[StatusItem],
    placement_state: &PlacementState,
    has_ended: fn(&Value) -> bool,
) -> Vec<StatusItem> {
    let silenced = |item: &StatusItem| StatusItem { status: None, ..item.clone() };
    let heard =
        |item| if placement_state.may_move && has_ended(status_of(item)) { silenced(item) } else { item.clone() };
    let evidence: Vec<_> = staying(items, placement_state).map(heard).collect();
    // With no cluster to stay in, the template is waiting for one.
    if evidence.is_empty() { items.iter().map(silenced).collect() } else { evidence }
}
