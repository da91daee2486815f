//! Replica counts that mean what the template's `spec.replicas` means.

use serde_json::{Map, Value};

use super::members::Members;

/// Sums the counts of divided replicas. Of duplicated ones, the worst copy's stand.
pub(super) fn merge(status: &mut Value, members: &Members, divided: bool) {
    let Some(fields) = status.as_object_mut() else { return };
    if divided {
        fields.retain(|field, value| !(is_count(field) && value.is_i64()));
        let counts = members.all.iter().flat_map(|member| member.status.as_object().into_iter().flatten());
        for (field, count) in counts.filter(|(field, _)| is_count(field)) {
            let Some(count) = count.as_i64() else { continue };
            let sum = fields.get(field).and_then(Value::as_i64).unwrap_or(0).saturating_add(count);
            fields.insert(field.clone(), sum.min(i32::MAX.into()).into());
        }
    }
    hold_to_spec(fields, members, divided);
}

/// Makes the counts of a sound template agree with its spec: readers take an excess for pods that have yet to end.
pub(super) fn hold_to_spec(fields: &mut Map<String, Value>, members: &Members, divided: bool) {
    let Some(wanted) = members.wanted.filter(|_| members.is_sound()) else { return };
    let size = fields.get("replicas").and_then(Value::as_i64);
    let is_whole =
        |size| ["readyReplicas", "availableReplicas"].iter().any(|field| fields.get(*field).is_some_and(|n| n == size));
    // An override may have made a duplicated copy smaller. With all that it was asked for, it has all.
    let whole = size.filter(|size| !divided && *size > 0 && is_whole(*size));
    for (_, value) in fields.iter_mut().filter(|(field, _)| is_count(field)) {
        if value.as_i64().is_some_and(|count| count > wanted || Some(count) == whole) {
            *value = wanted.into();
        }
    }
}

/// Limits, such as `maxReplicas`, are no counts.
fn is_count(field: &str) -> bool {
    field == "replicas" || field.ends_with("Replicas") && !field.starts_with("min") && !field.starts_with("max")
}
