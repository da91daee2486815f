//! The kinds that every fleet serves, and their CRDs.

use std::{env, path::Path};

use serde_json::{Value, json};

use crate::{document::documents_in, process::repository};

/// An API version and a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind<'a> {
    /// Such as `apps/v1`.
    pub api_version: &'a str,
    /// Such as `Deployment`.
    pub name: &'a str,
}

/// Has a status subresource, and keeps any field.
pub const WIDGET: Kind = Kind::new("example.com/v1", "Widget");
/// A second kind just like [`WIDGET`].
pub const GADGET: Kind = Kind::new("example.com/v1", "Gadget");
/// Like [`WIDGET`], but cluster-scoped.
pub const BEACON: Kind = Kind::new("example.com/v1", "Beacon");
/// Has no status subresource.
pub const VIRTUAL_SERVICE: Kind = Kind::new("example.com/v1", "VirtualService");
/// Its status has a schema: `ready` (an integer, at least 0), `ratio` (a number) and `phase` (`Pending` by default).
pub const GAUGE: Kind = Kind::new("example.com/v1", "Gauge");
/// Its status has a strict schema: `conditions` (one of each type), `notAfter` (a time) and `revision`.
pub const CERTIFICATE: Kind = Kind::new("certs.example.com/v1", "Certificate");

/// Vitals' own kind. It is served after [`Fleet::install_policies`](crate::Fleet::install_policies).
pub const POLICY: Kind = Kind::new("vitals.dev/v1alpha1", "StatusPolicy");

/// Karmada's Work.
pub const WORK: Kind = Kind::new("work.karmada.io/v1alpha1", "Work");
/// Karmada's binding of a namespaced template.
pub const BINDING: Kind = Kind::new("work.karmada.io/v1alpha2", "ResourceBinding");
/// Karmada's binding of a cluster-scoped template.
pub const CLUSTER_BINDING: Kind = Kind::new("work.karmada.io/v1alpha2", "ClusterResourceBinding");
/// Karmada's Lua scripts for a kind.
pub const CUSTOMIZATION: Kind = Kind::new("config.karmada.io/v1alpha1", "ResourceInterpreterCustomization");
/// Karmada's interpreter webhooks.
pub const WEBHOOK_CONFIGURATION: Kind =
    Kind::new("config.karmada.io/v1alpha1", "ResourceInterpreterWebhookConfiguration");
/// Karmada's member cluster. Karmada serves it from an aggregated API server; here a CRD stands in.
pub const CLUSTER: Kind = Kind::new("cluster.karmada.io/v1alpha1", "Cluster");

impl<'a> Kind<'a> {
    /// Names a kind.
    pub const fn new(api_version: &'a str, name: &'a str) -> Self {
        Self { api_version, name }
    }

    /// The kind of an object.
    pub fn of(object: &'a Value) -> Self {
        Self::new(object["apiVersion"].as_str().expect("an apiVersion"), object["kind"].as_str().expect("a kind"))
    }

    /// An object of this kind with an empty spec, in `default` if the kind has namespaces.
    pub fn named(self, name: &str) -> Value {
        json!({"apiVersion": self.api_version, "kind": self.name, "metadata": {"name": name}, "spec": {}})
    }

    /// A CRD for this kind: namespaced, with a status subresource, and keeping any field.
    pub fn crd(self) -> Crd {
        let group = self.group();
        let plural = format!("{}s", self.name.to_lowercase());
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        Crd(json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{group}")},
            "spec": {
                "group": group,
                "names": {"kind": self.name, "plural": plural},
                "scope": "Namespaced",
                "versions": [{
                    "name": self.version(),
                    "served": true,
                    "storage": true,
                    "schema": {"openAPIV3Schema": schema},
                    "subresources": {"status": {}},
                }],
            },
        }))
    }

    /// Empty for the core group.
    pub(crate) fn group(self) -> &'a str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub(crate) fn version(self) -> &'a str {
        self.api_version.split_once('/').map_or(self.api_version, |(_, version)| version)
    }
}

