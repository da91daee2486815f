//! Replica counts that mean what the template's `spec.replicas` means.

use serde_json::{Map, Value};

use super::members::Members;

/// Sums the counts of divided replicas. Of duplicated ones, the worst copy's stand, unless it is merely smaller.
pub(super) fn merge(status: &mut Value, members: &Members, divided: bool) {
    let Some(fields) = status.as_object_mut() else { return };
    if divided {
        replace(fields, members.all.iter().map(|member| member.status));
    } else if let Some(worst) = members.worst()
        && worst.status["replicas"].is_i64()
        && members.misfit(worst.status).too_small
    {
        let fittest = members.all.iter().map(|member| member.status).min_by_key(|status| members.misfit(status));
        replace(fields, fittest);
    }
}

/// Replaces the counts with the sums of those in the `statuses`.
fn replace<'a>(fields: &mut Map<String, Value>, statuses: impl IntoIterator<Item = &'a Value>) {
    fields.retain(|field, value| !(is_count(field) && value.is_i64()));
    let reported = statuses.into_iter().flat_map(|status| status.as_object().into_iter().flatten());
    for (field, count) in reported.filter(|(field, _)| is_count(field)) {
        let Some(count) = count.as_i64() else { continue };
        let sum = fields.get(field).and_then(Value::as_i64).unwrap_or(0).saturating_add(count);
        fields.insert(field.clone(), sum.min(i32::MAX.into()).into());
    }
}

/// Limits, such as `maxReplicas`, are no counts.
fn is_count(field: &str) -> bool {
    field == "replicas" || field.ends_with("Replicas") && !field.starts_with("min") && !field.starts_with("max")
}
