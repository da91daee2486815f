//! The parents of a Gateway API route. Each gateway's controller answers for itself, and a former parent may stay listed.

use serde_json::Value;

use super::sign::Finding;
use crate::convention::{Condition, generation};

/// Finds a parent that the spec names, and that has not answered for this generation.
pub(super) fn unanswered_parent(route: &Value) -> Option<Finding> {
    let generation = generation::number(&route["metadata"]["generation"]);
    let has_answered =
        |answer: &Value| Condition::all(answer).into_iter().any(|condition| !condition.is_behind(generation));
    let answers = || route["status"]["parents"].as_array().into_iter().flatten();
    let is_silent =
        |parent: &&Value| !answers().any(|answer| is_same(parent, &answer["parentRef"], route) && has_answered(answer));
    let silent = route["spec"]["parentRefs"].as_array()?.iter().find(is_silent)?;
    let name = silent["name"].as_str().unwrap_or_default();
    Some(Finding::new(generation::NOT_OBSERVED, format!("its parent {name} has not reported on the current spec")))
}

/// Whether a reference in the status is to the parent that the spec `names`. Controllers fill in what the spec leaves out.
fn is_same(names: &Value, answered: &Value, route: &Value) -> bool {
    let namespace = |parent: &Value| parent.get("namespace").unwrap_or(&route["metadata"]["namespace"]).clone();
    let agrees = |field: &str| names[field].is_null() || answered[field].is_null() || names[field] == answered[field];
    let is_in_namespace = namespace(names) == namespace(answered) || namespace(names).is_null();
    names["name"] == answered["name"] && is_in_namespace && ["kind", "sectionName", "port"].into_iter().all(agrees)
}
