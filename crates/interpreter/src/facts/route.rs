//! The parents of a Gateway API route. Each gateway's controller answers for itself, and a former parent may stay listed.

use serde_json::Value;
use vitals_core::condition::Conditions;

use super::sign::Explanation;
use crate::{
    generation::{self, NOT_OBSERVED_REASON},
    status::read,
};

/// Finds a parent that the spec names, and that has not answered for the route's current generation.
pub(super) fn unanswered_parent(route: &Value) -> Option<Explanation> {
    let silent = read::list(&route["spec"]["parentRefs"]).iter().find(|parent| !has_answered(parent, route))?;
    let name = read::text(&silent["name"]);
    Some(Explanation::new(NOT_OBSERVED_REASON, format!("its parent {name} has not reported on the current spec")))
}

fn has_answered(parent: &Value, route: &Value) -> bool {
    let generation = generation::of_object(route);
    let answers = read::list(&route["status"]["parents"]).iter();
    let answers = answers.filter(|answer| is_same_parent(parent, &answer["parentRef"], route));
    let mut conditions = answers.flat_map(|answer| Conditions::of(answer).newest_of_each_type());
    conditions.any(|condition| !generation::is_about_another(condition.fields, generation))
}

/// Whether two references are to one parent. Controllers fill in what the spec leaves out.
fn is_same_parent(in_spec: &Value, in_status: &Value, route: &Value) -> bool {
    let own_namespace = &route["metadata"]["namespace"];
    let wanted_namespace = in_spec.get("namespace").unwrap_or(own_namespace);
    let found_namespace = in_status.get("namespace").unwrap_or(own_namespace);
    let agrees =
        |field: &str| in_spec[field].is_null() || in_status[field].is_null() || in_spec[field] == in_status[field];
    in_spec["name"] == in_status["name"]
        && (wanted_namespace.is_null() || wanted_namespace == found_namespace)
        && ["kind", "sectionName", "port"].into_iter().all(agrees)
}
