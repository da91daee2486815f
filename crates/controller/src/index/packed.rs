//! A binding with its Works, and the two compressed together. Each status stands in both, and so takes room only once.

use std::{cell::RefCell, sync::Arc};

use serde::{Deserialize, Serialize};
use vitals_core::{Binding, Kind, Work};
use zstd::{
    bulk::{Compressor, Decompressor},
    zstd_safe::get_frame_content_size,
};

/// Text that most statuses have. One binding is too small for the compressor to learn that text from it.
const DICTIONARY: &[u8] = br#"karmada-es-{"message":"[{\"clusters\":[\"\"],\"wanted\":{\"generation\":1,\"images\":[\"\"]},\"running\":{","observedGeneration":0,"reason":"Recorded","status":"True","type":"vitals.dev/Revisions"}vitals.dev/Applicationvitals.dev/Running[{"health":"Healthy","identifier":{"group":"","kind":"","name":"","namespace":"","ordinal":0,"resource":"","version":"v1"},"status":{"conditions":[{"lastTransitionTime":"20T00:00:00Z","message":"All works have been successfully applied","reason":"FullyAppliedSuccess","status":"True","type":"FullyApplied"},{"message":"Binding has been scheduled successfully.","reason":"Success","status":"True","type":"Scheduled"},{"message":"generation 1","observedGeneration":1,"reason":"Healthy","status":"False","type":"Ready"}],"lastScheduledTime":"","schedulerObservedGeneration":1{"aggregatedStatus":[{"clusterName":"","status":{"availableReplicas":1,"readyReplicas":1,"replicas":1,"resourceTemplateGeneration":1,"updatedReplicas":1},"applied":true,"health":"Unhealthy"}"#;
const COMPRESSION_LEVEL: i32 = 1;

thread_local! {
    // Making either takes longer than using it, and fails only when memory runs out.
    static COMPRESSOR: RefCell<Option<Compressor<'static>>> =
        RefCell::new(Compressor::with_dictionary(COMPRESSION_LEVEL, DICTIONARY).ok());
    static DECOMPRESSOR: RefCell<Option<Decompressor<'static>>> =
        RefCell::new(Decompressor::with_dictionary(DICTIONARY).ok());
}

/// The objects that are reconciled together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BindingAndWorks {
    /// `None` for a Work that has no binding, and for Works whose binding is not known.
    pub(crate) binding: Option<Arc<Binding>>,
    /// The Works, in the order of their names.
    pub(crate) works: Vec<Arc<Work>>,
}

impl BindingAndWorks {
    pub(super) fn is_empty(&self) -> bool {
        self.binding.is_none() && self.works.is_empty()
    }

    /// The kind of the template, or with no binding, that of the first manifest.
    pub(super) fn kind(&self) -> Option<&Kind> {
        if let Some(binding) = &self.binding {
            return Some(&binding.template.kind);
        }
        let first = self.works.iter().flat_map(|work| work.manifests.iter().flatten()).next()?;
        Some(&first.kind)
    }
}

/// A [`BindingAndWorks`] in little memory. The form never leaves this process.
pub(super) struct Packed(Box<[u8]>);

/// What was packed cannot be had back.
#[derive(Debug, thiserror::Error)]
#[error("a binding that is kept in memory does not decode")]
pub(crate) struct Damaged;

impl Packed {
    /// `None` if memory has run out.
    pub(super) fn new(objects: &BindingAndWorks) -> Option<Self> {
        let bytes = postcard::to_stdvec(objects).ok()?;
        let compressed = COMPRESSOR.with_borrow_mut(|compressor| compressor.as_mut()?.compress(&bytes).ok())?;
        // The compressor's buffer is sized for the worst case, and a copy is sure to give the rest back.
        Some(Self(compressed.as_slice().into()))
    }

    pub(super) fn unpack(&self) -> Result<BindingAndWorks, Damaged> {
        let bytes = self.decompress().ok_or(Damaged)?;
        postcard::from_bytes(&bytes).map_err(|_| Damaged)
    }

    fn decompress(&self) -> Option<Vec<u8>> {
        let length = get_frame_content_size(&self.0).ok().flatten()?;
        let length = usize::try_from(length).ok()?;
        DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.as_mut()?.decompress(&self.0, length).ok())
    }
}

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
        let both = BindingAndWorks {
            binding: Some(Binding::parse(&binding.to_string()).unwrap().into()),
            works: vec![Work::parse(&work.to_string()).unwrap().into()],
        };
        let packed = Packed::new(&both).unwrap();
        assert_eq!(format!("{:?}", packed.unpack().unwrap()), format!("{both:?}"));
        assert!(packed.0.len() < status.to_string().len() * 5 / 4);
        assert!(Packed(packed.0[..packed.0.len() / 2].into()).unpack().is_err(), "damage is not absence");
    }
}
