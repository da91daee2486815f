//! Kubernetes' own kinds, which are stored through Go types and so leave out some empty values and fill in others.

use serde_json::{Map, Value};

use crate::{
    Kind,
    json::{self, Path},
};

/// The API server's own groups under `k8s.io`. Custom resources share that domain: the Gateway API's and Spark's do.
const OWN_GROUPS: [&str; 18] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "authentication",
    "authorization",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "internal.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
    "storagemigration",
];

/// Whether it is one of Kubernetes' own kinds.
pub fn is_typed(kind: &Kind) -> bool {
    !kind.group().contains('.') || kind.group().strip_suffix(".k8s.io").is_some_and(|name| OWN_GROUPS.contains(&name))
}

/// Whether it is the zero value of its type.
fn is_empty(value: &Value) -> bool {
    *value == 0
        || *value == false
        || *value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

/// The fields of `sent` that the API server did not keep in `stored`. An empty value of a typed kind is no loss.
pub(crate) fn lost(kind: &Kind, sent: &Value, stored: &Value) -> Vec<Path> {
    let matters = |value: &Value| !(is_typed(kind) && is_empty(value));
    let lost = |path: &Path| path.get(stored).is_none() && path.get(sent).is_some_and(matters);
    json::differences(sent, stored).into_iter().filter(lost).collect()
}

/// Spells the empty values of a typed kind's `status` as the server would, which `stored` shows.
pub fn spell_empty_as(status: &mut Value, stored: &Value) {
    match status {
        Value::Object(fields) => {
            for key in stored.as_object().into_iter().flat_map(serde_json::Map::keys) {
                fields.entry(key).or_insert(Value::Null);
            }
            fields.retain(|key, value| {
                spell_empty_as(value, &stored[key]);
                !value.is_null()
            });
        }
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| spell_empty_as(item, &stored[index]));
        }
        _ => {}
    }
    if [&*status, stored].iter().all(|value| value.is_null() || is_empty(value)) {
        status.clone_from(stored);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_custom_resource_under_kubernetes_domain_is_not_typed() {
        let typed = |api_version| is_typed(&Kind::new(api_version, "Any"));
        assert_eq!(["v1", "apps/v1", "networking.k8s.io/v1", "rbac.authorization.k8s.io/v1"].map(typed), [true; 4]);
        let custom = ["gateway.networking.k8s.io/v1", "sparkoperator.k8s.io/v1beta2", "autoscaling.k8s.io/v1"];
        assert_eq!(custom.map(typed), [false; 3]);
    }

    #[test]
    fn an_empty_value_and_an_absent_one_are_no_difference_in_a_typed_status() {
        let stored = json!({"replicas": 0, "loadBalancer": {}, "ready": 2});
        let mut status = json!({"updated": 0, "loadBalancer": {"ingress": []}, "ready": 2});
        spell_empty_as(&mut status, &stored);
        assert_eq!(status, stored);
    }

    #[test]
    fn a_value_that_becomes_empty_still_differs() {
        let mut status = json!({"ready": 0});
        spell_empty_as(&mut status, &json!({"ready": 2, "gone": 1}));
        assert_eq!(status, json!({"ready": 0}));
    }
}
