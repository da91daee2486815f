//! The Prometheus metrics. Their names and labels are part of Vitals' interface; no label holds an object's name.

use std::time::Duration;

use parking_lot::Mutex;
use prometheus::{
    GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, TextEncoder, core::Collector,
    exponential_buckets,
};
use vitals_core::{Kind, Operation};

use crate::{Controller, events::Reason, queue::Lane};

pub(crate) struct Metrics {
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

fn registered<M: Collector + Clone + 'static>(registry: &Registry, metric: M) -> prometheus::Result<M> {
    registry.register(Box::new(metric.clone())).map(|()| metric)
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
            queue_lag: histogram("queue_lag_seconds", "How long a change waited for its pass.", &["lane"], 1e-3)?,
            sweep_seconds: histogram(
                "sweep_duration_seconds",
                "From a rule's change to its sweep's end.",
                &["kind"],
                0.05,
            )?,
            gauges: Mutex::new(Gauges {
                queue_depth: gauge("queue_depth", "Bindings and Works that wait for a pass.", &["lane"])?,
                queue_oldest: gauge("queue_oldest_seconds", "How long the oldest of them has waited.", &["lane"])?,
                stale: gauge("stale_objects", "Bindings not yet evaluated since a rule changed.", &["kind"])?,
                placements: gauge("placements", "Placements, by their binding's stored health.", &["kind", "health"])?,
                held: gauge("held_placements", "Placements kept Healthy until an edit is confirmed.", &["kind"])?,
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

    pub(crate) fn evaluation(&self, kind: &Kind, operation: Operation, succeeded: bool, took: Duration) {
        let labels = [&*label(kind), operation.name(), if succeeded { "ok" } else { "error" }];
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
}

impl Controller {
    /// Every metric, in Prometheus' text format.
    pub(crate) fn scrape(&self) -> prometheus::Result<String> {
        let census = self.fleet.lock().census();
        let gauges = self.metrics.gauges.lock();
        let Gauges { stale, placements, held, problems, member_reachable, agent_present, .. } = &*gauges;
        for gauge in [stale, placements, held, problems, member_reachable, agent_present] {
            gauge.reset();
        }
        let add = |gauge: &GaugeVec, labels: &[&str], count: usize| {
            gauge.with_label_values(labels).add(u32::try_from(count).unwrap_or(u32::MAX).into());
        };
        let set = |gauge: &GaugeVec, labels: &[&str], holds: bool| gauge.with_label_values(labels).set(holds.into());

        for lane in Lane::BOTH {
            let (depth, oldest) = self.queue.backlog(lane);
            gauges.queue_depth.with_label_values(&[lane.name()]).set(0.0);
            add(&gauges.queue_depth, &[lane.name()], depth);
            gauges.queue_oldest.with_label_values(&[lane.name()]).set(oldest.as_secs_f64());
        }
        for (kind, figures) in &census.kinds {
            let kind = label(kind);
            add(stale, &[&kind], figures.stale);
            add(held, &[&kind], figures.held());
            for (problem, count) in figures.problems() {
                add(problems, &[&kind, problem], count);
            }
            for (health, count) in figures.placements() {
                add(placements, &[&kind, health.name()], count);
            }
        }
        for (cluster, reachable) in &census.reachable {
            set(member_reachable, &[cluster], *reachable);
        }
        for (cluster, present) in &census.agents {
            set(agent_present, &[cluster], *present);
        }
        set(&gauges.control_plane, &[], census.current);
        set(&gauges.leader, &[], self.fence.is_open());
        TextEncoder::new().encode_to_string(&self.metrics.registry.gather())
    }
}
