//! The gauges of the verdicts that bindings have stored under a policy: how many there are, and which are the worst.

use prometheus::{GaugeVec, Result};
use vitals_core::{Name, Reference, State, Verdict};

use super::{
    figures::{Figures, MOST_NAMED_PLACEMENTS, UnwellBinding},
    series::{Registrar, add, kind_label},
};
use crate::index::{Severity, VerdictCounts};

pub(super) struct VerdictGauges {
    states: GaugeVec,
    down: GaugeVec,
    unseen: GaugeVec,
    not_healthy: GaugeVec,
    since: GaugeVec,
    overflow: GaugeVec,
}

/// A placement that is not Healthy.
struct UnwellPlacement<'a> {
    template: &'a Reference,
    /// Empty for none, which Prometheus takes as no label.
    application: &'a str,
    cluster: String,
    verdict: Verdict,
}

impl VerdictGauges {
    pub(super) fn new(new: Registrar<'_>) -> Result<Self> {
        Ok(Self {
            states: new.gauge(
                "placement_states",
                "Placements under a policy, by their verdict.",
                &["kind", "cluster", "state"],
            )?,
            down: new.gauge(
                "placements_down",
                "Placements under a policy that are Degraded or Missing, and do not serve.",
                &["kind", "cluster"],
            )?,
            unseen: new.gauge(
                "placements_unseen",
                "Placements that are Unknown because their member has been unseen past staleAfter.",
                &["cluster"],
            )?,
            not_healthy: new.gauge(
                "placement_not_healthy",
                "1 for each of the worst placements under a policy that are not Healthy.",
                &["kind", "namespace", "name", "app", "cluster", "state", "reason", "serving"],
            )?,
            since: new.gauge(
                "placement_since_timestamp_seconds",
                "When each of those entered its state.",
                &["kind", "namespace", "name", "app", "cluster", "state"],
            )?,
            overflow: new.gauge("placement_not_healthy_overflow", "How many more are not Healthy.", &[])?,
        })
    }

    pub(super) fn reset(&self) {
        for gauge in [&self.states, &self.down, &self.unseen, &self.not_healthy, &self.since, &self.overflow] {
            gauge.reset();
        }
    }

    /// Sets gauges that have just been reset.
    pub(super) fn set(&self, figures: &Figures) {
        let mut not_healthy = 0;
        for (kind, of_kind) in figures.kinds.iter().filter(|(_, of_kind)| of_kind.has_policy) {
            let kind = kind_label(kind);
            for (cluster, counts) in &of_kind.placements.by_cluster {
                self.add_counts(&kind, cluster, counts, figures);
                let unwell = counts.by_state.iter().filter(|(state, _)| **state != State::Healthy);
                not_healthy += unwell.map(|(_, count)| count).sum::<usize>();
            }
        }
        for placement in worst_placements(figures) {
            self.name(&placement);
        }
        add(&self.overflow, &[], not_healthy.saturating_sub(MOST_NAMED_PLACEMENTS));
    }

    fn add_counts(&self, kind: &str, cluster: &str, counts: &VerdictCounts, figures: &Figures) {
        if counts.down > 0 {
            add(&self.down, &[kind, cluster], counts.down);
        }
        // A template that could not be placed at all is in no cluster.
        let has_placements = !cluster.is_empty() && counts.by_state.values().any(|count| *count > 0);
        if !has_placements {
            return;
        }
        for (state, count) in &counts.by_state {
            if *count > 0 {
                add(&self.states, &[kind, cluster, state.name()], *count);
            }
        }
        // A member that answers may only have stopped serving one version, which is no outage of the cluster.
        let answers = figures.reachable.get(cluster) == Some(&true);
        add(&self.unseen, &[cluster], if answers { 0 } else { counts.unseen });
    }

    /// Gives one placement its own series.
    fn name(&self, placement: &UnwellPlacement<'_>) {
        let UnwellPlacement { template, application, cluster, verdict } = placement;
        let kind = kind_label(&template.kind);
        let Name { namespace, name } = &template.name;
        let mut labels = vec![&*kind, namespace, name, application, cluster, verdict.state.name()];
        if let Some(since) = verdict.since {
            self.since.with_label_values(&labels).set(since.as_duration().as_secs_f64());
        }
        labels.push(&verdict.reason);
        labels.push(if verdict.serving { "true" } else { "false" });
        self.not_healthy.with_label_values(&labels).set(1.0);
    }
}

/// The placements that get a series of their own. Ties go by name, so that each scrape names the same ones.
fn worst_placements(figures: &Figures) -> Vec<UnwellPlacement<'_>> {
    let mut unwell = Vec::new();
    for UnwellBinding { binding, application } in &figures.worst_bindings {
        let Some(verdicts) = binding.stored_verdicts() else { continue };
        for (cluster, verdict) in verdicts.all().filter(|(_, verdict)| verdict.state != State::Healthy) {
            unwell.push(UnwellPlacement {
                template: &binding.template,
                application: application.as_deref().unwrap_or_default(),
                cluster: cluster.into(),
                verdict: verdict.clone(),
            });
        }
    }
    unwell.sort_by(|a, b| {
        let by_severity = Severity::of(&a.verdict).cmp(&Severity::of(&b.verdict));
        by_severity
            .then_with(|| a.template.kind.cmp(&b.template.kind))
            .then_with(|| a.template.name.cmp(&b.template.name))
            .then_with(|| a.cluster.cmp(&b.cluster))
    });
    unwell.truncate(MOST_NAMED_PLACEMENTS);
    unwell
}
