//! What Vitals writes for the kinds that a `StatusPolicy` takes on.

mod evidence;
mod failover;
mod lifecycle;
mod readers;
mod verdicts;

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::scene::*;

const DEGRADED: &str = "Degraded";
const EXPIRY: &str = "certificate expired";

pub(crate) fn fleet_with_policies() -> Fleet {
    let fleet = Fleet::lease();
    fleet.install_policies();
    fleet
}

fn certificate_status(ready: &str, reason: &str, message: &str) -> Value {
    let condition = json!({
        "type": "Ready", "status": ready, "reason": reason, "message": message,
        "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z",
    });
    json!({"conditions": [condition], "notAfter": "2026-04-01T00:00:00Z", "revision": 1})
}

pub(crate) fn issued() -> Value {
    certificate_status("True", "Issued", "certificate is valid")
}

pub(crate) fn expired() -> Value {
    certificate_status("False", "Expired", EXPIRY)
}

/// A Certificate that is sound in both members.
pub(crate) fn certificate(fleet: &Fleet, name: &str) -> Workload {
    fleet.propagate(&CERTIFICATE.named(name), [issued(), issued()])
}

/// Waits until the `Healthy` condition of a Work or a binding has this state, and gives its message.
#[track_caller]
pub(crate) fn wait_for_state(object: &Object, state: &str) -> String {
    let status = match state {
        HEALTHY => "True",
        UNKNOWN => "Unknown",
        _ => "False",
    };
    let mut condition = Value::Null;
    eventually_eq(
        || {
            condition = object.condition(HEALTHY);
            json!([condition["reason"], condition["status"]])
        },
        json!([state, status]),
    );
    condition["message"].as_str().unwrap_or_default().to_owned()
}
