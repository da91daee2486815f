//! The floor under any controller: the writes of a sweep, prepared in advance and sent with nothing else to do.

use std::{
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use vitals_e2e::{BINDING, Server, WIDGET, WORK, net};

use crate::{outcome::health_of, stage::Stage};

/// Vitals' default for `--concurrent-syncs`.
const AT_ONCE: usize = 16;

struct Write {
    url: String,
    /// A JSON Patch.
    patch: String,
}

/// Makes the writes of one more edit, with Vitals' account and in Vitals' form. Gives the time until all showed.
pub(crate) fn sweep(stage: &mut Stage) -> Duration {
    stage.revision += 1;
    let writes = Mutex::new(writes(stage.fleet.control_plane(), stage.revision).into_iter());
    let bearer = format!("Bearer {}", stage.fleet.vitals_account().token());
    let next = || writes.lock().next();
    let start = Instant::now();
    thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                while let Some(Write { url, patch }) = next() {
                    let request = http::Request::patch(url)
                        .header("authorization", &bearer)
                        .header("content-type", "application/json-patch+json")
                        .header("accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1");
                    let reply = net::send(request, patch);
                    assert!(
                        matches!(reply, Ok(net::Response { code: 200, .. })),
                        "a write of the bare client failed: {reply:?}"
                    );
                }
            });
        }
    });
    stage.wait_until_current() - start
}

/// One write for every Work, binding and template.
fn writes(server: &Server, revision: u64) -> Vec<Write> {
    let mut writes = Vec::new();
    for kind in [WORK, BINDING, WIDGET] {
        for mut object in server.list(kind) {
            let status = &mut object["status"];
            for list in ["manifestStatuses", "aggregatedStatus"] {
                for entry in status.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
                    entry["health"] = health_of(revision).into();
                }
            }
            if kind == WIDGET {
                status["revision"] = revision.into();
            }
            let field = if kind == WORK { "/status/manifestStatuses" } else { "/status" };
            let patch = json!([
                {"op": "replace", "path": "/metadata/resourceVersion", "value": object["metadata"]["resourceVersion"]},
                {"op": "add", "path": field, "value": object.pointer(field)},
            ]);
            let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
            let name = object["metadata"]["name"].as_str().unwrap_or_default();
            let url = format!("{}{}/{name}/status", server.url(), server.collection(kind, Some(namespace)));
            writes.push(Write { url: format!("{url}?fieldManager=vitals"), patch: patch.to_string() });
        }
    }
    writes
}
