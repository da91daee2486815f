//! What a pod template asks of a node, and the objects that it refers to.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::{
    decode::{
        Type::{self, List, Struct, Text},
        elements, entries, text,
    },
    label::is_qualified_name,
    types::{LABELS, NODE_SELECTOR, RESOURCES, TOLERATIONS},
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

/// Where a pod's spec names objects of one kind.
struct References {
    kind: &'static str,
    /// A path goes through every element of a list, and `containers` stands for all of [`CONTAINER_LISTS`].
    paths: &'static [&'static str],
}

const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

const REFERENCES: [References; 4] = [
    References {
        kind: "ConfigMap",
        paths: &[
            "containers.envFrom.configMapRef.name",
            "containers.env.valueFrom.configMapKeyRef.name",
            "volumes.configMap.name",
            "volumes.projected.sources.configMap.name",
        ],
    },
    References {
        kind: "Secret",
        paths: &[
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
    },
    References { kind: "ServiceAccount", paths: &["serviceAccountName"] },
    References { kind: "PersistentVolumeClaim", paths: &["volumes.persistentVolumeClaim.claimName"] },
];

/// A template's node claim and resource request, or null if it has neither.
pub(crate) fn requirements(template: &Value) -> Result<Value, String> {
    let spec = &TEMPLATE.read(template)?["spec"];
    let claim = without_nulls([
        ("hardNodeAffinity", spec["affinity"]["nodeAffinity"][REQUIRED].clone()),
        ("nodeSelector", spec["nodeSelector"].clone()),
        ("tolerations", spec["tolerations"].clone()),
    ]);
    Ok(without_nulls([("nodeClaim", claim), ("resourceRequest", request(spec)?)]))
}

/// References to the objects that a template needs, or null if there are none.
pub(crate) fn dependencies(template: &Value, namespace: &str) -> Value {
    let mut references = Vec::new();
    for References { kind, paths } in REFERENCES {
        let found = paths.iter().flat_map(|path| values_at(&template["spec"], path));
        let names: BTreeSet<&str> = found.map(text).collect();
        for name in names {
            // Every namespace has this account already.
            let is_default_account = kind == "ServiceAccount" && name == "default";
            if name.is_empty() || is_default_account {
                continue;
            }
            let mut reference = json!({"apiVersion": "v1", "kind": kind, "name": name});
            if !namespace.is_empty() {
                reference["namespace"] = namespace.into();
            }
            references.push(reference);
        }
    }
    if references.is_empty() { Value::Null } else { references.into() }
}

/// The values at one of the paths of [`References`].
fn values_at<'a>(spec: &'a Value, path: &str) -> Vec<&'a Value> {
    let mut values = vec![spec];
    for step in path.split('.') {
        let keys: &[&str] = if step == "containers" { &CONTAINER_LISTS } else { &[step] };
        let children = values.into_iter().flat_map(|value| keys.iter().filter_map(|key| value.get(key)));
        values = children.flat_map(elements_or_itself).collect();
    }
    values
}

fn elements_or_itself(value: &Value) -> &[Value] {
    match value {
        Value::Array(elements) => elements,
        _ => std::slice::from_ref(value),
    }
}

/// A map of the fields that are not null, or null if there are none.
fn without_nulls<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let present = fields.into_iter().filter(|(_, value)| !value.is_null());
    let fields: Map<_, _> = present.map(|(key, value)| (key.to_owned(), value)).collect();
    if fields.is_empty() { Value::Null } else { fields.into() }
}

/// For each resource, the containers' sum or the largest init container if that is more, plus the overhead.
fn request(spec: &Value) -> Result<Value, String> {
    let mut totals = Totals::default();
    for (name, amount) in elements(&spec["containers"]).flat_map(requested) {
        totals.combine(name, amount, i128::saturating_add)?;
    }
    for (name, amount) in elements(&spec["initContainers"]).flat_map(requested) {
        totals.combine(name, amount, i128::max)?;
    }
    for (name, amount) in entries(&spec["overhead"]) {
        totals.combine(name, amount, i128::saturating_add)?;
    }
    Ok(totals.into_json())
}

/// How much a pod needs of each resource that the scheduler counts, in that resource's [`unit`].
#[derive(Default)]
struct Totals<'a>(BTreeMap<&'a str, i128>);

impl<'a> Totals<'a> {
    fn combine(&mut self, name: &'a str, amount: &Value, with: fn(i128, i128) -> i128) -> Result<(), String> {
        if !is_scheduled(name) {
            return Ok(());
        }
        let units = text(amount).parse::<Quantity>().and_then(|amount| amount.rounded_up(unit(name)));
        let units = units.map_err(|error| format!("{name}: {error}"))?;
        let total = self.0.entry(name).or_default();
        *total = with(*total, units);
        Ok(())
    }

    fn into_json(self) -> Value {
        let positive = self.0.into_iter().filter(|(_, total)| *total > 0);
        without_nulls(positive.map(|(name, total)| {
            let quantity = Quantity::new(total, unit(name), notation(name));
            (name, quantity.to_string().into())
        }))
    }
}

fn notation(name: &str) -> Notation {
    let is_in_bytes = matches!(name, "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
    if is_in_bytes { Notation::Binary } else { Notation::Decimal }
}

/// What a container requests of each resource. A limit stands in for a missing request.
fn requested(container: &Value) -> BTreeMap<&str, &Value> {
    let given = ["limits", "requests"].into_iter().flat_map(|part| entries(&container["resources"][part]));
    given.map(|(name, amount)| (name.as_str(), amount)).collect()
}

/// The power of ten that a resource is counted in.
fn unit(name: &str) -> i32 {
    if name == "cpu" { -3 } else { 0 }
}

/// Whether the scheduler counts a resource.
fn is_scheduled(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage" | "pods")
        || name.starts_with("hugepages-")
        || name.starts_with("attachable-volumes-")
        || name.contains("kubernetes.io/")
        || (name.contains('/') && !name.starts_with("requests.") && is_qualified_name(name))
}
