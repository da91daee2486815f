//! Volumes and claims. Their built-in aggregation gives only the phase.

use serde_json::Value;

use super::{any_kind, members::Members};
use crate::{Call, Quantity};

/// Adds why the volume is in its phase.
pub(super) fn complete_volume(status: &mut Value, members: &Members, call: &Call) {
    let source = members.in_phase(&status["phase"]);
    any_kind::restrain_phase(status, members, call);
    if let (Some(source), Some(fields)) = (source, status.as_object_mut()) {
        fields.extend(source.fields(&["reason", "message"]));
    }
}

/// Adds the capacity and the access modes of the smallest copy, once every copy has a capacity.
pub(super) fn complete_claim(status: &mut Value, members: &Members, call: &Call) {
    any_kind::restrain_phase(status, members, call);
    let sized = members.all.iter().map(|member| Some((capacity(member.status)?, member)));
    let Some(sized) = sized.collect::<Option<Vec<_>>>() else { return };
    let smallest = sized.into_iter().min_by(|(a, _), (b, _)| a.total_cmp(b));
    if let (Some((_, smallest)), Some(fields)) = (smallest, status.as_object_mut()) {
        fields.extend(smallest.fields(&["capacity", "accessModes"]));
    }
}

fn capacity(status: &Value) -> Option<f64> {
    let storage: Quantity = status["capacity"]["storage"].as_str()?.parse().ok()?;
    Some(storage.approximate())
}
