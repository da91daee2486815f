//! The times of conditions, which move only when a condition's status does. Otherwise no status would ever settle.
//!
//! Where the clock is a function, it is called only to date a new transition. A caller can so tell whether a result
//! depends on the time.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    edit::list_mut,
    typed::{Condition, find},
    view::{ConditionView, Conditions, LAST_TRANSITION_TIME},
};

/// Holds the place of a time until [`date_merged`] fills it in. Any schema takes this form.
pub const UNDATED: &str = "1970-01-01T00:00:00Z";

const LAST_PROBE_TIME: &str = "lastProbeTime";

/// A time as Kubernetes writes it: UTC, in whole seconds.
pub fn time_to_json(time: Timestamp) -> Value {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into()
}

/// Dates each of the `wanted` conditions that has no time: as the `stored` one if that has the same status, or else now.
pub fn date(wanted: &mut [Condition], stored: &[Condition], now: Timestamp) {
    for condition in wanted {
        let unchanged = find(stored, &condition.r#type).filter(|stored| stored.status == condition.status);
        let stored_time = unchanged.and_then(|stored| stored.last_transition_time);
        let time = condition.last_transition_time.or(stored_time).unwrap_or(now);
        condition.last_transition_time = Timestamp::from_second(time.as_second()).ok();
    }
}

/// Sets these fields of the condition of this type, which is added if it is absent. Its other fields are kept, and it
/// is dated `now` if its status changes.
pub(crate) fn update(conditions: &mut Vec<Value>, r#type: &str, fields: &[(&str, &str)], now: Timestamp) {
    if !conditions.iter().any(|condition| condition["type"] == r#type) {
        conditions.push(json!({"type": r#type}));
    }
    for condition in conditions.iter_mut().filter(|condition| condition["type"] == r#type) {
        for (field, value) in fields {
            if *field == "status" && condition[field] != *value {
                condition[LAST_TRANSITION_TIME] = time_to_json(now);
            }
            condition[field] = (*value).into();
        }
    }
}

/// Dates a True condition, and its `lastProbeTime`, from when it became True in the `stored` status.
pub fn date_true(mut condition: Value, stored: &Value, now: impl FnOnce() -> Timestamp) -> Value {
    let earlier = Conditions::of(stored).find_true(ConditionView::new(&condition).r#type);
    let stored_time = |field: &str| earlier?.fields[field].as_str().map(Value::from);
    let since = stored_time(LAST_TRANSITION_TIME).unwrap_or_else(|| time_to_json(now()));
    condition[LAST_PROBE_TIME] = stored_time(LAST_PROBE_TIME).unwrap_or_else(|| since.clone());
    condition[LAST_TRANSITION_TIME] = since;
    condition
}

/// Dates an Unknown condition from when it became Unknown in the `stored` status.
pub fn date_unknown(mut condition: Value, stored: &Value, now: impl FnOnce() -> Timestamp) -> Value {
    let earlier = Conditions::of(stored).find(ConditionView::new(&condition).r#type);
    let since = earlier.filter(|earlier| earlier.status() == "Unknown").and_then(ConditionView::transition_time);
    condition[LAST_TRANSITION_TIME] = time_to_json(since.unwrap_or_else(now));
    condition
}

/// Dates the conditions of a status that was merged from members' statuses. Each gets the times that it has in the
/// `stored` status, or else keeps its member's, or else gets the present.
pub fn date_merged(status: &mut Value, stored: &Value, now: &mut impl FnMut() -> Timestamp) {
    date_top_level(status, stored, now);
    date_nested(status, stored, now);
}

fn date_top_level(status: &mut Value, stored: &Value, now: &mut impl FnMut() -> Timestamp) {
    let stored = Conditions::of(stored).newest_of_each_type();
    let stored: BTreeMap<_, _> = stored.into_iter().map(|condition| (condition.r#type, condition.fields)).collect();
    for condition in list_mut(status).into_iter().flatten() {
        let Some(r#type) = condition["type"].as_str() else { continue };
        let earlier = stored.get(r#type).copied().unwrap_or(&Value::Null);
        let is_unchanged = earlier["status"] == condition["status"];
        for (field, time) in condition.as_object_mut().into_iter().flatten() {
            if !is_time_field(field) || !time.is_string() {
                continue;
            }
            if is_unchanged && earlier[field].is_string() {
                time.clone_from(&earlier[field]);
            } else if time == UNDATED || (field == LAST_TRANSITION_TIME && is_no_later(time, &earlier[field])) {
                // A member's transition may date from before the template's last one, and time must not run backwards.
                *time = time_to_json(now());
            }
        }
    }
}

/// Dates the conditions that are undated anywhere else, as in a route's parents. `stored` is what the stored status has
/// in the same place.
fn date_nested(value: &mut Value, stored: &Value, now: &mut impl FnMut() -> Timestamp) {
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                date_nested(item, &stored[index], now);
            }
        }
        Value::Object(fields) => {
            let is_condition = fields.contains_key("status");
            let is_unchanged = ["type", "status"].iter().all(|field| fields.get(*field) == stored.get(field));
            for (field, inner) in fields {
                let earlier = &stored[field];
                if is_condition && is_time_field(field) && inner == UNDATED {
                    let keeps_time = is_unchanged && earlier.is_string() && earlier != UNDATED;
                    *inner = if keeps_time { earlier.clone() } else { time_to_json(now()) };
                } else {
                    date_nested(inner, earlier, now);
                }
            }
        }
        _ => {}
    }
}

fn is_time_field(field: &str) -> bool {
    field.starts_with("last") && field.ends_with("Time")
}

fn is_no_later(time: &Value, than: &Value) -> bool {
    let parse = |time: &Value| time.as_str()?.parse::<Timestamp>().ok();
    match (parse(time), parse(than)) {
        (Some(time), Some(than)) => time <= than,
        _ => false,
    }
}
