//! Kubernetes' own kinds, which are stored through Go types and so leave out some empty values and fill in others.

use serde_json::Value;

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

/// Whether the kind is one of Kubernetes' own. The group of a custom resource always has a dot.
pub fn is_typed(kind: &Kind) -> bool {
    !kind.group().contains('.') || kind.group().strip_suffix(".k8s.io").is_some_and(|name| OWN_GROUPS.contains(&name))
}

/// The fields of `sent` that the API server did not keep in `stored`. An empty value of a typed kind is no loss.
pub(crate) fn lost(kind: &Kind, sent: &Value, stored: &Value) -> Vec<Path> {
    let may_be_left_out = |value: &Value| is_typed(kind) && json::is_zero_value(value);
    let is_lost = |path: &Path| path.get(stored).is_none() && path.get(sent).is_some_and(|sent| !may_be_left_out(sent));
    json::differences(sent, stored).into_iter().filter(is_lost).collect()
}

/// Spells the empty values of a typed kind's `status` as the API server would. Wherever both `status` and `stored` have
/// nothing or an empty value, `status` takes the form that `stored` has.
pub fn spell_empty_as(status: &mut Value, stored: &Value) {
    match status {
        Value::Object(fields) => {
            // A field that only `stored` has is visited as a null, and stays if that gives it an empty value.
            for (key, _) in stored.as_object().into_iter().flatten() {
                fields.entry(key).or_insert(Value::Null);
            }
            for (key, value) in fields.iter_mut() {
                spell_empty_as(value, &stored[key]);
            }
            fields.retain(|_, value| !value.is_null());
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                spell_empty_as(item, &stored[index]);
            }
        }
        _ => {}
    }
    let is_blank = |value: &Value| value.is_null() || json::is_zero_value(value);
    if is_blank(status) && is_blank(stored) {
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
