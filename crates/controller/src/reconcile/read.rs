//! Reading one object: from the index, or from its server if the index has not kept it or its watch may lag.

use std::{sync::Arc, time::Duration};

use http::StatusCode;
use vitals_core::{
    Name, Reference,
    decide::{Object, Refusal, Reply},
};

use super::pages::Pages;
use crate::{
    fleet::Shared,
    index::{Cached, Source, parse},
    queue::Lane,
    watch::MANAGED,
};
use vitals_client::{Client, Error, RawObject, Resource, Scope};

/// A server that is silent for longer is given up, so that it holds no place in its kind's line.
const READ_PATIENCE: Duration = Duration::from_secs(3);

/// How much of a member object to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Metadata,
    /// As much as its watch brings.
    AsWatched,
    Everything,
}

pub(super) struct Reader<'a> {
    pub(super) fleet: &'a Shared,
    pub(super) control_plane: &'a Client,
    pub(super) lane: Lane,
    pub(super) wanted: Wanted,
    /// If many objects will be needed, where to read them by pages.
    pub(super) pages: Option<&'a Pages>,
}

fn found(object: Option<Object>) -> Reply {
    object.map_or(Reply::Unreadable, Reply::Object)
}

fn failed(error: &Error) -> Reply {
    let gone = error.is(StatusCode::NOT_FOUND) || matches!(error, Error::NoSuchKind(_));
    if gone { Reply::Gone } else { Reply::Refused(Refusal::new(error.code(), error.to_string())) }
}

/// How the control plane serves a Work, a binding or a template.
pub(super) fn resource(fleet: &Shared, object: &Reference) -> Arc<Resource> {
    let source = Source { kind: object.kind.clone(), cluster: None };
    fleet.with(|fleet| fleet.index.resource(&source)).unwrap_or_else(|| Resource::known(source.kind).into())
}

impl Reader<'_> {
    pub(super) async fn recall(&self, cluster: Option<Arc<str>>, object: &Reference) -> Reply {
        let source = Source { kind: object.kind.clone(), cluster };
        let kept = match self.fleet.with(|fleet| fleet.index.object(&source, &object.name)) {
            None => Box::pin(self.in_a_page(&source, &object.name)).await,
            kept => kept,
        };
        match kept {
            Some(kept) => found(kept.parse(&object.kind)),
            None => Box::pin(self.fetch(source.cluster, object)).await,
        }
    }

    /// The object with nothing left out. A Work is never kept so, nor is an object of which only the metadata is watched.
    pub(super) async fn whole(self, cluster: Option<Arc<str>>, object: &Reference) -> Reply {
        let reader = self;
        let source = Source { kind: object.kind.clone(), cluster };
        if reader.fleet.with(|fleet| fleet.index.has_only_metadata(&source)) {
            return Self { wanted: Wanted::Everything, ..reader }.fetch(source.cluster, object).await;
        }
        reader.recall(source.cluster, object).await
    }

    async fn in_a_page(&self, source: &Source, name: &Name) -> Option<Cached> {
        if self.fleet.with(|fleet| fleet.index.has_large_objects(source)) {
            return None;
        }
        let (pages, (client, resource, scope)) = (self.pages?, self.access(source)?);
        let (resource, sources) = (resource?, self.fleet.with(|fleet| fleet.index.watched()));
        let found = pages.find(source, (&client, &resource, &scope), name, sources).await?;
        self.fleet.with(|fleet| fleet.index.is_latest(source, name, &found)).then_some(found)
    }

    /// The client for `source`, how it last served the kind, and what is watched of it.
    fn access(&self, source: &Source) -> Option<(Client, Option<Arc<Resource>>, Scope)> {
        self.fleet.with(|fleet| {
            let (resource, mut scope) = (fleet.index.resource(source), Scope::default());
            let Some(cluster) = &source.cluster else {
                return Some((self.control_plane.with_patience(READ_PATIENCE), resource, scope));
            };
            scope.labels = MANAGED.into();
            scope.metadata_only = match self.wanted {
                Wanted::Metadata => true,
                Wanted::AsWatched => fleet.index.has_only_metadata(source),
                Wanted::Everything => false,
            };
            Some((fleet.index.members.client(cluster)?.with_patience(READ_PATIENCE), resource, scope))
        })
    }

    /// The object as its server has it now. Of a member object only the version matters, so its metadata will do.
    pub(super) async fn latest_version(self, cluster: Option<Arc<str>>, object: &Reference) -> Reply {
        Self { wanted: Wanted::Metadata, ..self }.fetch(cluster, object).await
    }

    async fn fetch(&self, cluster: Option<Arc<str>>, object: &Reference) -> Reply {
        let Reference { kind, name } = object;
        if cluster.is_none() {
            return self.fetch_from_control_plane(object).await.map_or_else(|error| failed(&error), found);
        }
        // A list of one needs no right that the member's watch does not.
        let source = Source { kind: kind.clone(), cluster };
        let Some((client, resource, scope)) = self.access(&source) else {
            return Reply::Superseded;
        };
        let scope = Scope { namespace: name.namespace.to_string(), name: name.name.to_string(), ..scope };
        let mut reply = Reply::Gone;
        let read = async {
            let resource = match resource {
                Some(resource) => resource,
                None => client.discover(kind).await?.into(),
            };
            client
                .list(&resource, &scope, |seen| {
                    if self.wanted == Wanted::AsWatched {
                        self.fleet.with(|fleet| fleet.index.keep_if_large(&source, &seen));
                    }
                    reply = found(parse(seen.version, seen.json.as_bytes(), kind));
                })
                .await
        };
        read.await.map_or_else(|error| failed(&error), |()| reply)
    }

    /// Reads a Work, a binding or a template, and puts it in the index.
    async fn fetch_from_control_plane(&self, object: &Reference) -> Result<Option<Object>, Error> {
        let body = self.control_plane.read(&resource(self.fleet, object).object_path(&object.name)).await?;
        let seen = RawObject::in_reply(&body)?;
        self.fleet.with(|fleet| fleet.index.refresh(&object.kind, &seen, None, Some(self.lane)))?;
        Ok(parse(seen.version, &body, &object.kind))
    }
}
