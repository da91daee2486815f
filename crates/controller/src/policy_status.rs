//! Keeping each policy's own status true.

use std::time::Duration;

use http::StatusCode;
use jiff::Timestamp;
use serde_json::json;
use tokio::time::sleep;
use vitals_client::{Body, Error, RawObject, Resource, Returning};
use vitals_interpreter::Policy;

use crate::{
    fleet::{PolicyStatus, SharedFleet},
    leader::Writer,
};

/// The pause after a write that failed.
const RETRY: Duration = Duration::from_secs(5);

/// Writes each status that is out of date, for as long as this process leads.
pub(crate) async fn keep_current(fleet: &SharedFleet, writer: &Writer) {
    loop {
        let mut has_failed = false;
        for status in fleet.with(|fleet| fleet.policy_statuses_to_write(Timestamp::now())) {
            if write(fleet, writer, &status).await.is_err() {
                has_failed = true;
            }
        }
        tokio::select! {
            () = fleet.signals.policies.notified() => {}
            () = sleep(RETRY), if has_failed => {}
        }
    }
}

/// Stores a status, unless its policy has changed meanwhile, and gives the reply to the fleet.
async fn write(fleet: &SharedFleet, writer: &Writer, wanted: &PolicyStatus) -> Result<(), Error> {
    let policies = Resource::known(Policy::kind());
    let status_path = format!("{}/status?fieldManager=vitals", policies.object_path(&wanted.name));
    let patch = json!([
        {"op": "replace", "path": "/metadata/resourceVersion", "value": wanted.version},
        {"op": "add", "path": "/status", "value": wanted.status},
    ]);
    let reply = match writer.write(&status_path, Body::JsonPatch(patch.to_string()), Returning::Whole).await {
        Ok(reply) => reply,
        Err(error) => {
            if error.is(StatusCode::FORBIDDEN) {
                let rule = policies.rbac_rule("/status", "patch");
                tracing::error!("missing permission: {error}; add {rule} to Vitals' role");
            } else if !error.is(StatusCode::CONFLICT) && !error.is(StatusCode::NOT_FOUND) {
                tracing::warn!("cannot write the status of policy {}: {error}", wanted.name);
            }
            return Err(error);
        }
    };
    let policy = RawObject::in_reply(&reply)?;
    fleet.with(|fleet| fleet.store_written_policy(policy));
    Ok(())
}
