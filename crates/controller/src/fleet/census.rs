//! The state of the fleet, counted for the metrics.

use std::{collections::HashMap, sync::Arc};

use vitals_core::{Binding, Health, Kind};

use super::{Fleet, sweep::Sweep};
use crate::{events::Reason, pass::Memo};

/// References only, so that the counting is done after the fleet is unlocked.
pub(crate) struct Census {
    pub(crate) kinds: HashMap<Kind, Figures>,
    pub(crate) reachable: Vec<(Arc<str>, bool)>,
    pub(crate) agents: HashMap<Arc<str>, bool>,
    pub(crate) current: bool,
}

#[derive(Default)]
pub(crate) struct Figures {
    pub(crate) stale: usize,
    bindings: Vec<Arc<Binding>>,
    memos: Vec<Arc<Memo>>,
}

impl Figures {
    pub(crate) fn held(&self) -> usize {
        self.memos.iter().map(|memo| memo.held()).sum()
    }

    pub(crate) fn problems(&self) -> [(&'static str, usize); 4] {
        use Reason::{AggregateStatusFailed, InterpretHealthFailed, ReflectStatusFailed};
        let count = |reasons: &[Reason]| self.memos.iter().map(|memo| memo.statuses_with(reasons)).sum();
        [
            ("pruned", count(&[Reason::StatusFieldsPruned])),
            ("unsettled", count(&[Reason::StatusDoesNotSettle])),
            ("disputed", count(&[Reason::ResultsDisagree])),
            ("failed", count(&[ReflectStatusFailed, InterpretHealthFailed, AggregateStatusFailed])),
        ]
    }

    pub(crate) fn placements(&self) -> [(Health, usize); 3] {
        let healths: Vec<_> = self.bindings.iter().flat_map(|binding| binding.healths()).collect();
        [Health::Healthy, Health::Unhealthy, Health::Unknown]
            .map(|health| (health, healths.iter().filter(|stored| **stored == health).count()))
    }
}

impl Fleet {
    pub(crate) fn census(&self) -> Census {
        let mut kinds: HashMap<Kind, Figures> = HashMap::new();
        for group in self.groups.values() {
            let Some(kind) = group.kind() else { continue };
            let figures = kinds.entry(kind.clone()).or_default();
            figures.bindings.extend(group.binding.clone());
            figures.memos.extend(group.memo.clone());
        }
        for (kind, figures) in &mut kinds {
            figures.stale = self.sweeps.get(kind).map_or(0, Sweep::stale);
        }
        Census {
            kinds,
            reachable: self.reachability().map(|(cluster, trouble)| (cluster.clone(), trouble.is_none())).collect(),
            agents: self.members.agents.clone(),
            current: self.lagging.is_empty(),
        }
    }
}
