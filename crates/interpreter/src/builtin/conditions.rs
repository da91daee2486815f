//! Reading, merging and announcing conditions.

use std::collections::{HashMap, hash_map::Entry};

use serde_json::{Value, json};
use vitals_core::text::shortened;

use super::{
    merge::{Members, is_silent, status_of},
    read, shape,
};
use crate::Call;

/// The most that the schema of a standard condition allows.
const LONGEST_MESSAGE: usize = 32_768;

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

/// The condition of this type, whatever its status; null if there is none.
pub(super) fn get<'a>(status: &'a Value, kind: &str) -> &'a Value {
    read::list(&status["conditions"]).iter().find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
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

/// How bad a condition is. Most are good news when True; those named for a trouble or a transition are not.
fn gravity(condition: &Value) -> u8 {
    const TROUBLES: &str = "Fail Stalled Reconciling Remediated Drifted Outdated Unavailable Suspend InProgress";
    let trouble = TROUBLES.split(' ').any(|word| read::text(&condition["type"]).contains(word));
    match (read::text(&condition["status"]), trouble) {
        ("True", false) | ("False", true) => 0,
        ("True", true) | ("False", false) => 2,
        _ => 1,
    }
}

/// The worst condition of each type, with a message such as `east=done, west=done` from the clusters that share its
/// status. Readers take the first condition of a type, so a second would go unseen.
pub(super) fn worst(members: Members) -> Vec<Value> {
    let all = members.listed("conditions").filter(|condition| condition.is_object());
    let mut merged = one_each(all, "type", |later, earlier| gravity(later) > gravity(earlier));
    for condition in &mut merged {
        let quotes = members.reporting().filter_map(|item| {
            let own = read::list(&status_of(item)["conditions"]).iter();
            let mut alike = own.filter(|own| ["type", "status"].iter().all(|field| own[field] == condition[field]));
            Some((item.cluster_name.as_str(), read::text(&alike.next()?["message"])))
        });
        condition["message"] = quoting(&quotes.collect::<Vec<_>>()).into();
    }
    // kstatus stops at the first of `Stalled` and `Reconciling`.
    merged.sort_by_key(|condition| condition["type"] != "Stalled");
    merged
}

/// Each cluster's words. They share the room evenly, so that a long message hides no other cluster.
fn quoting(quotes: &[(&str, &str)]) -> String {
    let share = (LONGEST_MESSAGE / quotes.len().max(1)).saturating_sub(", ".len());
    let quote = |(cluster, words): &(&str, &str)| shortened(&format!("{cluster}={words}"), share).into_owned();
    shortened(&quotes.iter().map(quote).collect::<Vec<_>>().join(", "), LONGEST_MESSAGE).into_owned()
}

/// Turns the merged condition of this type Unknown while a member has yet to report it, unless it is already worse.
pub(super) fn wait_for_all(merged: &mut Vec<Value>, kind: &str, members: Members, stored: &Value, call: &mut Call) {
    let place = merged.iter().position(|condition| condition["type"] == kind);
    let awaited = members.0.iter().filter(|item| {
        // Some releases never report the condition, which shows in that no member does.
        if place.is_some() { get(status_of(item), kind).is_null() } else { is_silent(item) }
    });
    let quotes: Vec<_> = awaited.map(|item| (item.cluster_name.as_str(), "not reported yet")).collect();
    if quotes.is_empty() || place.is_some_and(|place| merged[place]["status"] != "True") {
        return;
    }
    let earlier = Some(get(stored, kind)).filter(|earlier| earlier["status"] == "Unknown");
    let since = earlier.and_then(|earlier| read::time(&earlier["lastTransitionTime"])).unwrap_or_else(|| call.now());
    let mut unknown = new(kind, "Progressing", &quoting(&quotes));
    unknown["status"] = "Unknown".into();
    unknown["lastTransitionTime"] = shape::time(since);
    match place {
        Some(place) => merged[place] = unknown,
        None => merged.push(unknown),
    }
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
