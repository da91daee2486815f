//! The CRDs and member objects that the user gave, against which rules are tried.

use std::path::PathBuf;

use vitals_core::Kind;
use vitals_interpreter::Policy;

use crate::input::{self, Document};

/// Each list is empty only if its flag was not given.
pub(super) struct Evidence {
    pub(super) crds: Vec<Document>,
    pub(super) objects: Vec<Document>,
}

impl Evidence {
    pub(super) fn read(crd_paths: &[PathBuf], object_paths: &[PathBuf]) -> anyhow::Result<Self> {
        Ok(Self { crds: objects_in(crd_paths)?, objects: objects_in(object_paths)? })
    }

    pub(super) fn crd_of(&self, kind: &Kind) -> Option<&Document> {
        self.crds.iter().find(|crd| {
            let spec = &crd.value["spec"];
            crd.is("CustomResourceDefinition") && spec["group"] == kind.group() && spec["names"]["kind"] == kind.name()
        })
    }

    pub(super) fn objects_of(&self, kind: &Kind) -> impl Iterator<Item = &Document> {
        self.objects.iter().filter(move |object| object.kind().as_ref() == Some(kind))
    }

    /// The CRDs of the kinds that a policy covers.
    pub(super) fn crds_under(&self, policy: &Policy) -> impl Iterator<Item = &Document> {
        self.crds.iter().filter(|crd| {
            let spec = &crd.value["spec"];
            let group = spec["group"].as_str().unwrap_or_default();
            let kind = spec["names"]["kind"].as_str().unwrap_or_default();
            // A policy covers every version alike, so any one will do.
            policy.covers(&Kind::new(&format!("{group}/v1"), kind))
        })
    }

    /// The objects of the kinds that a policy covers.
    pub(super) fn objects_under(&self, policy: &Policy) -> impl Iterator<Item = &Document> {
        self.objects.iter().filter(|object| object.kind().is_some_and(|kind| policy.covers(&kind)))
    }
}

fn objects_in(paths: &[PathBuf]) -> anyhow::Result<Vec<Document>> {
    let mut objects = Vec::new();
    for path in paths {
        objects.extend(input::objects(path)?);
    }
    Ok(objects)
}
