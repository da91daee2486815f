//! The registry of all metrics, and those that are counted as things happen.

use std::time::Duration;

use parking_lot::Mutex;
use prometheus::{HistogramVec, IntCounterVec, Registry, Result, TextEncoder};
use vitals_core::{Kind, notice::Reason};

use super::{
    figures::Figures,
    gauges::Gauges,
    series::{Registrar, kind_label},
};
use crate::queue::Lane;

/// The Prometheus metrics of a controller.
pub struct Metrics {
    registry: Registry,
    evaluations: IntCounterVec,
    evaluation_seconds: HistogramVec,
    writes: IntCounterVec,
    events: IntCounterVec,
    queue_lag: HistogramVec,
    sweep_seconds: HistogramVec,
    /// The lock keeps one scrape from reading the gauges while another sets them.
    gauges: Mutex<Gauges>,
}

impl Metrics {
    pub(crate) fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("vitals".into()), None)?;
        #[cfg(target_os = "linux")]
        registry.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
        let new = Registrar(&registry);
        let build = new.gauge("build_info", "Always 1, labelled with the version of Vitals.", &["version"])?;
        build.with_label_values(&[env!("CARGO_PKG_VERSION")]).set(1.0);

        let writes = new.counter("writes_total", "Status writes to the control plane.", &["object", "result"])?;
        // These series begin at zero, so that a rate shows the first write too.
        for object in ["work", "binding", "template"] {
            for result in ["ok", "conflict", "error"] {
                writes.with_label_values(&[object, result]);
            }
        }
        let of_runs = &["kind", "operation", "result"];
        Ok(Self {
            evaluations: new.counter("evaluations_total", "Runs of a script, webhook or built-in rule.", of_runs)?,
            evaluation_seconds: new.histogram("evaluation_duration_seconds", "How long a run took.", of_runs, 25e-6)?,
            writes,
            events: new.counter("events_total", "Kubernetes Events, by what became of them.", &["reason", "result"])?,
            queue_lag: new.histogram(
                "queue_lag_seconds",
                "How long a change waited for its reconcile.",
                &["lane"],
                1e-3,
            )?,
            sweep_seconds: new.histogram(
                "sweep_duration_seconds",
                "From a rule's change to its sweep's end.",
                &["kind"],
                0.05,
            )?,
            gauges: Mutex::new(Gauges::new(new)?),
            registry,
        })
    }

    pub(crate) fn evaluation(&self, kind: &Kind, operation: &str, succeeded: bool, took: Duration) {
        let labels = [&*kind_label(kind), operation, if succeeded { "ok" } else { "error" }];
        self.evaluations.with_label_values(&labels).inc();
        self.evaluation_seconds.with_label_values(&labels).observe(took.as_secs_f64());
    }

    pub(crate) fn write(&self, object: &str, result: &str) {
        self.writes.with_label_values(&[object, result]).inc();
    }

    pub(super) fn event(&self, reason: Reason, result: &str) {
        self.events.with_label_values(&[&format!("{reason:?}"), result]).inc();
    }

    pub(crate) fn waited(&self, lane: Lane, lag: Duration) {
        self.queue_lag.with_label_values(&[lane.name()]).observe(lag.as_secs_f64());
    }

    pub(crate) fn swept(&self, kind: &Kind, took: Duration) {
        self.sweep_seconds.with_label_values(&[kind_label(kind)]).observe(took.as_secs_f64());
    }

    /// Every metric, in Prometheus' text format.
    pub(crate) fn scrape(&self, figures: &Figures, is_leader: bool) -> Result<String> {
        let gauges = self.gauges.lock();
        gauges.set(figures, is_leader);
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}
