//! Answers what the rollout of a kind asks about that kind's objects.

use std::sync::Arc;

use vitals_core::{
    Kind,
    decide::Key,
    rollout::{FailingOver, Objects},
};

use crate::index::{Collection, Graph};

pub(super) struct ObjectsOfKind<'a> {
    pub(super) graph: &'a Graph,
    pub(super) kind: &'a Kind,
}

impl Objects for ObjectsOfKind<'_> {
    fn keys(&self) -> Vec<Arc<Key>> {
        self.graph.readers.of_kind(self.kind)
    }

    fn failing_over(&self) -> Vec<FailingOver> {
        let mut failing_over = Vec::new();
        for key in self.graph.readers.of_collection(&Collection::on_control_plane(self.kind)) {
            if let Some(clusters) = self.graph.groups.get(&key).and_then(|group| group.failover_clusters) {
                failing_over.push(FailingOver { key, clusters: clusters as usize });
            }
        }
        failing_over
    }

    fn fails_over(&self, key: &Key) -> bool {
        let Some(group) = self.graph.groups.get(key) else { return false };
        group.failover_clusters.is_some() && group.kind.as_ref() == Some(self.kind)
    }
}
