//! What a pod template asks of a node, and the objects that it refers to.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::{
    LABELS, NODE_SELECTOR, RESOURCES, TOLERATIONS,
    Type::{self, List, Struct, Text},
    dependency::is_qualified_name,
    elements, entries, text,
};
use crate::quantity::{Notation, Quantity};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const CONTAINERS: Type = List(&Struct(&[("resources", Struct(&[("requests", RESOURCES), ("limits", RESOURCES)]))]));
const TEMPLATE: Type = Struct(&[(
    "spec",
    Struct(&[
        ("containers", CONTAINERS),
        ("initContainers", CONTAINERS),
        ("overhead", RESOURCES),
        ("nodeSelector", LABELS),
        ("tolerations", TOLERATIONS),
        ("affinity", Struct(&[("nodeAffinity", Struct(&[(REQUIRED, NODE_SELECTOR)]))])),
        ("serviceAccountName", Text),
    ]),
)]);

/// Where a pod's spec names other objects, by kind. A path goes through every element of a list, and `containers`
/// stands for all three sorts.
const REFERENCES: [(&str, &[&str]); 4] = [
    (
        "ConfigMap",
        &[
            "containers.envFrom.configMapRef.name",
            "containers.env.valueFrom.configMapKeyRef.name",
            "volumes.configMap.name",
            "volumes.projected.sources.configMap.name",
        ],
    ),
    (
        "Secret",
        &[
            "imagePullSecrets.name",
            "containers.envFrom.secretRef.name",
            "containers.env.valueFrom.secretKeyRef.name",
            "volumes.secret.secretName",
            "volumes.projected.sources.secret.name",
            "volumes.azureFile.secretName",
            "volumes.cephfs.secretRef.name",
            "volumes.cinder.secretRef.name",
            "volumes.csi.nodePublishSecretRef.name",
            "volumes.flexVolume.secretRef.name",
            "volumes.iscsi.secretRef.name",
            "volumes.rbd.secretRef.name",
            "volumes.scaleIO.secretRef.name",
            "volumes.storageos.secretRef.name",
        ],
    ),
    ("ServiceAccount", &["serviceAccountName"]),
    ("PersistentVolumeClaim", &["volumes.persistentVolumeClaim.claimName"]),
];

/// A template's node claim and resource request; null if it has neither.
pub(crate) fn requirements(template: &Value) -> Result<Value, String> {
    let spec = &TEMPLATE.read(template)?["spec"];
    let claim = present([
        ("hardNodeAffinity", spec["affinity"]["nodeAffinity"][REQUIRED].clone()),
        ("nodeSelector", spec["nodeSelector"].clone()),
        ("tolerations", spec["tolerations"].clone()),
    ]);
    Ok(present([("nodeClaim", claim), ("resourceRequest", request(spec)?)]))
}

/// References to the objects that a template needs; null if there are none.
pub(crate) fn dependencies(template: &Value, namespace: &str) -> Value {
    let mut references = Vec::new();
    for (kind, paths) in REFERENCES {
        let found = paths.iter().flat_map(|path| path.split('.').fold(vec![&template["spec"]], descend));
        let names: BTreeSet<_> = found.map(text).collect();
        let wanted = |name: &&str| !name.is_empty() && (kind, *name) != ("ServiceAccount", "default");
        references.extend(names.into_iter().filter(wanted).map(|name| {
            let mut reference = json!({"apiVersion": "v1", "kind": kind, "name": name});
            if !namespace.is_empty() {
                reference["namespace"] = namespace.into();
            }
            reference
        }));
    }
    if references.is_empty() { Value::Null } else { references.into() }
}

fn descend<'a>(from: Vec<&'a Value>, key: &str) -> Vec<&'a Value> {
    let keys = if key == "containers" { &["containers", "initContainers", "ephemeralContainers"] } else { &[key][..] };
    let children = from.into_iter().flat_map(|value| keys.iter().filter_map(|key| value.get(key)));
    children.flat_map(|child| child.as_array().map_or(std::slice::from_ref(child), Vec::as_slice)).collect()
}

fn present<K: Into<String>>(fields: impl IntoIterator<Item = (K, Value)>) -> Value {
    let fields: Map<_, _> = fields.into_iter().filter(|(_, v)| !v.is_null()).map(|(k, v)| (k.into(), v)).collect();
    if fields.is_empty() { Value::Null } else { fields.into() }
}

/// For each resource, the containers' sum or the largest init container if that is more, plus the overhead.
fn request(spec: &Value) -> Result<Value, String> {
    let mut totals = BTreeMap::<&str, i128>::new();
    let mut count = |name, amount: &Value, combine: fn(i128, i128) -> i128| {
        if is_scheduled(name) {
            let units = text(amount).parse::<Quantity>().and_then(|amount| amount.rounded_up(unit(name)));
            let total = totals.entry(name).or_default();
            *total = combine(*total, units.map_err(|error| format!("{name}: {error}"))?);
        }
        Ok::<_, String>(())
    };
    for (name, amount) in elements(&spec["containers"]).flat_map(requested) {
        count(name, amount, i128::saturating_add)?;
    }
    for (name, amount) in elements(&spec["initContainers"]).flat_map(requested) {
        count(name, amount, i128::max)?;
    }
    for (name, amount) in entries(&spec["overhead"]) {
        count(name, amount, i128::saturating_add)?;
    }
    Ok(present(totals.into_iter().filter(|(_, total)| *total > 0).map(|(name, total)| {
        let in_bytes = matches!(name, "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
        let notation = if in_bytes { Notation::Binary } else { Notation::Decimal };
        (name, Quantity::new(total, unit(name), notation).to_string().into())
    })))
}

/// A limit stands in for a missing request.
fn requested(container: &Value) -> BTreeMap<&str, &Value> {
    let given = ["limits", "requests"].into_iter().flat_map(|part| entries(&container["resources"][part]));
    given.map(|(name, amount)| (name.as_str(), amount)).collect()
}

/// The power of ten that a resource is counted in.
fn unit(name: &str) -> i32 {
    if name == "cpu" { -3 } else { 0 }
}

fn is_scheduled(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage" | "pods")
        || name.starts_with("hugepages-")
        || name.starts_with("attachable-volumes-")
        || name.contains("kubernetes.io/")
        || (name.contains('/') && !name.starts_with("requests.") && is_qualified_name(name))
}
