//! As much of a manifest as it takes to know most copies for current, with no need to read the Work again.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{compare::is_within, is_users, overrides::Overrides, replicas_field, retains_replicas, stamp};
use crate::{Kind, annotations, json::digest_of};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The generation of the template that it was rendered from.
    pub(crate) stamp: Option<i64>,
    pub(crate) replicas: Option<i64>,
    /// See [`users_metadata`]. An edit of those raises no generation.
    pub(crate) users_metadata: u64,
    /// Whether any override has ever been applied to it.
    pub(crate) is_overridden: bool,
    /// Whether one names its replicas.
    pub(crate) overrides_replicas: bool,
}

impl Outline {
    /// Of a manifest with this `metadata` and these `replicas`.
    pub(crate) fn new(metadata: &Value, replicas: Option<i64>) -> Self {
        Self { stamp: stamp(metadata), replicas, users_metadata: users_metadata(metadata), ..Self::default() }
    }

    /// The outline of a manifest whose Work has these annotations of applied overrides.
    pub(crate) fn under(self, kind: &Kind, applied: [Option<&str>; 2]) -> Self {
        let replicas = format!("/spec/{}", replicas_field(kind));
        let overrides = Overrides::parse(applied);
        let overrides_replicas = overrides.paths().any(|path| is_within(&replicas, path));
        Self { is_overridden: !overrides.is_empty(), overrides_replicas, ..self }
    }

    /// Whether that is enough to show that `member` has the manifest.
    pub(crate) fn is_met_by(&self, kind: &Kind, member: &Value) -> bool {
        let replicas = member["spec"][replicas_field(kind)].as_i64();
        let has_replicas = self.replicas.is_none() || self.replicas == replicas || retains_replicas(kind, member);
        let has_metadata = self.users_metadata == users_metadata(&member["metadata"]);
        self.stamp.is_some() && !self.is_overridden && has_metadata && has_replicas
    }
}

/// A digest of the user's labels and annotations. Of a copy's, those count that Karmada lists as set by it.
pub(crate) fn users_metadata(metadata: &Value) -> u64 {
    let mut digest: u64 = 0;
    for map in ["labels", "annotations"] {
        for (key, value) in metadata[map].as_object().into_iter().flatten() {
            if is_users(key) && annotations::is_managed(metadata, map, key) {
                digest = digest.wrapping_add(digest_of(&(map, key, value.as_str())));
            }
        }
    }
    digest
}
