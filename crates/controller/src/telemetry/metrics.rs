//! The Prometheus metrics. Their names and labels are part of Vitals' interface; no label holds a message.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use prometheus::{
    GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, TextEncoder, core::Collector,
    exponential_buckets,
};
use vitals_core::{Binding, Health, Kind, Reference, State, decide::Memo, notice::Reason};

use crate::{
    index::{Harm, Placements},
    queue::Lane,
};

/// The label `problem`, with the reasons of the Events that tell of it.
const PROBLEMS: [(&str, &[Reason]); 6] = [
    ("pruned", &[Reason::StatusFieldsPruned]),
    ("unsettled", &[Reason::StatusDoesNotSettle]),
    ("disputed", &[Reason::ResultsDisagree]),
    ("failed", &[Reason::ReflectStatusFailed, Reason::InterpretHealthFailed, Reason::AggregateStatusFailed]),
    ("missing", &[Reason::MemberObjectMissing]),
    ("unserved", &[Reason::VersionNotServed]),
];

/// The state of the fleet at a scrape.
pub(crate) struct Figures {
    pub(crate) kinds: HashMap<Kind, KindFigures>,
    pub(crate) reachable: HashMap<Arc<str>, bool>,
    pub(crate) agents: HashMap<Arc<str>, bool>,
    pub(crate) current: bool,
    pub(crate) central: bool,
    /// The bindings that have the worst placements.
    pub(crate) worst: Vec<Arc<Binding>>,
    /// For each lane, how many keys wait and for how long the oldest has.
    pub(crate) backlog: [(usize, Duration); 2],
}

impl Figures {
    /// How many placements get a series of their own. With the longest names, these stay under 4 MB.
    pub(crate) const NAMED: usize = 2000;
}

pub(crate) struct KindFigures {
    pub(crate) stale: usize,
    pub(crate) placements: Placements,
    /// Those that have a problem.
    pub(crate) memos: Vec<Arc<Memo>>,
}

pub struct Metrics {
    registry: Registry,
    evaluations: IntCounterVec,
    evaluation_seconds: HistogramVec,
    writes: IntCounterVec,
    events: IntCounterVec,
    queue_lag: HistogramVec,
    sweep_seconds: HistogramVec,
    gauges: Mutex<Gauges>,
}

/// The figures that are read off the state at each scrape, so that they cannot drift or outlive their subject.
struct Gauges {
    queue_depth: GaugeVec,
    queue_oldest: GaugeVec,
    stale: GaugeVec,
    placements: GaugeVec,
    states: GaugeVec,
    down: GaugeVec,
    unseen: GaugeVec,
    not_healthy: GaugeVec,
    since: GaugeVec,
    overflow: GaugeVec,
    held: GaugeVec,
    problems: GaugeVec,
    member_reachable: GaugeVec,
    agent_present: GaugeVec,
    control_plane: GaugeVec,
    leader: GaugeVec,
}

fn label(kind: &Kind) -> String {
    if kind.group().is_empty() { kind.name().into() } else { format!("{}.{}", kind.name(), kind.group()) }
}

fn add(gauge: &GaugeVec, labels: &[&str], count: usize) {
    gauge.with_label_values(labels).add(u32::try_from(count).unwrap_or(u32::MAX).into());
}

fn registered<M: Collector + Clone + 'static>(registry: &Registry, metric: M) -> prometheus::Result<M> {
    registry.register(Box::new(metric.clone())).map(|()| metric)
}

