//! Reading, merging and announcing conditions.

use std::collections::{HashMap, hash_map::Entry};

use serde_json::{Value, json};

use super::{
    merge::{Members, status_of},
    read, shape,
};
use crate::Call;

/// The conditions of a status that are True.
pub(super) fn that_hold(status: &Value) -> impl Iterator<Item = &Value> {
    read::list(&status["conditions"]).iter().filter(|condition| condition["status"] == "True")
}

/// The condition of this type, if it is True.
pub(super) fn find<'a>(status: &'a Value, kind: &str) -> Option<&'a Value> {
    that_hold(status).find(|condition| condition["type"] == kind)
}

/// Whether the condition of this type is True.
pub(super) fn holds(status: &Value, kind: &str) -> bool {
    find(status, kind).is_some()
}

/// Whether `Ready` is True for one of these reasons.
pub(super) fn is_ready(status: &Value, reasons: &[&str]) -> bool {
    that_hold(status).any(|condition| condition["type"] == "Ready" && read::is_any(&condition["reason"], reasons))
}

/// How a job ended: `success` or `Failed`, whichever holds first.
pub(super) fn ending<'a>(status: &'a Value, success: &str) -> Option<&'a str> {
    that_hold(status).map(|condition| read::text(&condition["type"])).find(|kind| [success, "Failed"].contains(kind))
}

/// A True condition, without times.
pub(super) fn new(kind: &str, reason: &str, message: &str) -> Value {
    json!({"type": kind, "status": "True", "reason": reason, "message": message})
}

/// A True condition, dated from when the template first had it. The clock is read only if that is now.
pub(super) fn dated(kind: &str, reason: &str, message: &str, stored: &Value, call: &mut Call) -> Value {
    let earlier = |field| find(stored, kind).map(|condition| &condition[field]).filter(|t| t.is_string()).cloned();
    let since = earlier("lastTransitionTime").unwrap_or_else(|| shape::time(call.now()));
    let mut condition = new(kind, reason, message);
    condition["lastProbeTime"] = earlier("lastProbeTime").unwrap_or_else(|| since.clone());
    condition["lastTransitionTime"] = since;
    condition
}

/// One condition for each type, status and reason, with a message such as `east=done, west=done`.
pub(super) fn by_cluster(members: Members, field: &str) -> Value {
    let mut merged: Vec<(&Value, Vec<String>)> = Vec::new();
    let mut places = HashMap::new();
    for item in members.reporting() {
        for condition in read::list(&status_of(item)[field]).iter().filter(|condition| condition.is_object()) {
            let key = ["type", "status", "reason"].map(|field| &condition[field]);
            let place = *places.entry(key).or_insert_with(|| {
                merged.push((condition, Vec::new()));
                merged.len() - 1
            });
            merged[place].1.push(format!("{}={}", item.cluster_name, read::text(&condition["message"])));
        }
    }
    let quoting = |(first, quotes): (&Value, Vec<String>)| {
        let mut condition = first.clone();
        condition["message"] = quotes.join(", ").into();
        condition
    };
    merged.into_iter().map(quoting).collect()
}

/// One condition for each value of the field `key`, in order of first appearance. A later one takes the place of an
/// earlier one if `replaces(later, earlier)`.
pub(super) fn one_each<'a>(
    conditions: impl Iterator<Item = &'a Value>,
    key: &str,
    replaces: impl Fn(&Value, &Value) -> bool,
) -> Vec<Value> {
    let mut kept: Vec<&Value> = Vec::new();
    let mut places = HashMap::new();
    for condition in conditions {
        match places.entry(&condition[key]) {
            Entry::Vacant(place) => {
                place.insert(kept.len());
                kept.push(condition);
            }
            Entry::Occupied(place) if replaces(condition, kept[*place.get()]) => kept[*place.get()] = condition,
            Entry::Occupied(_) => {}
        }
    }
    kept.into_iter().cloned().collect()
}
