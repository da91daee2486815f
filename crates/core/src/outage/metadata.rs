//! The metadata that links a member's objects to each other.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::Id;
use crate::Kind;

/// The parts of `metadata` that are read of a pod, a Job or one of their owners.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct MemberMetadata {
    pub(super) name: String,
    pub(super) namespace: String,
    uid: String,
    pub(super) creation_timestamp: Option<Timestamp>,
    pub(super) deletion_timestamp: Option<Timestamp>,
    pub(super) labels: HashMap<String, String>,
    pub(super) annotations: MemberAnnotations,
    pub(super) owner_references: Vec<ObjectReference>,
}

#[derive(Default, Deserialize)]
pub(super) struct MemberAnnotations {
    #[serde(rename = "deployment.kubernetes.io/revision")]
    pub(super) revision: Option<String>,
}

impl MemberMetadata {
    pub(super) fn id(&self, kind: &str) -> Id {
        Id::new(&self.uid, &self.namespace, kind, &self.name)
    }
}

/// An owner reference, or the object that an Event is about.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct ObjectReference {
    api_version: String,
    pub(super) kind: String,
    pub(super) namespace: String,
    pub(super) name: String,
    uid: String,
}

impl ObjectReference {
    /// The identity of the object that is referred to. An owner reference states no namespace, so the caller does.
    pub(super) fn id(&self, namespace: &str) -> Id {
        Id::new(&self.uid, namespace, &self.kind, &self.name)
    }

    pub(super) fn kind(&self) -> Kind {
        Kind::new(&self.api_version, &self.kind)
    }
}