impl Gauges {
    /// Counts the verdicts that bindings have stored, and names the worst, if this process `reports` them.
    fn set_verdicts(&self, figures: &Figures, reports: bool) {
        for gauge in [&self.states, &self.down, &self.unseen, &self.not_healthy, &self.since, &self.overflow] {
            gauge.reset();
        }
        if !reports {
            return;
        }
        let mut unwell = 0;
        for (kind, of_kind) in &figures.kinds {
            for ((cluster, state), count) in &of_kind.placements.states {
                if !cluster.is_empty() {
                    add(&self.states, &[&label(kind), cluster, state.name()], *count);
                    // A member that answers may only have stopped serving one version, which is no outage of the cluster.
                    let answers = figures.reachable.get(cluster.as_str()) == Some(&true);
                    let unseen =
                        of_kind.placements.unseen.get(cluster).filter(|_| *state == State::Unknown && !answers);
                    add(&self.unseen, &[cluster], unseen.copied().unwrap_or(0));
                }
                unwell += if *state == State::Healthy { 0 } else { *count };
            }
            for (cluster, count) in &of_kind.placements.down {
                add(&self.down, &[&label(kind), cluster], *count);
            }
        }
        let stored: Vec<_> =
            figures.worst.iter().filter_map(|binding| Some((&binding.template, binding.stored_verdicts()?))).collect();
        let mut worst = Vec::new();
        for (template, copy_verdicts) in &stored {
            let unwell = copy_verdicts.all().filter(|(_, verdict)| verdict.state != State::Healthy);
            worst.extend(unwell.map(|(cluster, verdict)| (*template, cluster, verdict)));
        }
        worst.sort_by_key(|(template, cluster, verdict)| (Harm::of(verdict), &template.kind, &template.name, *cluster));
        for (Reference { kind, name }, cluster, verdict) in worst.into_iter().take(Figures::NAMED) {
            let placement = [&*label(kind), &name.namespace, &name.name, cluster, verdict.state.name()];
            let facts = [&*verdict.reason, if verdict.serving { "true" } else { "false" }];
            self.not_healthy.with_label_values(&[&placement[..], &facts].concat()).set(1.0);
            if let Some(since) = verdict.since {
                self.since.with_label_values(&placement).set(since.as_duration().as_secs_f64());
            }
        }
        add(&self.overflow, &[], unwell.saturating_sub(Figures::NAMED));
    }
}

impl Metrics {
    pub(crate) fn new() -> prometheus::Result<Self> {
        let registry = Registry::new_custom(Some("vitals".into()), None)?;
        let counter = |name: &str, help: &str, labels: &[&str]| {
            registered(&registry, IntCounterVec::new(Opts::new(name, help), labels)?)
        };
        let gauge = |name: &str, help: &str, labels: &[&str]| {
            registered(&registry, GaugeVec::new(Opts::new(name, help), labels)?)
        };
        let histogram = |name: &str, help: &str, labels: &[&str], shortest: f64| {
            let options = HistogramOpts::new(name, help).buckets(exponential_buckets(shortest, 4.0, 10)?);
            registered(&registry, HistogramVec::new(options, labels)?)
        };
        #[cfg(target_os = "linux")]
        registry.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
        let build = gauge("build_info", "Always 1, labelled with the version of Vitals.", &["version"])?;
        build.with_label_values(&[env!("CARGO_PKG_VERSION")]).set(1.0);

        let writes = counter("writes_total", "Status writes to the control plane.", &["object", "result"])?;
        for object in ["work", "binding", "template"] {
            for result in ["ok", "conflict", "error"] {
                writes.with_label_values(&[object, result]);
            }
        }
        let evaluation = &["kind", "operation", "result"];
        Ok(Self {
            evaluations: counter("evaluations_total", "Runs of a script, webhook or built-in rule.", evaluation)?,
            evaluation_seconds: histogram("evaluation_duration_seconds", "How long a run took.", evaluation, 25e-6)?,
            writes,
            events: counter("events_total", "Kubernetes Events, by what became of them.", &["reason", "result"])?,
            queue_lag: histogram("queue_lag_seconds", "How long a change waited for its reconcile.", &["lane"], 1e-3)?,
            sweep_seconds: histogram(
                "sweep_duration_seconds",
                "From a rule's change to its sweep's end.",
                &["kind"],
                0.05,
            )?,
            gauges: Mutex::new(Gauges {
                queue_depth: gauge("queue_depth", "Bindings and Works that wait for a reconcile.", &["lane"])?,
                queue_oldest: gauge("queue_oldest_seconds", "How long the oldest of them has waited.", &["lane"])?,
                stale: gauge("stale_objects", "Bindings not yet evaluated since a rule changed.", &["kind"])?,
                placements: gauge("placements", "Placements, by their binding's stored health.", &["kind", "health"])?,
                states: gauge(
                    "placement_states",
                    "Placements under a policy, by their verdict.",
                    &["kind", "cluster", "state"],
                )?,
                not_healthy: gauge(
                    "placement_not_healthy",
                    "1 for each of the worst placements under a policy that are not Healthy.",
                    &["kind", "namespace", "name", "cluster", "state", "reason", "serving"],
                )?,
                since: gauge(
                    "placement_since_timestamp_seconds",
                    "When each of those entered its state.",
                    &["kind", "namespace", "name", "cluster", "state"],
                )?,
                down: gauge(
                    "placements_down",
                    "Placements under a policy that are Degraded or Missing, and do not serve.",
                    &["kind", "cluster"],
                )?,
                unseen: gauge(
                    "placements_unseen",
                    "Placements that are Unknown because their member has been unseen past staleAfter.",
                    &["cluster"],
                )?,
                overflow: gauge("placement_not_healthy_overflow", "How many more are not Healthy.", &[])?,
                held: gauge(
                    "held_placements",
                    "Placements kept from turning Unhealthy until a new health rule is confirmed.",
                    &["kind"],
                )?,
                problems: gauge("status_problems", "Statuses that have a problem now.", &["kind", "problem"])?,
                member_reachable: gauge("member_reachable", "Whether a watched member answers.", &["cluster"])?,
                agent_present: gauge(
                    "member_agent_present",
                    "Whether a member left to an agent has one.",
                    &["cluster"],
                )?,
                control_plane: gauge(
                    "control_plane_reachable",
                    "Whether the control plane's watches are current.",
                    &[],
                )?,
                leader: gauge("leader", "Whether this process is the one that writes.", &[])?,
            }),
            registry,
        })
    }

