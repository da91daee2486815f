//! The fields in which an object and its status state generations. The interpreter's `generation` module says how
//! rules compare them.

use serde_json::Value;

/// In `metadata`: the object's own generation.
pub const OWN: &str = "generation";
/// In a status or a condition: the generation that it is about.
pub const OBSERVED: &str = "observedGeneration";
/// In a reflected status: the generation of the template that the member object was rendered from.
pub const RENDERED_FROM: &str = "resourceTemplateGeneration";

/// An object's generation, if its kind has one.
pub fn of(object: &Value) -> Option<i64> {
    object["metadata"][OWN].as_i64()
}

/// Whether a workload's controller has acted on its spec, so that its counts are about that. An absent generation is zero.
pub(crate) fn has_caught_up(workload: &Value) -> bool {
    let observed = workload["status"][OBSERVED].as_i64().unwrap_or(0).max(0);
    observed >= of(workload).unwrap_or(0)
}
