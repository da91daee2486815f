//! Reading one object: from the index, or from its server where the watch may lag.

use std::{sync::Arc, time::Duration};

use http::StatusCode;
use vitals_core::{
    Reference,
    decide::{Refusal, Reply},
};

use crate::{
    client::{Client, Error, Resource, Scope, Seen},
    fleet::Shared,
    index::{Cached, Source},
    queue::Lane,
    watch::MANAGED,
};

/// A member that takes longer is taken to be silent, so that it holds no place in its kind's line.
const MEMBER_PATIENCE: Duration = Duration::from_secs(3);

fn reply(found: Result<Option<Cached>, Error>, object: &Reference) -> Reply {
    match found {
        Ok(Some(found)) => {
            found.parse(&object.kind).map_or(Reply::Refused(Refusal::new(None, String::new())), Reply::Object)
        }
        Ok(None) => Reply::Gone,
        Err(error) if error.is(StatusCode::NOT_FOUND) || matches!(error, Error::NoSuchKind(_)) => Reply::Gone,
        Err(error) => Reply::Refused(Refusal::new(error.code(), error.to_string())),
    }
}

pub(super) fn recall(fleet: &Shared, cluster: Option<Arc<str>>, object: &Reference) -> Reply {
    let source = Source { kind: object.kind.clone(), cluster };
    reply(Ok(fleet.with(|fleet| fleet.index.object(&source, &object.name))), object)
}

/// The object as the member's watch would show it, if that were current.
pub(super) async fn from_member(fleet: &Shared, cluster: Arc<str>, object: &Reference) -> Reply {
    let source = Source { kind: object.kind.clone(), cluster: Some(cluster.clone()) };
    let (client, resource) = fleet.with(|fleet| (fleet.index.members.client(&cluster), fleet.index.resource(&source)));
    let Some(client) = client else { return Reply::Superseded };
    let (namespace, name) = (object.name.namespace.to_string(), object.name.name.to_string());
    let (scope, mut found) = (Scope { namespace, name, labels: MANAGED.into(), ..Scope::default() }, None);
    let read = async {
        let resource = match resource {
            Some(resource) => resource,
            None => client.discover(&object.kind).await?.into(),
        };
        client.list(&resource, &scope, |seen| found = Some(Cached::new(&seen))).await
    };
    let read = tokio::time::timeout(MEMBER_PATIENCE, read).await.unwrap_or(Err(Error::timed_out(MEMBER_PATIENCE)));
    reply(read.map(|()| found), object)
}

/// How the control plane serves a Work, a binding or a template.
pub(super) fn resource(fleet: &Shared, object: &Reference) -> Arc<Resource> {
    let source = Source { kind: object.kind.clone(), cluster: None };
    fleet.with(|fleet| fleet.index.resource(&source)).unwrap_or_else(|| Resource::known(source.kind).into())
}

/// Reads a Work, a binding or a template, and puts it in the index.
pub(super) async fn from_control_plane(fleet: &Shared, client: &Client, object: &Reference, lane: Lane) -> Reply {
    let read = async {
        let body = client.read(&resource(fleet, object).object(&object.name)).await?;
        let seen = Seen::in_reply(&body)?;
        fleet.with(|fleet| fleet.index.refresh(&object.kind, &seen, None, Some(lane)))?;
        Ok(Some(Cached::new(&seen)))
    };
    reply(read.await, object)
}