/// A `CustomResourceDefinition`, for [`Server::install`](crate::Server::install).
#[derive(Clone, Debug)]
#[must_use]
pub struct Crd(pub Value);

impl Crd {
    /// Its objects have no namespace.
    pub fn cluster_scoped(mut self) -> Self {
        self.0["spec"]["scope"] = json!("Cluster");
        self
    }

    /// Its status is a field like any other.
    pub fn without_status_subresource(mut self) -> Self {
        self.0["spec"]["versions"][0]["subresources"] = Value::Null;
        self
    }

    /// It has a further version, and no longer serves the first.
    pub fn served_only_as(mut self, version: &str) -> Self {
        let mut old = self.0["spec"]["versions"][0].take();
        let mut new = old.clone();
        old["served"] = json!(false);
        new["name"] = json!(version);
        new["storage"] = json!(false);
        self.0["spec"]["versions"] = json!([old, new]);
        self
    }

    /// Its status has these `OpenAPI` properties, and the API server prunes any other.
    pub fn with_status_fields(mut self, properties: &Value) -> Self {
        self.0["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] =
            json!({"status": {"type": "object", "properties": properties}});
        self
    }
}

/// The CRDs of [`WIDGET`] and the other kinds that every cluster of a fleet serves.
pub(crate) fn example_crds() -> Vec<Crd> {
    let gauge = json!({
        "ready": {"type": "integer", "minimum": 0},
        "ratio": {"type": "number"},
        "phase": {"type": "string", "default": "Pending"},
    });
    let time = json!({"type": "string", "format": "date-time"});
    let condition = json!({
        "type": "object",
        "required": ["type", "status", "reason", "lastTransitionTime"],
        "properties": {
            "type": {"type": "string"},
            "status": {"type": "string", "enum": ["True", "False", "Unknown"]},
            "reason": {"type": "string", "pattern": "^[A-Za-z]+$"},
            "message": {"type": "string", "maxLength": 1024},
            "observedGeneration": {"type": "integer"},
            "lastTransitionTime": time,
        },
    });
    let certificate = json!({
        "conditions": {
            "type": "array",
            "items": condition,
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["type"],
        },
        "notAfter": time,
        "revision": {"type": "integer"},
    });
    vec![
        CERTIFICATE.crd().with_status_fields(&certificate),
        WIDGET.crd(),
        GADGET.crd(),
        BEACON.crd().cluster_scoped(),
        VIRTUAL_SERVICE.crd().without_status_subresource(),
        GAUGE.crd().with_status_fields(&gauge),
    ]
}

/// Minimal CRDs of our own, each replaced by Karmada's real one if the folder `KARMADA_CRDS` is given.
pub(crate) fn karmada_crds() -> Vec<Crd> {
    let mut crds = vec![
        WORK.crd(),
        BINDING.crd(),
        CLUSTER_BINDING.crd().cluster_scoped(),
        CUSTOMIZATION.crd().cluster_scoped().without_status_subresource(),
        WEBHOOK_CONFIGURATION.crd().cluster_scoped().without_status_subresource(),
    ];
    if let Some(folder) = env::var_os("KARMADA_CRDS").filter(|folder| !folder.is_empty()) {
        crds = crds.iter().map(|minimal| real_crd(folder.as_ref(), minimal)).collect();
    }
    crds.push(CLUSTER.crd().cluster_scoped());
    crds
}

fn real_crd(folder: &Path, Crd(minimal): &Crd) -> Crd {
    let (plural, group) = minimal["metadata"]["name"].as_str().and_then(|name| name.split_once('.')).expect("a name");
    first_crd_in(&folder.join(format!("{group}_{plural}.yaml")))
}

/// The shipped CRD of [`POLICY`].
pub(crate) fn policy_crd() -> Crd {
    first_crd_in(&repository().join("deploy/crds/statuspolicies.yaml"))
}

fn first_crd_in(file: &Path) -> Crd {
    Crd(documents_in(file).swap_remove(0))
}
