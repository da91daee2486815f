//! An object that kube's watcher can carry while it stays JSON text, which a `DynamicObject` would not.

use std::borrow::Cow;

use kube::core::{DynamicResourceScope, ObjectMeta};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use vitals_core::Name;

use crate::{object::RawObject, resource::Resource};

/// A [`RawObject`] that owns its text.
#[derive(Clone, Debug)]
pub(super) struct WatchedObject {
    /// Only the version is set, since the watcher reads nothing else.
    meta: ObjectMeta,
    /// `None` if the object's metadata does not parse.
    name: Option<Name>,
    work: Option<Name>,
    json: Box<RawValue>,
}

impl WatchedObject {
    /// Gives `None` for an object whose metadata does not parse, which is to be skipped.
    pub(super) fn as_raw(&self) -> Option<RawObject<'_>> {
        Some(RawObject {
            name: self.name.clone()?,
            version: self.meta.resource_version.as_deref()?.into(),
            work: self.work.clone(),
            json: self.json.get(),
        })
    }
}

impl<'de> Deserialize<'de> for WatchedObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let Some(RawObject { name, version, work, .. }) = RawObject::parse_or_skip(&json) else {
            return Ok(Self { meta: ObjectMeta::default(), name: None, work: None, json });
        };
        let meta = ObjectMeta { resource_version: Some(version.as_str().into()), ..ObjectMeta::default() };
        Ok(Self { meta, name: Some(name), work, json })
    }
}

impl kube::Resource for WatchedObject {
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
