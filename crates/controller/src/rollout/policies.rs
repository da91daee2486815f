//! Keeping each policy's own status true.

use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use serde_json::{Value, json};
use vitals_core::{Name, Version};
use vitals_interpreter::Policy;

use crate::leader::Writer;
use vitals_client::{Body, Error, Resource, Returning};

/// The pause after a write that failed.
pub(crate) const RETRY: Duration = Duration::from_secs(5);

/// Stores a status, unless the policy has moved on from `version`. Returns the policy as it is then.
pub(crate) async fn write_status(
    writer: &Writer,
    (name, version, status): (Name, Version, Value),
) -> Result<Bytes, Error> {
    let resource = Resource::known(Policy::kind());
    let patch = json!([
        {"op": "replace", "path": "/metadata/resourceVersion", "value": version},
        {"op": "add", "path": "/status", "value": status},
    ]);
    let url = format!("{}/status?fieldManager=vitals", resource.object_path(&name));
    writer.write(&url, Body::JsonPatch(patch.to_string()), Returning::Whole).await.inspect_err(|error| {
        if error.is(StatusCode::FORBIDDEN) {
            tracing::error!(
                "missing permission: {error}; add {} to Vitals' role",
                resource.rbac_rule("/status", "patch")
            );
        } else if !error.is(StatusCode::CONFLICT) && !error.is(StatusCode::NOT_FOUND) {
            tracing::warn!("cannot write the status of policy {name}: {error}");
        }
    })
}
