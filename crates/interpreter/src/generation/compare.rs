//! Whether one object's status is about its current spec.

use serde_json::Value;
use vitals_core::condition::ConditionView;

use super::reported::{self, OBSERVED, OWN};
use crate::status::read;

/// The reason of a verdict on a status that is about an earlier spec.
pub(crate) const NOT_OBSERVED_REASON: &str = "NotObserved";
/// The message that goes with [`NOT_OBSERVED_REASON`].
pub(crate) const NOT_OBSERVED_MESSAGE: &str = "its controller has not reported on the current spec";

/// For a kind with no rule: whether the object's controller has observed its generation, be it only to say in a
/// condition that it failed. `None` if the status states no generation.
pub(crate) fn is_observed(object: &Value) -> Option<bool> {
    let wanted = reported::of_object(object)?;
    let status = &object["status"];
    any_equals(reported::at_top(status), wanted).or_else(|| any_equals(reported::in_parts(status), wanted))
}

/// For a kind with no rule: whether the `observedGeneration` of a status or a condition is another than the `wanted` one.
pub(crate) fn is_about_another(part: &Value, wanted: Option<i64>) -> bool {
    wanted.is_some_and(|wanted| equals(&part[OBSERVED], wanted) == Some(false))
}

/// For a kind that always states `observedGeneration`: whether that is the object's generation. An absent one is zero.
pub(crate) fn is_exactly_observed(object: &Value) -> Result<bool, String> {
    Ok(read::count(&object["status"], OBSERVED)? == read::count(&object["metadata"], OWN)?)
}

/// For a kind that may leave `observedGeneration` out: whether this status or condition states an earlier generation
/// than the object has.
pub(crate) fn is_behind(part: &Value, object: &Value) -> Result<bool, String> {
    let observed = read::number(part, OBSERVED)?;
    let own = read::number(&object["metadata"], OWN)?;
    Ok(observed.is_some() && observed < own)
}

/// An object's generation, and another that its status is about.
pub(crate) struct Mismatch {
    pub(crate) generation: i64,
    pub(crate) observed: i64,
}

/// As Flux has it: the two generations, if both are stated as numbers and they differ.
pub(crate) fn mismatch(object: &Value) -> Option<Mismatch> {
    let generation = object["metadata"][OWN].as_i64()?;
    let observed = object["status"][OBSERVED].as_i64()?;
    (generation != observed).then_some(Mismatch { generation, observed })
}

/// Whether a condition is about an earlier spec than the rest of its status. This serves where only the status is at
/// hand, and not the object.
pub(crate) fn is_left_over(condition: ConditionView<'_>, status: &Value) -> bool {
    let observed = reported::number(&condition.fields[OBSERVED]);
    observed.is_some() && observed < reported::latest_at_top(status)
}

/// Whether any of these values is the wanted generation; `None` if none is a generation.
fn any_equals<'a>(values: impl IntoIterator<Item = &'a Value>, wanted: i64) -> Option<bool> {
    values.into_iter().filter_map(|value| equals(value, wanted)).reduce(|one, other| one || other)
}

/// Whether a value is the wanted generation; `None` if it is no generation.
fn equals(value: &Value, wanted: i64) -> Option<bool> {
    let generation = reported::number(value)?;
    // Text that is ahead of the object is a hash that happens to have only digits.
    if value.is_string() && generation > wanted {
        return None;
    }
    Some(generation == wanted)
}
