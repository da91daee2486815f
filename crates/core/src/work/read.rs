//! A Work as the API server sends it. Its manifests can be large, so only a little of each is parsed.

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::{
    Kind, Name, Reference,
    condition::Condition,
    currency::{self, Outline, Overrides},
    markers::Markers,
    object::Metadata,
    revision::images_in,
};

#[derive(Deserialize)]
pub(super) struct WorkJson<'a> {
    pub(super) metadata: Metadata,
    #[serde(borrow, default)]
    pub(super) spec: WorkSpec<'a>,
    #[serde(default)]
    pub(super) status: WorkStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorkSpec<'a> {
    pub(super) suspend_dispatching: Option<bool>,
    #[serde(borrow, default)]
    workload: WorkloadTemplate<'a>,
}

#[derive(Default, Deserialize)]
struct WorkloadTemplate<'a> {
    #[serde(borrow, default)]
    manifests: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct WorkStatus {
    pub(super) conditions: Vec<Condition>,
    pub(super) manifest_statuses: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ManifestJson<'a> {
    api_version: String,
    kind: String,
    metadata: Value,
    #[serde(borrow)]
    spec: Option<&'a RawValue>,
}

/// The fields of a manifest's spec that [`currency::replicas_field`] can name.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ReplicaFields {
    replicas: Value,
    parallelism: Value,
}

/// A manifest that names an object.
pub(super) struct NamedManifest<'a> {
    pub(super) object: Reference,
    metadata: Value,
    spec: Option<&'a RawValue>,
}

impl<'a> WorkSpec<'a> {
    /// The manifests by ordinal, with `None` for one that names no object.
    pub(super) fn manifests(&self) -> Vec<Option<NamedManifest<'a>>> {
        self.workload.manifests.iter().copied().map(NamedManifest::parse).collect()
    }
}

impl<'a> NamedManifest<'a> {
    fn parse(raw: &'a RawValue) -> Option<Self> {
        let ManifestJson { api_version, kind, metadata, spec } = serde_json::from_str(raw.get()).ok()?;
        let name = Name::new(metadata["namespace"].as_str().unwrap_or_default(), metadata["name"].as_str()?);
        Some(Self { object: Reference { kind: Kind::new(&api_version, &kind), name }, metadata, spec })
    }

    /// The manifest's outline, in a Work with this metadata.
    pub(super) fn outline(&self, work: &Metadata) -> Outline {
        let overrides = Overrides::from_annotations(|key| work.annotations.get(key).map(String::as_str));
        Outline::new(&self.object.kind, &self.metadata, self.replicas(), &overrides)
    }

    pub(super) fn markers(&self) -> Markers {
        Markers::of(&self.metadata)
    }

    /// Most specs that are large name no image, and those are not parsed.
    pub(super) fn images(&self) -> Vec<String> {
        let Some(spec) = self.spec.map(RawValue::get).filter(|spec| spec.contains("\"image\"")) else {
            return Vec::new();
        };
        images_in(&serde_json::from_str(spec).unwrap_or_default())
    }

    fn replicas(&self) -> Option<i64> {
        let fields: ReplicaFields = serde_json::from_str(self.spec?.get()).ok()?;
        match currency::replicas_field(&self.object.kind) {
            "parallelism" => fields.parallelism.as_i64(),
            _ => fields.replicas.as_i64(),
        }
    }
}
