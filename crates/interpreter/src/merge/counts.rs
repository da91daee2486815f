//! Replica counts that mean what the template's `spec.replicas` means.

use serde_json::{Map, Value};

use super::{copies::Copies, input::Merging};
use crate::status::read;

/// Makes the counts in the worst copy's status those of the template.
///
/// Divided replicas are summed. Of duplicated ones, the worst copy's counts stand, unless that copy is merely smaller
/// than the template asks: then the copy whose size fits best gives them.
pub(super) fn merge(status: &mut Value, copies: &Copies, merging: &Merging) {
    let Some(fields) = status.as_object_mut() else { return };
    if merging.divided {
        replace_with_sums(fields, copies.statuses());
    } else if let Some(worst) = copies.worst()
        && worst.status["replicas"].is_i64()
        && copies.size_gap(worst.status).is_too_small
    {
        let best_fit = copies.statuses().min_by_key(|status| copies.size_gap(status));
        replace_with_sums(fields, best_fit);
    }
}

fn replace_with_sums<'a>(fields: &mut Map<String, Value>, statuses: impl IntoIterator<Item = &'a Value>) {
    fields.retain(|field, value| !(is_count(field) && value.is_i64()));
    for (field, value) in statuses.into_iter().flat_map(read::entries) {
        if is_count(field)
            && let Some(count) = value.as_i64()
        {
            let so_far = fields.get(field).and_then(Value::as_i64).unwrap_or(0);
            fields.insert(field.clone(), so_far.saturating_add(count).min(i32::MAX.into()).into());
        }
    }
}

fn is_count(field: &str) -> bool {
    let is_limit = field.starts_with("min") || field.starts_with("max");
    field == "replicas" || (field.ends_with("Replicas") && !is_limit)
}
