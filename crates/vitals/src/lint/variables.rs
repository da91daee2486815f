//! CEL variables that none of a policy's kinds has. Each variable is a top-level field of the object.

use vitals_core::Kind;
use vitals_interpreter::Policy;

use super::{
    finding::{Check, Findings},
    status::Evidence,
};
use crate::{input::Document, spelling};

const USUAL_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

/// The other top-level fields of Kubernetes' own kinds: an API version, a kind, and its fields.
const OTHER_FIELDS: &[(&str, &str, &[&str])] = &[
    ("v1", "Binding", &["target"]),
    ("v1", "ComponentStatus", &["conditions"]),
    ("v1", "ConfigMap", &["binaryData", "data", "immutable"]),
    ("v1", "Endpoints", &["subsets"]),
    (
        "v1",
        "Event",
        &[
            "action",
            "count",
            "eventTime",
            "firstTimestamp",
            "involvedObject",
            "lastTimestamp",
            "message",
            "reason",
            "related",
            "reportingComponent",
            "reportingInstance",
            "series",
            "source",
            "type",
        ],
    ),
    ("v1", "PodTemplate", &["template"]),
    ("v1", "Secret", &["data", "immutable", "stringData", "type"]),
    ("v1", "ServiceAccount", &["automountServiceAccountToken", "imagePullSecrets", "secrets"]),
    ("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", &["webhooks"]),
    ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", &["webhooks"]),
    ("apps/v1", "ControllerRevision", &["data", "revision"]),
    ("discovery.k8s.io/v1", "EndpointSlice", &["addressType", "endpoints", "ports"]),
    (
        "events.k8s.io/v1",
        "Event",
        &[
            "action",
            "deprecatedCount",
            "deprecatedFirstTimestamp",
            "deprecatedLastTimestamp",
            "deprecatedSource",
            "eventTime",
            "note",
            "reason",
            "regarding",
            "related",
            "reportingController",
            "reportingInstance",
            "series",
            "type",
        ],
    ),
    ("node.k8s.io/v1", "RuntimeClass", &["handler", "overhead", "scheduling"]),
    ("rbac.authorization.k8s.io/v1", "ClusterRole", &["aggregationRule", "rules"]),
    ("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", &["roleRef", "subjects"]),
    ("rbac.authorization.k8s.io/v1", "Role", &["rules"]),
    ("rbac.authorization.k8s.io/v1", "RoleBinding", &["roleRef", "subjects"]),
    ("scheduling.k8s.io/v1", "PriorityClass", &["description", "globalDefault", "preemptionPolicy", "value"]),
    ("storage.k8s.io/v1", "CSIStorageCapacity", &["capacity", "maximumVolumeSize", "nodeTopology", "storageClassName"]),
    (
        "storage.k8s.io/v1",
        "StorageClass",
        &[
            "allowVolumeExpansion",
            "allowedTopologies",
            "mountOptions",
            "parameters",
            "provisioner",
            "reclaimPolicy",
            "volumeBindingMode",
        ],
    ),
    ("storage.k8s.io/v1", "VolumeAttributesClass", &["driverName", "parameters"]),
];

pub(super) fn check(document: &Document, policy: &Policy, evidence: &Evidence, findings: &mut Findings) {
    // After a compile error, the rule in force is not the one in the file.
    let Some(rule) = policy.check().filter(|_| policy.error().is_none()) else { return };
    let known = known_fields(policy, evidence);
    for (expression, variables) in rule.variables() {
        let path: Vec<_> = ["spec", "health"].into_iter().chain(expression.split('.')).collect();
        for variable in variables.into_iter().filter(|variable| !known.contains(variable)) {
            let cure = match spelling::nearest(variable, known.iter().copied()) {
                Some(meant) => format!("did you mean {meant}?"),
                None => "variables are the object's top-level fields, such as status. If the kind has this one, show \
                    it with --crd or --observed-file"
                    .to_owned(),
            };
            let message = format!("there is no variable `{variable}`; {cure}");
            findings.add(document, document.line(&path), Check::UnknownVariable, message);
        }
    }
}

fn known_fields<'a>(policy: &Policy, evidence: &'a Evidence) -> Vec<&'a str> {
    let mut known = USUAL_FIELDS.to_vec();
    for (api_version, kind, fields) in OTHER_FIELDS {
        if policy.covers(&Kind::new(api_version, kind)) {
            known.extend(*fields);
        }
    }
    let mut maps = Vec::new();
    for object in &evidence.objects {
        if object.kind().is_some_and(|kind| policy.covers(&kind)) {
            maps.push(&object.value);
        }
    }
    for crd in &evidence.crds {
        let spec = &crd.value["spec"];
        let group = spec["group"].as_str().unwrap_or_default();
        let name = spec["names"]["kind"].as_str().unwrap_or_default();
        // A policy covers every version alike.
        if policy.covers(&Kind::new(&format!("{group}/v1"), name)) {
            let versions = spec["versions"].as_array().into_iter().flatten();
            maps.extend(versions.map(|version| &version["schema"]["openAPIV3Schema"]["properties"]));
        }
    }
    known.extend(maps.into_iter().filter_map(|map| map.as_object()).flat_map(|map| map.keys()).map(String::as_str));
    known
}
