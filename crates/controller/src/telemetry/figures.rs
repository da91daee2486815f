//! The state of the fleet at a scrape.

use std::{collections::HashMap, sync::Arc};

use vitals_core::{Binding, Kind, decide::Memo};

use crate::{index::PlacementCounts, queue::Backlog};

/// How many placements get a series of their own. With the longest names, those series stay under 5 MB.
pub(crate) const MOST_NAMED_PLACEMENTS: usize = 2000;

pub(crate) struct Figures {
    /// Each kind that is propagated.
    pub(crate) kinds: HashMap<Kind, KindFigures>,
    /// The bindings that have the worst placements.
    pub(crate) worst_bindings: Vec<UnwellBinding>,
    /// For each watched member of which it is known, whether it answers.
    pub(crate) reachable: HashMap<Arc<str>, bool>,
    /// For each member that is left to an agent and of which it is known, whether it has one.
    pub(crate) agents: HashMap<Arc<str>, bool>,
    pub(crate) is_control_plane_current: bool,
    pub(crate) is_agent: bool,
    pub(crate) live_backlog: Backlog,
    pub(crate) sweep_backlog: Backlog,
}

/// A binding that has a placement which is not Healthy.
pub(crate) struct UnwellBinding {
    pub(crate) binding: Arc<Binding>,
    /// The first application that its template belongs to. One label for all would multiply its series.
    pub(crate) application: Option<Arc<str>>,
}

pub(crate) struct KindFigures {
    /// How many keys a change of rule has yet to reach.
    pub(crate) stale: usize,
    pub(crate) placements: PlacementCounts,
    /// Whether a policy covers the kind. If none does, any stored verdicts are left over and do not count.
    pub(crate) has_policy: bool,
    pub(crate) memos_with_problems: Vec<Arc<Memo>>,
}
