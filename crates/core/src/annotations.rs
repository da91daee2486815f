//! The labels and annotations that Karmada puts on objects. Other modules take their keys from here. Only the
//! client spells two itself, in the attributes with which serde reads an object's metadata.

use std::collections::HashMap;

use serde_json::Value;

use crate::Name;

/// The annotation on a manifest, and so on a member object, with the generation of the template that it was rendered
/// from. Karmada v1.10 does not write it.
pub const TEMPLATE_GENERATION: &str = "resourcetemplate.karmada.io/generation";

/// The annotations on a Work that list its overrides, in the order in which Karmada applies them. Karmada never removes
/// either annotation, so one may list overrides that are gone.
pub(crate) const APPLIED_OVERRIDES: [&str; 2] =
    ["policy.karmada.io/applied-cluster-overrides", "policy.karmada.io/applied-overrides"];

/// Selects the objects that Karmada has applied in a member, by the label that it puts on each.
pub const MANAGED: &str = "karmada.io/managed=true";

const RETAIN_REPLICAS: &str = "resourcetemplate.karmada.io/retain-replicas";

const BINDING_NAMESPACE: &str = "resourcebinding.karmada.io/namespace";
const BINDING_NAME: &str = "resourcebinding.karmada.io/name";
const BINDING_ID: &str = "resourcebinding.karmada.io/permanent-id";
const CLUSTER_BINDING_NAME: &str = "clusterresourcebinding.karmada.io/name";
const CLUSTER_BINDING_ID: &str = "clusterresourcebinding.karmada.io/permanent-id";

/// The labels by which a policy or another controller claims a binding.
const CLAIMS: [&str; 3] = [
    "propagationpolicy.karmada.io/permanent-id",
    "clusterpropagationpolicy.karmada.io/permanent-id",
    "binding.karmada.io/managed-by",
];

/// The generation of the template that a manifest or a member object with this `metadata` was rendered from. A template
/// whose kind has no generations gives its copies a zero, which counts as none.
pub(crate) fn template_generation(metadata: &Value) -> Option<i64> {
    let generation: i64 = metadata["annotations"][TEMPLATE_GENERATION].as_str()?.parse().ok()?;
    (generation > 0).then_some(generation)
}

/// The same annotation as a reflected status repeats it: a zero is kept, and the value may be a number.
pub fn template_generation_to_reflect(metadata: &Value) -> Option<i64> {
    let annotation = &metadata["annotations"][TEMPLATE_GENERATION];
    annotation.as_i64().or_else(|| annotation.as_str()?.parse().ok())
}

/// Whether an object is labelled so that each member keeps the replicas that it has, such as those from its own
/// autoscaler. Karmada then copies their sum back into the template's spec.
pub fn retains_replicas(metadata: &Value) -> bool {
    metadata["labels"][RETAIN_REPLICAS] == "true"
}

/// Whether a text is, or contains, the key of one of Karmada's labels or annotations.
pub(crate) fn has_karmada_key(text: &str) -> bool {
    text.contains("karmada.io/")
}

/// A test of whether Karmada has set a key of a copy's `map`, which is `labels` or `annotations`. If Karmada lists no
/// keys for that map, as on a template, every key passes.
pub(crate) fn managed_keys(metadata: &Value, map: &str) -> impl Fn(&str) -> bool {
    let list = metadata["annotations"][format!("resourcetemplate.karmada.io/managed-{map}")].as_str();
    move |key| list.is_none_or(|list| list.split(',').any(|listed| listed == key))
}

/// The binding that a Work with these annotations belongs to. A `ClusterResourceBinding` has an empty namespace.
pub(crate) fn binding_of_work(annotations: &HashMap<String, String>) -> Option<Name> {
    if let Some(namespace) = annotations.get(BINDING_NAMESPACE)
        && let Some(name) = annotations.get(BINDING_NAME)
    {
        return Some(Name::new(namespace, name));
    }
    annotations.get(CLUSTER_BINDING_NAME).map(|name| Name::new("", name))
}

/// The key of the label that ties this binding to its Works. The two kinds of binding spell it differently.
pub(crate) fn permanent_id_key(binding: &Name) -> &'static str {
    if binding.namespace.is_empty() { CLUSTER_BINDING_ID } else { BINDING_ID }
}

/// The permanent id of `binding` in its own labels or in those of a Work; empty if there is none.
pub(crate) fn permanent_id(labels: &HashMap<String, String>, binding: Option<&Name>) -> Box<str> {
    let key = binding.map_or(BINDING_ID, permanent_id_key);
    labels.get(key).map(|id| id.as_str().into()).unwrap_or_default()
}

/// Whether a binding with these labels is claimed. Karmada's scheduler passes over one that is not.
pub(crate) fn is_claimed(labels: &HashMap<String, String>) -> bool {
    CLAIMS.iter().any(|key| labels.contains_key(*key))
}
