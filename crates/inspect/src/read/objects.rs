//! Reading chosen objects of any kind, in as few requests as can be.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use http::StatusCode;
use serde_json::Value;
use vitals_client::{self as client, Client, RawObject, Resource, Scope};
use vitals_controller::index::Cached;
use vitals_core::{Kind, Name, Reference, evaluation::Served};

/// The names of the objects to read from one server, by kind.
#[derive(Default)]
pub(crate) struct Wanted(pub(super) BTreeMap<Kind, BTreeSet<Name>>);

impl Wanted {
    pub(crate) fn insert(&mut self, object: &Reference) {
        self.0.entry(object.kind.clone()).or_default().insert(object.name.clone());
    }
}

/// Some objects of one kind on one server.
pub(crate) struct KindObjects {
    pub(crate) served: Arc<Served>,
    by_name: HashMap<Name, Cached>,
}

impl KindObjects {
    /// No objects yet, of a kind that is served as `resource`.
    pub(crate) fn new(resource: &Resource) -> Self {
        Self::served_as(Served { resource: resource.to_string(), has_status: resource.has_status, discoveries: 0 })
    }

    /// What a server has of a kind that it serves at no version.
    pub(super) fn of_unknown_kind() -> Self {
        Self::served_as(Served { resource: String::new(), has_status: false, discoveries: 0 })
    }

    fn served_as(served: Served) -> Self {
        Self { served: Arc::new(served), by_name: HashMap::new() }
    }

    pub(crate) fn insert(&mut self, raw: &RawObject<'_>) {
        self.by_name.insert(raw.name.clone(), Cached::new(raw));
    }

    pub(crate) fn get(&self, name: &Name) -> Option<&Cached> {
        self.by_name.get(name)
    }
}

/// Those of the `wanted` objects that exist and match `labels`, from one list of the narrowest scope.
pub(super) async fn read(
    client: &Client,
    resource: &Resource,
    wanted: &BTreeSet<Name>,
    labels: &str,
) -> Result<KindObjects, client::Error> {
    let mut objects = KindObjects::new(resource);
    let Some(first) = wanted.first() else { return Ok(objects) };
    let mut scope = Scope { labels: labels.into(), ..Scope::default() };
    if wanted.iter().all(|name| name.namespace == first.namespace) {
        scope.namespace = first.namespace.to_string();
    }
    if wanted.len() == 1 {
        scope.name = first.name.to_string();
    }

    let mut keep = |raw: RawObject<'_>| {
        if wanted.contains(&raw.name) {
            objects.insert(&raw);
        }
    };
    match client.list(resource, &scope, &mut keep).await {
        // Someone who may not list may still be allowed to get.
        Err(error) if error.is(StatusCode::FORBIDDEN) && wanted.len() == 1 => {
            match client.read(&resource.object_path(first)).await {
                Ok(body) => keep(RawObject::in_reply(&body)?),
                Err(error) if error.is(StatusCode::NOT_FOUND) => {}
                Err(error) => return Err(error),
            }
        }
        listed => listed?,
    }
    Ok(objects)
}

/// Hands `take` the name and the `metadata` of each object in `namespace`. An empty namespace stands for all.
pub(crate) async fn each_metadata(
    client: &Client,
    resource: &Resource,
    namespace: &str,
    mut take: impl FnMut(Name, &Value),
) -> Result<(), client::Error> {
    let scope = Scope { namespace: namespace.into(), metadata_only: true, ..Scope::default() };
    let parse_and_take = |raw: RawObject<'_>| {
        let object: Value = serde_json::from_str(raw.json).unwrap_or_default();
        take(raw.name, &object["metadata"]);
    };
    client.list(resource, &scope, parse_and_take).await
}

/// The names of the objects in `namespace` that match `labels`. An empty namespace stands for all.
pub(crate) async fn names(
    client: &Client,
    resource: &Resource,
    namespace: &str,
    labels: &str,
) -> Result<Vec<Name>, client::Error> {
    let scope = Scope { namespace: namespace.into(), labels: labels.into(), metadata_only: true, ..Scope::default() };
    let mut names = Vec::new();
    client.list(resource, &scope, |raw| names.push(raw.name)).await?;
    Ok(names)
}
