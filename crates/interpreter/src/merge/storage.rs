//! Volumes and claims. Their built-in aggregation gives only the phase.

use serde_json::Value;
use vitals_core::PlacementState;

use super::{
    copies::{Copies, MemberCopy},
    restraint,
};
use crate::Quantity;

/// Adds why the volume is in its phase.
pub(super) fn complete_volume(status: &mut Value, copies: &Copies, placement_state: &PlacementState) {
    let source = copies.worst_in_phase(&status["phase"]);
    restraint::restrain_native_phase(status, copies, placement_state);
    if let Some(source) = source {
        source.copy_fields(&["reason", "message"], status);
    }
}

/// Adds the capacity and the access modes of the smallest copy.
pub(super) fn complete_claim(status: &mut Value, copies: &Copies, placement_state: &PlacementState) {
    restraint::restrain_native_phase(status, copies, placement_state);
    if let Some(smallest) = smallest(copies) {
        smallest.copy_fields(&["capacity", "accessModes"], status);
    }
}

/// `None` until every copy has a capacity.
fn smallest<'a>(copies: &'a Copies) -> Option<&'a MemberCopy<'a>> {
    let capacities: Vec<f64> = copies.statuses().map(capacity).collect::<Option<_>>()?;
    let sized = copies.all.iter().zip(capacities);
    sized.min_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(copy, _)| copy)
}

fn capacity(status: &Value) -> Option<f64> {
    let storage: Quantity = status["capacity"]["storage"].as_str()?.parse().ok()?;
    Some(storage.approximate())
}
