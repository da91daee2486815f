//! Reading some objects of one kind in as few requests as can be.

use std::collections::{BTreeSet, HashMap};

use http::StatusCode;
use vitals_core::Name;

use vitals_client::{self as client, Client, RawObject, Resource, Scope};
use vitals_controller::index::Cached;

pub(super) type Objects = HashMap<Name, Cached>;

/// Those of the `wanted` objects that exist and have these `labels`, from one list of the narrowest scope.
pub(super) async fn read(
    client: &Client,
    resource: &Resource,
    wanted: &BTreeSet<Name>,
    labels: &str,
) -> Result<Objects, client::Error> {
    let mut objects = Objects::new();
    let (Some(first), Some(last)) = (wanted.first(), wanted.last()) else { return Ok(objects) };
    let scope = Scope {
        namespace: if first.namespace == last.namespace { first.namespace.to_string() } else { String::new() },
        name: if first == last { first.name.to_string() } else { String::new() },
        labels: labels.into(),
        ..Scope::default()
    };
    let mut keep = |seen: RawObject<'_>| {
        if wanted.contains(&seen.name) {
            objects.insert(seen.name.clone(), Cached::new(&seen));
        }
    };
    match client.list(resource, &scope, &mut keep).await {
        // Someone who may not list may still be allowed to get.
        Err(error) if error.is(StatusCode::FORBIDDEN) && first == last => {
            match client.read(&resource.object_path(first)).await {
                Err(error) if error.is(StatusCode::NOT_FOUND) => {}
                body => keep(RawObject::in_reply(&body?)?),
            }
        }
        listed => listed?,
    }
    Ok(objects)
}
