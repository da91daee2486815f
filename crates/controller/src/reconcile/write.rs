//! Sending one status write, and handing its result to the index without waiting for the watch.

use std::{collections::HashMap, sync::Arc};

use http::StatusCode;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::Instrument;
use vitals_client::{Body, Error, RawObject, Resource, Returning};
use vitals_core::{
    Kind,
    decide::{Object, Refusal, Target, Write, WriteReply},
};

use super::read::control_plane_resource;
use crate::{fleet::SharedFleet, leader::Writer, queue::Lane};

/// Bounds the status writes in flight for each kind and lane, so that a kind whose writes hang holds up no other.
pub(super) struct WriteSlots {
    each: usize,
    live: Mutex<HashMap<Kind, Arc<Semaphore>>>,
    sweep: Mutex<HashMap<Kind, Arc<Semaphore>>>,
}

impl WriteSlots {
    pub(super) fn new(each: usize) -> Self {
        Self { each, live: Mutex::default(), sweep: Mutex::default() }
    }

    pub(super) async fn acquire(&self, kind: &Kind, lane: Lane) -> Option<OwnedSemaphorePermit> {
        let by_kind = match lane {
            Lane::Live => &self.live,
            Lane::Sweep => &self.sweep,
        };
        let slots = by_kind.lock().entry(kind.clone()).or_insert_with(|| Arc::new(Semaphore::new(self.each))).clone();
        slots.acquire_owned().await.ok()
    }
}

pub(super) async fn send(fleet: &SharedFleet, writer: &Writer, write: Write) -> WriteReply {
    let Write { target, patch, dry_run, .. } = write;
    let object = target.object();
    let resource = control_plane_resource(fleet, &object.kind);
    let query = if dry_run { "fieldManager=vitals&dryRun=All" } else { "fieldManager=vitals" };
    let path = format!("{}{}?{query}", resource.object_path(&object.name), resource.status_subresource());
    let stage = stage_name(&target);
    let cluster = if let Target::Work(work) = &target { Some(&*work.cluster) } else { None };
    let span = tracing::info_span!("write", object = stage, cluster);

    // Only of a template does it matter what the server has made of the status.
    let returning = if matches!(target, Target::Template(_)) { Returning::Whole } else { Returning::Metadata };
    let reply = writer.write(&path, Body::JsonPatch(patch), returning).instrument(span.clone()).await;
    if !dry_run {
        let outcome = match &reply {
            Ok(_) => "ok",
            Err(error) if error.is(StatusCode::CONFLICT) => "conflict",
            Err(_) => "error",
        };
        fleet.metrics.write(stage, outcome);
    }
    let stored = reply.and_then(|body| {
        let stored = RawObject::in_reply(&body)?;
        let value = if matches!(target, Target::Template(_)) { serde_json::from_slice(&body)? } else { Value::Null };
        if !dry_run {
            fleet.with(|fleet| fleet.store_written(target, &stored));
        }
        Ok(Object { version: stored.version, value: Arc::new(value) })
    });
    match stored {
        Ok(object) => WriteReply::Accepted(object),
        Err(error) => {
            span.in_scope(|| tracing::debug!("a write failed: {error}"));
            WriteReply::Refused(refusal(&error, &resource))
        }
    }
}

/// What logs and metrics call the stage that writes `target`.
fn stage_name(target: &Target) -> &'static str {
    match target {
        Target::Work(_) => "work",
        Target::Binding(_) => "binding",
        Target::Template(_) => "template",
    }
}

fn refusal(error: &Error, resource: &Resource) -> Refusal {
    let message = if error.is(StatusCode::FORBIDDEN) {
        let rule = resource.rbac_rule(resource.status_subresource(), "patch");
        format!("Vitals may not write this status; add {rule} to its ClusterRole: {error}")
    } else {
        format!("the API server refuses this status: {error}")
    };
    Refusal { code: error.code(), message }
}
