//! A binding with its Works, compressed together. Each status stands in both, so that it then takes room once.

use std::{cell::RefCell, sync::Arc};

use vitals_core::{Binding, Work};
use zstd::bulk::{Compressor, Decompressor};

/// Text that most statuses have. What is packed is too small to teach it to the compressor.
const COMMON: &[u8] = br#"karmada-es-[{"health":"Healthy","identifier":{"group":"","kind":"","name":"","namespace":"","ordinal":0,"resource":"","version":"v1"},"status":{"conditions":[{"lastTransitionTime":"20T00:00:00Z","message":"All works have been successfully applied","reason":"FullyAppliedSuccess","status":"True","type":"FullyApplied"},{"message":"Binding has been scheduled successfully.","reason":"Success","status":"True","type":"Scheduled"},{"message":"generation 1","observedGeneration":1,"reason":"Healthy","status":"False","type":"Ready"}],"lastScheduledTime":"","schedulerObservedGeneration":1{"aggregatedStatus":[{"clusterName":"","status":{"availableReplicas":1,"readyReplicas":1,"replicas":1,"resourceTemplateGeneration":1,"updatedReplicas":1},"applied":true,"health":"Unhealthy"}"#;

thread_local! {
    // Making either takes longer than using it. They fail only when memory runs out.
    static COMPRESSOR: RefCell<Option<Compressor<'static>>> = RefCell::new(Compressor::with_dictionary(1, COMMON).ok());
    static DECOMPRESSOR: RefCell<Option<Decompressor<'static>>> = RefCell::new(Decompressor::with_dictionary(COMMON).ok());
}

type Unpacked = (Option<Arc<Binding>>, Vec<Arc<Work>>);

/// A binding, its Works or both, in little memory. The form is for this process only.
#[derive(Clone)]
pub(crate) struct Packed(Box<[u8]>);

impl Packed {
    /// Packs them, unless memory has run out.
    pub(crate) fn new(binding: Option<&Binding>, works: &[Arc<Work>]) -> Option<Self> {
        let bytes = postcard::to_stdvec(&(binding, works)).ok()?;
        Some(Self(
            COMPRESSOR.with_borrow_mut(|compressor| compressor.as_mut()?.compress(&bytes).ok())?.as_slice().into(),
        ))
    }

    /// Them again.
    pub(crate) fn unpack(&self) -> Result<Unpacked, Damaged> {
        let length =
            zstd::zstd_safe::get_frame_content_size(&self.0).ok().flatten().and_then(|length| length.try_into().ok());
        let bytes =
            DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.as_mut()?.decompress(&self.0, length?).ok());
        postcard::from_bytes(&bytes.ok_or(Damaged)?).map_err(|_| Damaged)
    }
}

/// What was packed cannot be had back.
#[derive(Debug, thiserror::Error)]
#[error("a binding that is kept in memory does not decode")]
pub(crate) struct Damaged;

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nothing_is_lost_and_a_status_takes_room_once() {
        let healthy = json!({"type": "Healthy", "status": "False", "reason": "Degraded", "lastTransitionTime": "2026-01-01T00:00:00Z"});
        let status = json!({"digits": (0..300_u32).map(|n| n.pow(3) % 1009).collect::<Vec<_>>()});
        let resource = json!({"apiVersion": "v1", "kind": "Pod", "name": "p"});
        let binding = json!({
            "metadata": {"name": "b", "generation": 3},
            "spec": {"resource": resource, "gracefulEvictionTasks": [{"fromCluster": "a"}]},
            "status": {"conditions": [healthy], "aggregatedStatus": [{"status": status}]},
        });
        let work = json!({
            "metadata": {"namespace": "karmada-es-a", "name": "w"},
            "spec": {"workload": {"manifests": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}}, 7]}},
            "status": {"conditions": [{"type": "Applied", "message": "no"}, healthy], "manifestStatuses": [{"status": status}]},
        });
        let both: (Option<Arc<Binding>>, Vec<Arc<Work>>) = (
            Some(Binding::parse(&binding.to_string()).unwrap().into()),
            vec![Work::parse(&work.to_string()).unwrap().into()],
        );
        let packed = Packed::new(both.0.as_deref(), &both.1).unwrap();
        assert_eq!(format!("{:?}", packed.unpack().unwrap()), format!("{both:?}"));
        assert!(packed.0.len() < status.to_string().len() * 5 / 4);
        assert!(Packed(packed.0[..packed.0.len() / 2].into()).unpack().is_err(), "damage is not absence");
    }
}
