//! The configuration object that a rule comes from.

use std::sync::Arc;

use serde_json::Value;
use sha2::{Digest, Sha256};
use vitals_core::rollout::TOKEN_ANNOTATION;

/// The annotation that releases a held sweep when it equals the generation of the customization or policy.
pub const CONFIRM_ANNOTATION: &str = "vitals/confirm-generation";

/// A customization, a webhook configuration or a policy, as far as errors and Events need to know it.
#[derive(Debug, PartialEq, Eq)]
pub struct Origin {
    /// Its kind: a policy's is in `vitals.dev/v1alpha1`, and the others in `config.karmada.io/v1alpha1`.
    pub kind: &'static str,
    /// Its name.
    pub name: String,
    /// Its UID; empty when it comes from a file.
    pub uid: String,
    /// Its generation; 0 when it comes from a file.
    pub generation: i64,
    /// Whether [`CONFIRM_ANNOTATION`] names this generation.
    pub confirmed: bool,
    /// The value of [`TOKEN_ANNOTATION`].
    pub token: Option<String>,
}

/// A configuration object that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{kind} {name:?}: {reason}")]
pub struct Malformed {
    kind: &'static str,
    name: String,
    reason: String,
}

impl Origin {
    pub(crate) fn of(kind: &'static str, object: &Value) -> Self {
        let metadata = &object["metadata"];
        let text = |key: &str| metadata[key].as_str().unwrap_or_default().to_owned();
        let generation = metadata["generation"].as_i64().unwrap_or(0);
        let annotation = |key: &str| metadata["annotations"][key].as_str().map(str::trim);
        let confirmed_generation = annotation(CONFIRM_ANNOTATION).and_then(|text| text.parse().ok());
        Self {
            kind,
            name: text("name"),
            uid: text("uid"),
            generation,
            confirmed: confirmed_generation == Some(generation),
            token: annotation(TOKEN_ANNOTATION).map(str::to_owned),
        }
    }

    /// If this generation is confirmed, a name for that confirmation. The record of kinds stores these.
    pub fn confirmation(&self) -> Option<String> {
        let Self { name, uid, generation, .. } = self;
        self.confirmed.then(|| format!("{name}/{uid}/{generation}"))
    }

    pub(crate) fn malformed(&self, reason: impl Into<String>) -> Malformed {
        Malformed { kind: self.kind, name: self.name.clone(), reason: reason.into() }
    }
}

/// A rule's digest. The record of kinds stores these, so the function must never change.
pub(crate) fn fingerprint(bytes: &[u8]) -> Arc<str> {
    hex::encode(Sha256::digest(bytes)).into()
}
