//! The top-level fields of Kubernetes' own kinds.

/// The fields that a kind is taken to have when nothing else is known of it.
pub(super) const USUAL_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

/// The fields that one kind has besides the usual ones.
pub(super) struct KindFields {
    pub(super) api_version: &'static str,
    pub(super) kind: &'static str,
    pub(super) fields: &'static [&'static str],
}

pub(super) const OTHER_FIELDS: &[KindFields] = &[
    KindFields { api_version: "v1", kind: "Binding", fields: &["target"] },
    KindFields { api_version: "v1", kind: "ComponentStatus", fields: &["conditions"] },
    KindFields { api_version: "v1", kind: "ConfigMap", fields: &["binaryData", "data", "immutable"] },
    KindFields { api_version: "v1", kind: "Endpoints", fields: &["subsets"] },
    KindFields {
        api_version: "v1",
        kind: "Event",
        fields: &[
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
    },
    KindFields { api_version: "v1", kind: "PodTemplate", fields: &["template"] },
    KindFields { api_version: "v1", kind: "Secret", fields: &["data", "immutable", "stringData", "type"] },
    KindFields {
        api_version: "v1",
        kind: "ServiceAccount",
        fields: &["automountServiceAccountToken", "imagePullSecrets", "secrets"],
    },
    KindFields {
        api_version: "admissionregistration.k8s.io/v1",
        kind: "MutatingWebhookConfiguration",
        fields: &["webhooks"],
    },
    KindFields {
        api_version: "admissionregistration.k8s.io/v1",
        kind: "ValidatingWebhookConfiguration",
        fields: &["webhooks"],
    },
    KindFields { api_version: "apps/v1", kind: "ControllerRevision", fields: &["data", "revision"] },
    KindFields {
        api_version: "discovery.k8s.io/v1",
        kind: "EndpointSlice",
        fields: &["addressType", "endpoints", "ports"],
    },
    KindFields {
        api_version: "events.k8s.io/v1",
        kind: "Event",
        fields: &[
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
    },
    KindFields { api_version: "node.k8s.io/v1", kind: "RuntimeClass", fields: &["handler", "overhead", "scheduling"] },
    KindFields {
        api_version: "rbac.authorization.k8s.io/v1",
        kind: "ClusterRole",
        fields: &["aggregationRule", "rules"],
    },
    KindFields {
        api_version: "rbac.authorization.k8s.io/v1",
        kind: "ClusterRoleBinding",
        fields: &["roleRef", "subjects"],
    },
    KindFields { api_version: "rbac.authorization.k8s.io/v1", kind: "Role", fields: &["rules"] },
    KindFields { api_version: "rbac.authorization.k8s.io/v1", kind: "RoleBinding", fields: &["roleRef", "subjects"] },
    KindFields {
        api_version: "scheduling.k8s.io/v1",
        kind: "PriorityClass",
        fields: &["description", "globalDefault", "preemptionPolicy", "value"],
    },
    KindFields {
        api_version: "storage.k8s.io/v1",
        kind: "CSIStorageCapacity",
        fields: &["capacity", "maximumVolumeSize", "nodeTopology", "storageClassName"],
    },
    KindFields {
        api_version: "storage.k8s.io/v1",
        kind: "StorageClass",
        fields: &[
            "allowVolumeExpansion",
            "allowedTopologies",
            "mountOptions",
            "parameters",
            "provisioner",
            "reclaimPolicy",
            "volumeBindingMode",
        ],
    },
    KindFields {
        api_version: "storage.k8s.io/v1",
        kind: "VolumeAttributesClass",
        fields: &["driverName", "parameters"],
    },
];
