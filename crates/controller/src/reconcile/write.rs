//! Sending one status write, and handing its result to the index without waiting for the watch.

use std::{collections::HashMap, sync::Arc};

use http::StatusCode;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::Instrument;
use vitals_core::{
    Kind,
    decide::{Object, Refusal, Reply, Target, Write},
};

use super::read;
use crate::{fleet::Shared, leader::Writer, queue::Lane};
use vitals_client::{self as client, Body, Error, RawObject};

/// Bounds the status writes in flight for each kind and lane, so that a kind whose writes hang holds up no other.
pub(super) struct Slots {
    each: usize,
    by_kind: [Mutex<HashMap<Kind, Arc<Semaphore>>>; 2],
}

impl Slots {
    pub(super) fn new(each: usize) -> Self {
        Self { each, by_kind: Default::default() }
    }

    pub(super) async fn acquire(&self, kind: &Kind, lane: Lane) -> Option<OwnedSemaphorePermit> {
        let slots = self.by_kind[lane as usize]
            .lock()
            .entry(kind.clone())
            .or_insert_with(|| Semaphore::new(self.each).into())
            .clone();
        slots.acquire_owned().await.ok()
    }
}

pub(super) async fn send(fleet: &Shared, writer: &Writer, Write { target, patch, dry_run, .. }: Write) -> Reply {
    let (object, wanted) = (
        target.object(),
        if matches!(target, Target::Template(..)) { client::Returning::Whole } else { client::Returning::Metadata },
    );
    let (stage, cluster) = match &target {
        Target::Work(work) => ("work", Some(work.cluster.clone())),
        Target::Binding(_) => ("binding", None),
        _ => ("template", None),
    };
    let resource = read::resource(fleet, &object);
    let (subresource, query) =
        (if resource.has_status { "/status" } else { "" }, if dry_run { "&dryRun=All" } else { "" });
    let path = format!("{}{subresource}?fieldManager=vitals{query}", resource.object_path(&object.name));
    let span = tracing::info_span!("write", object = stage, cluster = cluster.as_deref());

    let result = writer.write(&path, Body::JsonPatch(patch), wanted).instrument(span.clone()).await;
    if !dry_run {
        let failure = |error: &Error| if error.is(StatusCode::CONFLICT) { "conflict" } else { "error" };
        fleet.metrics.write(stage, result.as_ref().map_or_else(failure, |_| "ok"));
    }
    let stored = result.and_then(|body| {
        let seen = RawObject::in_reply(&body)?;
        let value = if matches!(target, Target::Template(..)) {
            serde_json::from_slice(&body)?
        } else {
            serde_json::Value::Null
        };
        if !dry_run {
            fleet.with(|fleet| fleet.index.refresh(&object.kind, &seen, Some(target), None))?;
        }
        Ok(Object::new(seen.version, value.into()))
    });
    stored.map_or_else(
        |error| {
            span.in_scope(|| tracing::debug!("a write failed: {error}"));
            let message = if error.is(StatusCode::FORBIDDEN) {
                format!(
                    "Vitals may not write this status; add {} to its ClusterRole: {error}",
                    resource.rbac_rule(subresource, "patch")
                )
            } else {
                format!("the API server refuses this status: {error}")
            };
            Reply::Refused(Refusal::new(error.code(), message))
        },
        Reply::Object,
    )
}
