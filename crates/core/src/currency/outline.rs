//! As much of a manifest as it takes to know that most copies are current, with no need to read the Work again.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    compare::is_within,
    overrides::Overrides,
    replicas::{replicas_field, replicas_pointer, retains_replicas},
    users_metadata::users_metadata_digest,
};
use crate::{Kind, annotations};

/// What is kept in memory of one manifest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The generation of the template that the manifest was rendered from, if it says.
    pub(crate) template_generation: Option<i64>,
    pub(crate) replicas: Option<i64>,
    pub(crate) users_metadata_digest: u64,
    /// The names of the override policies that the Work lists. Some may be gone by now.
    pub(crate) overrides: Vec<String>,
    /// Whether an override names the manifest's replicas.
    pub(crate) overrides_replicas: bool,
}

impl Outline {
    /// The outline of a manifest with this `metadata` and these `replicas`, in a Work that lists these `overrides`.
    pub(crate) fn new(kind: &Kind, metadata: &Value, replicas: Option<i64>, overrides: &Overrides) -> Self {
        Self {
            template_generation: annotations::template_generation(metadata),
            replicas,
            users_metadata_digest: users_metadata_digest(metadata),
            overrides: overrides.policies.clone(),
            overrides_replicas: overrides.paths().any(|path| is_within(&replicas_pointer(kind), path)),
        }
    }

    /// Whether the outline is enough to show that `member` has the manifest. The caller has checked that the two name
    /// the same generation of the template.
    pub(crate) fn is_met_by(&self, kind: &Kind, member: &Value) -> bool {
        let generation_tells_the_rest = self.template_generation.is_some() && self.overrides.is_empty();
        let replicas = member["spec"][replicas_field(kind)].as_i64();
        let has_replicas = self.replicas.is_none() || self.replicas == replicas || retains_replicas(kind, member);
        let has_metadata = self.users_metadata_digest == users_metadata_digest(&member["metadata"]);
        generation_tells_the_rest && has_replicas && has_metadata
    }
}
