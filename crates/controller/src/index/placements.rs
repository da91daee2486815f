//! How the placements of a kind fare, by what their bindings have stored. Only the metrics need this.

use std::collections::HashMap;

use vitals_core::{Binding, Health, State, TemplateVerdicts, Verdict};

/// Orders verdicts by how much they matter to someone on call. The worst is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Severity {
    /// This is compared first, so that an outage goes before any other trouble.
    is_up: bool,
    pub(crate) state: State,
}

impl Severity {
    pub(crate) fn of(verdict: &Verdict) -> Self {
        Self { is_up: !verdict.is_down(), state: verdict.state }
    }
}

/// The placements of one kind. A count that has fallen to zero keeps its entry.
#[derive(Clone, Default)]
pub(crate) struct PlacementCounts {
    pub(crate) by_health: HashMap<Health, usize>,
    /// The verdicts under a policy. A failure to place a template at all counts under a cluster with no name.
    pub(crate) by_cluster: HashMap<String, VerdictCounts>,
}

/// The verdicts on the placements of one kind in one cluster.
#[derive(Clone, Default)]
pub(crate) struct VerdictCounts {
    pub(crate) by_state: HashMap<State, usize>,
    /// How many have failed and do not serve.
    pub(crate) down: usize,
    /// How many are Unknown because no one has seen the cluster lately.
    pub(crate) unseen: usize,
}

/// A template that has opted out is in no count of verdicts, and so in no alert.
fn verdicts_that_count(binding: &Binding) -> Option<TemplateVerdicts> {
    if binding.stored_markers().is_ignored { None } else { binding.stored_verdicts() }
}

impl PlacementCounts {
    /// Counts the placements of a binding, and returns the severity of the worst.
    pub(super) fn add(&mut self, binding: &Binding) -> Option<Severity> {
        let verdicts = verdicts_that_count(binding);
        self.adjust(binding, verdicts.as_ref(), |count| *count += 1);
        verdicts?.all().map(|(_, verdict)| Severity::of(verdict)).min()
    }

    /// Takes back what [`Self::add`] has counted.
    pub(super) fn subtract(&mut self, binding: &Binding) {
        self.adjust(binding, verdicts_that_count(binding).as_ref(), |count| *count = count.saturating_sub(1));
    }

    /// Calls `step` on a count once for each placement of the binding that falls under it.
    fn adjust(&mut self, binding: &Binding, verdicts: Option<&TemplateVerdicts>, step: fn(&mut usize)) {
        for stored in binding.stored_healths() {
            step(self.by_health.entry(stored.health).or_default());
        }
        let Some(verdicts) = verdicts else { return };
        for (cluster, verdict) in verdicts.all() {
            let in_cluster = self.by_cluster.entry(cluster.into()).or_default();
            step(in_cluster.by_state.entry(verdict.state).or_default());
            if verdict.is_stale() {
                step(&mut in_cluster.unseen);
            }
            if verdict.is_down() {
                step(&mut in_cluster.down);
            }
        }
    }
}
