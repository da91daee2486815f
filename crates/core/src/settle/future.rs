//! The inputs on which a rule is run again: later times, and objects as a write would leave them.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::{annotations::TEMPLATE_GENERATION, json::escape_key};

const DAY: i64 = 86_400;

/// A time at which every field of the clock, from seconds to years, differs from `now`.
pub fn later(now: Timestamp) -> Timestamp {
    seconds_after(now, 400 * DAY + 3_661)
}

/// The times at which to run a rule that has read the clock, for [`Moving::add_clock_fields`]: twice in the next
/// minutes, and twice when every deadline is long past.
///
/// [`Moving::add_clock_fields`]: super::Moving::add_clock_fields
pub fn later_times(now: Timestamp) -> [Timestamp; 4] {
    let in_a_century = seconds_after(now, 100 * 365 * DAY);
    [seconds_after(now, 61), seconds_after(now, 122), in_a_century, later(in_a_century)]
}

fn seconds_after(time: Timestamp, seconds: i64) -> Timestamp {
    time.checked_add(SignedDuration::from_secs(seconds)).unwrap_or(time)
}

/// The template as it would be after `status` is written through its status subresource.
pub fn after_status_write(template: &Value, status: &Value) -> Value {
    let mut after = template.clone();
    if let Some(fields) = after.as_object_mut() {
        fields.insert("status".into(), status.clone());
    }
    advance(&mut after, "/metadata/resourceVersion");
    after
}

/// The template as it would be after `status` is written through its main resource, which raises its generation.
pub fn after_main_resource_write(template: &Value, status: &Value) -> Value {
    let mut after = after_status_write(template, status);
    advance(&mut after, "/metadata/generation");
    after
}

/// The member object as it would be after Karmada applies the template's next generation with an unchanged spec.
pub(crate) fn after_reapply(member: &Value) -> Value {
    let mut after = member.clone();
    advance(&mut after, "/metadata/resourceVersion");
    advance(&mut after, &format!("/metadata/annotations/{}", escape_key(TEMPLATE_GENERATION)));
    after
}

/// Adds one to the counter at `pointer`, if there is one.
fn advance(object: &mut Value, pointer: &str) {
    if let Some(counter) = object.pointer_mut(pointer) {
        let value = counter.as_i64().or_else(|| counter.as_str()?.parse().ok()).unwrap_or(0);
        set_counter(counter, value.saturating_add(1));
    }
}

/// Sets a counter, which stays a text if it was one.
pub(super) fn set_counter(counter: &mut Value, to: i64) {
    *counter = if counter.is_string() { to.to_string().into() } else { to.into() };
}
