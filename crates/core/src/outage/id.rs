//! Identities of objects in a member, and the metadata that links them.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Deserialize;

use crate::{Kind, json::digest_of};

/// Stands for one object, in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(u64);

impl Id {
    /// An object that was written by hand may have no UID, and is known by its name.
    pub(super) fn new(uid: &str, namespace: &str, kind: &str, name: &str) -> Self {
        if uid.is_empty() { Self::named(namespace, kind, name) } else { Self(digest_of(&uid)) }
    }

    pub(super) fn named(namespace: &str, kind: &str, name: &str) -> Self {
        Self(digest_of(&(namespace, kind, name)))
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Metadata {
    pub(super) name: String,
    pub(super) namespace: String,
    pub(super) uid: String,
    pub(super) creation_timestamp: Option<Timestamp>,
    pub(super) deletion_timestamp: Option<Timestamp>,
    pub(super) labels: HashMap<String, String>,
    pub(super) annotations: Annotations,
    pub(super) owner_references: Vec<Link>,
}

#[derive(Default, Deserialize)]
pub(super) struct Annotations {
    #[serde(rename = "deployment.kubernetes.io/revision")]
    pub(super) revision: Option<String>,
}

/// An owner reference, or the object that an Event is about.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Link {
    api_version: String,
    pub(super) kind: String,
    pub(super) namespace: String,
    pub(super) name: String,
    uid: String,
}

impl Metadata {
    pub(super) fn id(&self, kind: &str) -> Id {
        Id::new(&self.uid, &self.namespace, kind, &self.name)
    }
}

impl Link {
    pub(super) fn id(&self, namespace: &str) -> Id {
        Id::new(&self.uid, namespace, &self.kind, &self.name)
    }

    pub(super) fn kind(&self) -> Kind {
        Kind::new(&self.api_version, &self.kind)
    }
}
