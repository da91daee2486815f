//! An object as the server sent it, of which only the identity is parsed.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use vitals_core::{Name, Version};

use crate::error::Error;

/// One object from a list, a watch or the reply to a request. It borrows its text from that reply.
pub struct RawObject<'a> {
    /// Its namespace and name.
    pub name: Name,
    /// Its `resourceVersion`.
    pub version: Version,
    /// On a member object, the Work that Karmada applied it from.
    pub work: Option<Name>,
    /// The whole object. In a list of a built-in kind it has no `apiVersion` or `kind`.
    pub json: &'a str,
}

#[derive(Deserialize)]
struct PartialObject {
    metadata: ObjectMeta,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ObjectMeta {
    name: Arc<str>,
    namespace: Arc<str>,
    resource_version: Version,
    annotations: Option<WorkAnnotations>,
}

#[derive(Deserialize)]
struct WorkAnnotations {
    #[serde(rename = "work.karmada.io/namespace")]
    namespace: Option<Arc<str>>,
    #[serde(rename = "work.karmada.io/name")]
    name: Option<Arc<str>>,
}

impl WorkAnnotations {
    fn into_name(self) -> Option<Name> {
        Some(Name { namespace: self.namespace?, name: self.name? })
    }
}

impl<'a> RawObject<'a> {
    /// Parses the metadata of the object in `json`.
    pub fn parse(json: &'a str) -> Result<Self, Error> {
        let PartialObject { metadata } = serde_json::from_str(json)?;
        Ok(Self {
            name: Name { namespace: metadata.namespace, name: metadata.name },
            version: metadata.resource_version,
            work: metadata.annotations.and_then(WorkAnnotations::into_name),
            json,
        })
    }

    /// Parses the object that is the body of a reply. A body that is not UTF-8 fails as an empty one does.
    pub fn in_reply(body: &'a [u8]) -> Result<Self, Error> {
        Self::parse(str::from_utf8(body).unwrap_or_default())
    }

    /// Parses an item of a list or a watch. One that does not parse is logged and skipped, so that it fails no other.
    pub(crate) fn parse_or_skip(item: &'a RawValue) -> Option<Self> {
        match Self::parse(item.get()) {
            Ok(object) => Some(object),
            Err(error) => {
                tracing::warn!("skipping an object: {error}");
                None
            }
        }
    }
}
