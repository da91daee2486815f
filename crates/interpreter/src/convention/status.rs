//! Everything that a status says, its parts included.

use jiff::Timestamp;
use serde_json::Value;
use vitals_core::State;

use super::{
    conditions, counts, fields, generation,
    signal::{self, Says, Signal, Weight},
    words,
};

/// How far below the status parts are looked for.
const DEPTH: u8 = 2;
/// Words in the names of fields that hold the past, or what was asked for, or the user's own data.
const NO_PARTS: &[&str] =
    &["conditions", "history", "previous", "events", "spec", "template", "desired", "outputs", "config", "metadata"];

/// The signals in the status of an object that has this spec and, if it matters, this generation.
pub(super) fn signals<'a>(spec: &Value, status: &'a Value, generation: Option<i64>) -> Vec<Signal<'a>> {
    let mut found = own(spec, status, generation);
    parts(status, generation.filter(|_| !generation::is_reported(status)), DEPTH, &mut found);
    let addresses = status["loadBalancer"]["ingress"].as_array();
    if addresses.is_some_and(|addresses| !addresses.is_empty()) {
        found.push(Signal::new(Weight::Hint, Says::Well, "", ""));
    }
    found.extend(schedule(status));
    found
}

/// What the last run says of something that runs on a schedule.
fn schedule(status: &Value) -> Option<Signal<'static>> {
    let time = |field| status[field].as_str()?.parse::<Timestamp>().ok();
    let is_running = status["active"].as_array().is_some_and(|runs| !runs.is_empty());
    let scheduled = time("lastScheduleTime").or_else(|| time("lastScheduledTime"))?;
    Some(if is_running || time("lastSuccessfulTime")? >= scheduled {
        Signal::new(Weight::Hint, Says::Well, "", "")
    } else {
        Signal::new(Weight::Hint, Says::Failure, "LastRunFailed", "its last run did not succeed")
    })
}

fn own<'a>(spec: &Value, status: &'a Value, generation: Option<i64>) -> Vec<Signal<'a>> {
    let mut found = conditions::signals(status, generation);
    fields::signals(status, &mut found);
    counts::signals(spec, status, &mut found);
    found
}

/// One signal for each part, such as a route's parent. No part vouches for the whole, but its trouble is the whole's.
/// Parts with no conditions may be a log of past runs, if they come in a list.
fn parts<'a>(whole: &'a Value, generation: Option<i64>, depth: u8, found: &mut Vec<Signal<'a>>) {
    let Some(depth) = depth.checked_sub(1) else { return };
    for (field, value) in whole.as_object().into_iter().flatten() {
        let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let mut listed = listed.iter().filter(|part| part.is_object()).peekable();
        if listed.peek().is_none() || words::split(field).any(|word| words::is_any(word, NO_PARTS)) {
            continue;
        }
        let may_be_past = value.is_array() || field.starts_with("last");
        for part in listed {
            if let Some(signal) = signal::decisive(own(&Value::Null, part, generation)) {
                let weight = match signal.state() {
                    State::Unknown => None,
                    State::Healthy if value.is_array() && part["conditions"].is_null() => None,
                    State::Healthy => Some(Weight::Hint),
                    _ if field == "health" || part["health"].is_string() => Some(Weight::Summary),
                    _ if signal.says == Says::Work && !may_be_past && words::is_about_an_edit(field) => {
                        Some(Weight::Summary)
                    }
                    _ if may_be_past && part["conditions"].is_null() => Some(Weight::Hint),
                    _ => Some(signal.weight.max(Weight::Detail)),
                };
                found.extend(weight.map(|weight| Signal { weight, ..signal }));
            }
            parts(part, generation, depth, found);
        }
    }
}
