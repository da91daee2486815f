//! Which copies may decide how a template ends.

use serde_json::Value;
use vitals_core::{Outlook, StatusItem};

use super::merge::status_of;

/// The copies that are not being evicted.
pub(super) fn staying<'a>(items: &'a [StatusItem], outlook: &Outlook) -> impl Iterator<Item = &'a StatusItem> {
    items.iter().filter(|item| !outlook.leaving.contains(&item.cluster_name))
}

/// The items from which a kind that finishes is aggregated. A copy whose end must not count is left out or has no
/// status, so a rule needs only to wait for every item.
pub(super) fn evidence(items: &[StatusItem], outlook: &Outlook, has_ended: fn(&Value) -> bool) -> Vec<StatusItem> {
    let silenced = |item: &StatusItem| StatusItem { status: None, ..item.clone() };
    let heard = |item| if outlook.may_move && has_ended(status_of(item)) { silenced(item) } else { item.clone() };
    let evidence: Vec<_> = staying(items, outlook).map(heard).collect();
    // With no cluster to stay in, the template is waiting for one.
    if evidence.is_empty() { items.iter().map(silenced).collect() } else { evidence }
}
