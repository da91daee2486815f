//! The gauges of the process, its queue, its kinds and its members. They are set afresh at each scrape, so that they
//! cannot drift or outlive their subject.

use prometheus::{GaugeVec, Result};
use vitals_core::{Health, Kind, notice::Reason};

use super::{
    figures::{Figures, KindFigures},
    series::{Registrar, add, kind_label, set_flag},
    verdict_gauges::VerdictGauges,
};
use crate::queue::{Backlog, Lane};

/// A value of the label `problem`, with the reasons of the Events that tell of it.
struct Problem {
    label: &'static str,
    reasons: &'static [Reason],
}

const PROBLEMS: [Problem; 6] = [
    Problem { label: "pruned", reasons: &[Reason::StatusFieldsPruned] },
    Problem { label: "unsettled", reasons: &[Reason::StatusDoesNotSettle] },
    Problem { label: "disputed", reasons: &[Reason::ResultsDisagree] },
    Problem {
        label: "failed",
        reasons: &[Reason::ReflectStatusFailed, Reason::InterpretHealthFailed, Reason::AggregateStatusFailed],
    },
    Problem { label: "missing", reasons: &[Reason::MemberObjectMissing] },
    Problem { label: "unserved", reasons: &[Reason::VersionNotServed] },
];

pub(super) struct Gauges {
    queue_depth: GaugeVec,
    queue_oldest: GaugeVec,
    stale: GaugeVec,
    placements: GaugeVec,
    held: GaugeVec,
    problems: GaugeVec,
    member_reachable: GaugeVec,
    agent_present: GaugeVec,
    control_plane: GaugeVec,
    leader: GaugeVec,
    verdicts: VerdictGauges,
}

impl Gauges {
    pub(super) fn new(new: Registrar<'_>) -> Result<Self> {
        Ok(Self {
            queue_depth: new.gauge("queue_depth", "Bindings and Works that wait for a reconcile.", &["lane"])?,
            queue_oldest: new.gauge("queue_oldest_seconds", "How long the oldest of them has waited.", &["lane"])?,
            stale: new.gauge("stale_objects", "Bindings not yet evaluated since a rule changed.", &["kind"])?,
            placements: new.gauge(
                "placements",
                "Placements, by their binding's stored health.",
                &["kind", "health"],
            )?,
            held: new.gauge(
                "held_placements",
                "Placements kept from turning Unhealthy until a new health rule is confirmed.",
                &["kind"],
            )?,
            problems: new.gauge("status_problems", "Statuses that have a problem now.", &["kind", "problem"])?,
            member_reachable: new.gauge("member_reachable", "Whether a watched member answers.", &["cluster"])?,
            agent_present: new.gauge(
                "member_agent_present",
                "Whether a member left to an agent has one.",
                &["cluster"],
            )?,
            control_plane: new.gauge(
                "control_plane_reachable",
                "Whether the control plane's watches are current.",
                &[],
            )?,
            leader: new.gauge("leader", "Whether this process is the one that writes.", &[])?,
            verdicts: VerdictGauges::new(new)?,
        })
    }

    pub(super) fn set(&self, figures: &Figures, is_leader: bool) {
        self.reset();
        self.set_backlog(Lane::Live, figures.live_backlog);
        self.set_backlog(Lane::Sweep, figures.sweep_backlog);
        for (kind, of_kind) in &figures.kinds {
            self.add_kind(kind, of_kind);
        }
        // Only one process reports the verdicts, so that a sum over all processes counts each once.
        if is_leader && !figures.is_agent {
            self.verdicts.set(figures);
        }
        for (cluster, answers) in &figures.reachable {
            set_flag(&self.member_reachable, &[cluster], *answers);
        }
        for (cluster, has_agent) in &figures.agents {
            set_flag(&self.agent_present, &[cluster], *has_agent);
        }
        set_flag(&self.control_plane, &[], figures.is_control_plane_current);
        set_flag(&self.leader, &[], is_leader);
    }

    fn reset(&self) {
        self.queue_depth.reset();
        self.stale.reset();
        self.placements.reset();
        self.held.reset();
        self.problems.reset();
        self.member_reachable.reset();
        self.agent_present.reset();
        self.verdicts.reset();
    }

    fn set_backlog(&self, lane: Lane, backlog: Backlog) {
        add(&self.queue_depth, &[lane.name()], backlog.keys);
        self.queue_oldest.with_label_values(&[lane.name()]).set(backlog.longest_wait.as_secs_f64());
    }

    fn add_kind(&self, kind: &Kind, figures: &KindFigures) {
        let kind = kind_label(kind);
        let memos = &figures.memos_with_problems;
        add(&self.stale, &[&kind], figures.stale);
        add(&self.held, &[&kind], memos.iter().map(|memo| memo.held()).sum());
        for problem in PROBLEMS {
            let statuses = memos.iter().map(|memo| memo.statuses_with(problem.reasons)).sum();
            add(&self.problems, &[&kind, problem.label], statuses);
        }
        for health in [Health::Healthy, Health::Unhealthy, Health::Unknown] {
            let placements = figures.placements.by_health.get(&health).copied().unwrap_or(0);
            add(&self.placements, &[&kind, health.name()], placements);
        }
    }
}