    pub(crate) fn evaluation(&self, kind: &Kind, operation: &str, succeeded: bool, took: Duration) {
        let labels = [&*label(kind), operation, if succeeded { "ok" } else { "error" }];
        self.evaluations.with_label_values(&labels).inc();
        self.evaluation_seconds.with_label_values(&labels).observe(took.as_secs_f64());
    }

    pub(crate) fn write(&self, object: &str, result: &str) {
        self.writes.with_label_values(&[object, result]).inc();
    }

    pub(crate) fn event(&self, reason: Reason, result: &str) {
        self.events.with_label_values(&[&format!("{reason:?}"), result]).inc();
    }

    pub(crate) fn waited(&self, lane: Lane, lag: Duration) {
        self.queue_lag.with_label_values(&[lane.name()]).observe(lag.as_secs_f64());
    }

    pub(crate) fn swept(&self, kind: &Kind, took: Duration) {
        self.sweep_seconds.with_label_values(&[label(kind)]).observe(took.as_secs_f64());
    }

    /// Every metric, in Prometheus' text format.
    pub(crate) fn scrape(&self, figures: &Figures, leads: bool) -> prometheus::Result<String> {
        let gauges = self.gauges.lock();
        let Gauges { stale, placements, held, problems, member_reachable, agent_present, .. } = &*gauges;
        for gauge in [stale, placements, held, problems, member_reachable, agent_present] {
            gauge.reset();
        }
        let set = |gauge: &GaugeVec, labels: &[&str], holds: bool| gauge.with_label_values(labels).set(holds.into());

        for (lane, (depth, oldest)) in Lane::BOTH.into_iter().zip(figures.backlog) {
            gauges.queue_depth.with_label_values(&[lane.name()]).set(0.0);
            add(&gauges.queue_depth, &[lane.name()], depth);
            gauges.queue_oldest.with_label_values(&[lane.name()]).set(oldest.as_secs_f64());
        }
        for (kind, of_kind @ KindFigures { memos, .. }) in &figures.kinds {
            let kind = label(kind);
            add(stale, &[&kind], of_kind.stale);
            add(held, &[&kind], memos.iter().map(|memo| memo.held()).sum());
            for (problem, reasons) in PROBLEMS {
                add(problems, &[&kind, problem], memos.iter().map(|memo| memo.statuses_with(reasons)).sum());
            }
            for health in [Health::Healthy, Health::Unhealthy, Health::Unknown] {
                add(placements, &[&kind, health.name()], of_kind.placements.healths.get(&health).copied().unwrap_or(0));
            }
        }
        gauges.set_verdicts(figures, leads && figures.central);
        for (cluster, reachable) in &figures.reachable {
            set(member_reachable, &[cluster], *reachable);
        }
        for (cluster, present) in &figures.agents {
            set(agent_present, &[cluster], *present);
        }
        set(&gauges.control_plane, &[], figures.current);
        set(&gauges.leader, &[], leads);
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}
