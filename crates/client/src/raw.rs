//! An object that kube can list and watch while it stays JSON text, which `DynamicObject` would not.

use std::borrow::Cow;

use kube::core::{DynamicResourceScope, ObjectMeta};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use vitals_core::Name;

use super::{RawObject, Resource};

#[derive(Clone, Debug)]
pub(super) struct Raw {
    /// Only the version, which is all that the watcher reads.
    meta: ObjectMeta,
    /// Its own name and its Work's, unless its metadata does not parse.
    names: Option<(Name, Option<Name>)>,
    json: Box<RawValue>,
}

impl Raw {
    pub(super) fn seen(&mut self) -> Option<RawObject<'_>> {
        let (name, work) = self.names.take()?;
        Some(RawObject { name, work, version: self.meta.resource_version.as_deref()?.into(), json: self.json.get() })
    }
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let seen = RawObject::or_skip(&json);
        let resource_version = seen.as_ref().map(|seen| seen.version.as_str().into());
        let names = seen.map(|seen| (seen.name, seen.work));
        Ok(Self { meta: ObjectMeta { resource_version, ..ObjectMeta::default() }, names, json })
    }
}

impl kube::Resource for Raw {
    type DynamicType = Resource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &Resource) -> Cow<'_, str> {
        resource.kind.name().into()
    }

    fn group(resource: &Resource) -> Cow<'_, str> {
        resource.kind.group().into()
    }

    fn version(resource: &Resource) -> Cow<'_, str> {
        resource.kind.version().into()
    }

    fn plural(resource: &Resource) -> Cow<'_, str> {
        resource.plural.as_str().into()
    }

    fn url_path(resource: &Resource, namespace: Option<&str>) -> String {
        resource.collection_path(namespace.unwrap_or_default())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.meta
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.meta
    }
}
