//! The times of a template's conditions, which move only when a condition's status does.

use jiff::Timestamp;
use serde_json::Value;

use crate::{
    Call,
    convention::{Condition, SINCE},
};

/// Holds the place of a time, in a form that any schema takes, until it is known that the condition stays.
pub(super) const UNDATED: &str = "1970-01-01T00:00:00Z";

/// Gives each condition the times that are stored with it, or else its member's, or else the present.
pub(super) fn date(status: &mut Value, stored: &Value, call: &mut Call) {
    date_listed(status, stored, call);
    date_nested(status, stored, call);
}

/// Dates the conditions in the status' own list.
fn date_listed(status: &mut Value, stored: &Value, call: &mut Call) {
    let mut earlier = Condition::all(stored);
    earlier.sort_by_key(|condition| condition.name);
    for condition in status.get_mut("conditions").and_then(Value::as_array_mut).into_iter().flatten() {
        let Some(name) = condition["type"].as_str() else { continue };
        let found = earlier.binary_search_by_key(&name, |condition| condition.name).ok();
        let before = found.and_then(|place| earlier.get(place)).map_or(&Value::Null, |condition| condition.fields);
        let unchanged = before["status"] == condition["status"];
        let times = condition.as_object_mut().into_iter().flatten();
        for (field, time) in times.filter(|(field, time)| is_time(field) && time.is_string()) {
            if unchanged && before[field].is_string() {
                time.clone_from(&before[field]);
            } else if time == UNDATED || field == SINCE && is_no_later(time, &before[field]) {
                *time = now(call);
            }
        }
    }
}

/// Dates the conditions that are undated anywhere else, as in a route's parents. `stored` is what the template has in
/// the same place.
fn date_nested(value: &mut Value, stored: &Value, call: &mut Call) {
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                date_nested(item, &stored[index], call);
            }
        }
        Value::Object(fields) => {
            let is_condition = fields.contains_key("status");
            let unchanged = ["type", "status"].iter().all(|field| fields.get(*field) == stored.get(field));
            for (field, inner) in fields {
                let before = &stored[field];
                if is_condition && is_time(field) && inner == UNDATED {
                    let keeps_time = unchanged && before.is_string() && before != UNDATED;
                    *inner = if keeps_time { before.clone() } else { now(call) };
                } else {
                    date_nested(inner, before, call);
                }
            }
        }
        _ => {}
    }
}

fn now(call: &mut Call) -> Value {
    call.now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into()
}

fn is_time(field: &str) -> bool {
    field.starts_with("last") && field.ends_with("Time")
}

/// A member's condition may date from before the template's last transition, and time must not run backwards.
fn is_no_later(time: &Value, than: &Value) -> bool {
    let parse = |time: &Value| time.as_str()?.parse::<Timestamp>().ok();
    parse(time).zip(parse(than)).is_some_and(|(time, than)| time <= than)
}
