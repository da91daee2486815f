//! The fields of a Lease.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vitals_client::Resource;

use crate::kinds;

pub(super) fn leases() -> Resource {
    Resource::known(kinds::lease())
}

/// A Lease as JSON, so that an update keeps the fields that Vitals does not know.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Lease(Value);

impl Lease {
    /// One that is yet to be created.
    pub(super) fn new(name: &str) -> Self {
        let kind = kinds::lease();
        Self(json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": name}}))
    }

    /// `None` if it has never been held, or has been released.
    pub(super) fn holder(&self) -> Option<&str> {
        self.0["spec"]["holderIdentity"].as_str().filter(|holder| !holder.is_empty())
    }

    /// For how long it is held after a renewal.
    pub(super) fn duration(&self) -> Duration {
        Duration::from_secs(self.0["spec"]["leaseDurationSeconds"].as_u64().unwrap_or(0))
    }

    /// `spec.renewTime` is by the holder's clock, which may be wrong, so the API server's record of that write goes
    /// first.
    pub(super) fn renewed_at(&self) -> Option<Timestamp> {
        let time = |text: &Value| text.as_str()?.parse::<Timestamp>().ok();
        let mut writes = self.0["metadata"]["managedFields"].as_array().into_iter().flatten();
        let renewal = writes.find(|write| write["fieldsV1"]["f:spec"].get("f:renewTime").is_some());
        renewal.and_then(|write| time(&write["time"])).or_else(|| time(&self.0["spec"]["renewTime"]))
    }

    /// Takes or renews the Lease for the process with this `identity`.
    pub(super) fn hold(&mut self, identity: &str, duration: Duration, now: Timestamp) {
        let is_new_holder = self.holder() != Some(identity);
        let now = format!("{now:.6}");
        let spec = &mut self.0["spec"];
        if is_new_holder {
            spec["holderIdentity"] = identity.into();
            spec["acquireTime"] = now.as_str().into();
            spec["leaseTransitions"] = spec["leaseTransitions"].as_u64().map_or(0, |count| count + 1).into();
        }
        spec["leaseDurationSeconds"] = json!(duration.as_millis().div_ceil(1000));
        spec["renewTime"] = now.into();
    }

    pub(super) fn release(&mut self) {
        self.0["spec"]["holderIdentity"] = "".into();
    }
}
