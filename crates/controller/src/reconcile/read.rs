//! Reading one object: from the index, or from its server if the index has not kept it or its watch may lag.

use std::{sync::Arc, time::Duration};

use http::StatusCode;
use vitals_client::{Client, Error, RawObject, Resource, Scope};
use vitals_core::{
    Kind, Name,
    decide::{Object, ReadError},
};

use super::pages::{Listing, Pages};
use crate::{
    fleet::SharedFleet,
    index::{Cached, Collection, parse},
    queue::Lane,
};

/// A server that is silent for longer is given up, so that it holds no slot of its kind's line.
const READ_PATIENCE: Duration = Duration::from_secs(3);

/// How much of a member object to ask its server for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Metadata,
    /// As much as its watch brings.
    AsWatched,
    Everything,
}

/// Reads the object that has this `name` in `collection`.
pub(super) struct ObjectReader<'a> {
    pub(super) fleet: &'a SharedFleet,
    pub(super) control_plane: &'a Client,
    pub(super) collection: Collection,
    pub(super) name: &'a Name,
    /// The lane of the reconcile that follows if a read of the control plane brings news.
    pub(super) lane: Lane,
    /// If many objects will be needed, where to read them by pages.
    pub(super) pages: Option<&'a Pages>,
}

/// How the control plane serves Works, bindings or the templates of a kind.
pub(super) fn control_plane_resource(fleet: &SharedFleet, kind: &Kind) -> Arc<Resource> {
    let collection = Collection::on_control_plane(kind);
    let discovered = fleet.with(|fleet| fleet.index.caches.resource(&collection));
    discovered.unwrap_or_else(|| Arc::new(Resource::known(collection.kind)))
}

fn read_error(error: &Error) -> ReadError {
    let is_gone = error.is(StatusCode::NOT_FOUND) || matches!(error, Error::NoSuchKind(_));
    if is_gone { ReadError::Gone } else { ReadError::Failed }
}

impl ObjectReader<'_> {
    /// The object as its watch shows it, or a later version.
    pub(super) async fn as_watched(&self) -> Result<Object, ReadError> {
        let mut cached = self.fleet.with(|fleet| fleet.object(&self.collection, self.name));
        if cached.is_none() {
            cached = Box::pin(self.find_in_pages()).await;
        }
        match cached {
            Some(cached) => cached.parse(&self.collection.kind).ok_or(ReadError::Unreadable),
            None => Box::pin(self.fetch(Extent::AsWatched)).await,
        }
    }

    /// The object with nothing left out. The index never has a Work so, nor an object of which only the metadata is
    /// watched.
    pub(super) async fn whole(&self) -> Result<Object, ReadError> {
        if self.fleet.with(|fleet| fleet.index.caches.has_only_metadata(&self.collection)) {
            self.fetch(Extent::Everything).await
        } else {
            self.as_watched().await
        }
    }

    /// The object as its server has it now. Of a member object only the version matters, so its metadata will do.
    pub(super) async fn latest(&self) -> Result<Object, ReadError> {
        self.fetch(Extent::Metadata).await
    }

    async fn find_in_pages(&self) -> Option<Cached> {
        let pages = self.pages?;
        if self.fleet.with(|fleet| fleet.index.caches.has_large_objects(&self.collection)) {
            return None;
        }
        let listing = Listing {
            collection: &self.collection,
            client: &self.client()?,
            resource: &*self.resource()?,
            scope: &self.scope(Extent::AsWatched),
            collections: self.fleet.with(|fleet| fleet.index.caches.count()),
        };
        let found = pages.find(&listing, self.name).await?;
        let is_latest = self.fleet.with(|fleet| fleet.index.caches.is_latest(&self.collection, self.name, &found));
        is_latest.then_some(found)
    }

    /// `None` for a member that is no longer watched, or whose credentials are being read.
    fn client(&self) -> Option<Client> {
        let client = match &self.collection.cluster {
            Some(cluster) => &self.fleet.with(|fleet| fleet.index.members.client(cluster))?,
            None => self.control_plane,
        };
        Some(client.with_patience(READ_PATIENCE))
    }

    /// How the server last served the kind.
    fn resource(&self) -> Option<Arc<Resource>> {
        self.fleet.with(|fleet| fleet.index.caches.resource(&self.collection))
    }

    /// The objects that are watched of the collection.
    fn scope(&self, extent: Extent) -> Scope {
        let metadata_only = match extent {
            Extent::Metadata => true,
            Extent::AsWatched => self.fleet.with(|fleet| fleet.index.caches.has_only_metadata(&self.collection)),
            Extent::Everything => false,
        };
        Scope { metadata_only, ..self.collection.scope() }
    }

    async fn fetch(&self, extent: Extent) -> Result<Object, ReadError> {
        if self.collection.is_in_member() {
            self.fetch_from_member(extent).await
        } else {
            let object = self.fetch_from_control_plane().await.map_err(|error| read_error(&error))?;
            object.ok_or(ReadError::Unreadable)
        }
    }

    /// Reads by a list of one, which needs no right that the member's watch does not.
    async fn fetch_from_member(&self, extent: Extent) -> Result<Object, ReadError> {
        let kind = &self.collection.kind;
        let client = self.client().ok_or(ReadError::Superseded)?;
        let resource = match self.resource() {
            Some(resource) => resource,
            None => Arc::new(client.discover(kind).await.map_err(|error| read_error(&error))?),
        };
        let namespace = self.name.namespace.to_string();
        let scope = Scope { namespace, name: self.name.name.to_string(), ..self.scope(extent) };
        let mut found = Err(ReadError::Gone);
        let listed = client.list(&resource, &scope, |object| {
            if extent == Extent::AsWatched {
                self.fleet.with(|fleet| fleet.index.caches.keep_if_large(&self.collection, &object));
            }
            found = parse(object.version, object.json.as_bytes(), kind).ok_or(ReadError::Unreadable);
        });
        listed.await.map_err(|error| read_error(&error))?;
        found
    }

    /// Reads a Work, a binding or a template, and puts it in the index. `None` if it nests too deeply.
    async fn fetch_from_control_plane(&self) -> Result<Option<Object>, Error> {
        let kind = &self.collection.kind;
        let path = control_plane_resource(self.fleet, kind).object_path(self.name);
        let body = self.control_plane.read(&path).await?;
        let object = RawObject::in_reply(&body)?;
        self.fleet.with(|fleet| fleet.store_fetched(kind, &object, self.lane))?;
        Ok(parse(object.version, &body, kind))
    }
}
