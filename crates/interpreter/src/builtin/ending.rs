//! Which copies may decide how a template ends.

use serde_json::Value;
use vitals_core::{PlacementState, StatusItem};

use crate::status::members::{is_staying, status_of};

/// The items from which a kind that finishes is aggregated. A copy whose end must not count is left out or has no
/// status, so a rule needs only to wait for every item.
pub(super) fn deciding_items(
    items: &[StatusItem],
    placement_state: &PlacementState,
    has_ended: fn(&Value) -> bool,
) -> Vec<StatusItem> {
    let mut deciding: Vec<_> = items.iter().filter(|item| is_staying(item, placement_state)).cloned().collect();
    if deciding.is_empty() {
        // With no cluster to stay in, the template is waiting for one.
        return items.iter().map(|item| StatusItem { status: None, ..item.clone() }).collect();
    }
    if placement_state.may_move {
        for ended in deciding.iter_mut().filter(|item| has_ended(status_of(item))) {
            ended.status = None;
        }
    }
    deciding
}
