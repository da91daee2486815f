//! Reading the fields of stored objects. Null stands for an object or a field that is absent.

use serde_json::Value;

/// Says which generation of the template a manifest was made from.
pub(crate) const TEMPLATE_GENERATION: &str = "resourcetemplate.karmada.io/generation";
pub(crate) const IMAGE: &str = "/spec/template/spec/containers/0/image";
/// The counts in a copy's status.
pub(crate) const COUNTS: [&str; 4] = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"];

pub(crate) fn number(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0)
}

pub(crate) fn counts(status: &Value) -> [i64; 4] {
    COUNTS.map(|field| number(&status[field]))
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn entry<'a>(entries: &'a Value, key: &str, value: &str) -> &'a Value {
    list(entries).iter().find(|entry| entry[key] == value).unwrap_or(&Value::Null)
}

pub(crate) fn generation(object: &Value) -> i64 {
    number(&object["metadata"]["generation"])
}

pub(crate) fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// Whether it exists, and is not being deleted.
pub(crate) fn is_live(object: &Value) -> bool {
    !object.is_null() && !is_terminating(object)
}

pub(crate) fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    entry(&object["status"]["conditions"], "type", name)
}

/// Replaces the condition of this one's type, and keeps the others.
pub(crate) fn set_condition(object: &mut Value, condition: Value) {
    let mut conditions = list(&object["status"]["conditions"]).to_vec();
    match conditions.iter_mut().find(|known| known["type"] == condition["type"]) {
        Some(known) => *known = condition,
        None => conditions.push(condition),
    }
    object["status"]["conditions"] = conditions.into();
}

/// Whether a Work or a binding says that it is Healthy as it is now.
pub(crate) fn says_healthy(object: &Value) -> bool {
    let healthy = condition(object, "Healthy");
    healthy["status"] == "True" && number(&healthy["observedGeneration"]) == generation(object)
}

/// A binding's entry for a cluster that it is scheduled to.
pub(crate) fn target<'a>(binding: &'a Value, cluster: &str) -> &'a Value {
    entry(&binding["spec"]["clusters"], "name", cluster)
}

/// The health and the status that a binding has for a cluster.
pub(crate) fn item<'a>(binding: &'a Value, cluster: &str) -> &'a Value {
    entry(&binding["status"]["aggregatedStatus"], "clusterName", cluster)
}

pub(crate) fn manifest(work: &Value) -> &Value {
    &work["spec"]["workload"]["manifests"][0]
}

/// The health and the status that a Work has for its member object.
pub(crate) fn report(work: &Value) -> &Value {
    &work["status"]["manifestStatuses"][0]
}

pub(crate) fn is_applied(work: &Value) -> bool {
    is_live(work) && condition(work, "Applied")["status"] == "True"
}

/// The generation of the template that a manifest or a member object was made from.
pub(crate) fn template_generation(object: &Value) -> i64 {
    object["metadata"]["annotations"][TEMPLATE_GENERATION].as_str().map_or(0, |text| text.parse().unwrap())
}

/// Whether a member object's controller has seen its spec.
pub(crate) fn is_observed(member: &Value) -> bool {
    number(&member["status"]["observedGeneration"]) == generation(member)
}

/// Whether all the pods that a member object asks for are ready.
pub(crate) fn is_rolled_out(member: &Value) -> bool {
    is_observed(member) && member["status"]["readyReplicas"] == member["spec"]["replicas"]
}
