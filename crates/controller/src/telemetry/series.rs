//! Registering metrics, and filling in their series.

use prometheus::{
    GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, Result, core::Collector, exponential_buckets,
};
use vitals_core::Kind;

/// Makes metrics, and registers each.
#[derive(Clone, Copy)]
pub(super) struct Registrar<'a>(pub(super) &'a Registry);

impl Registrar<'_> {
    pub(super) fn counter(self, name: &str, help: &str, labels: &[&str]) -> Result<IntCounterVec> {
        self.register(IntCounterVec::new(Opts::new(name, help), labels)?)
    }

    pub(super) fn gauge(self, name: &str, help: &str, labels: &[&str]) -> Result<GaugeVec> {
        self.register(GaugeVec::new(Opts::new(name, help), labels)?)
    }

    /// The first of its ten buckets ends at `shortest` seconds, and each of the others at four times the one before.
    pub(super) fn histogram(self, name: &str, help: &str, labels: &[&str], shortest: f64) -> Result<HistogramVec> {
        let options = HistogramOpts::new(name, help).buckets(exponential_buckets(shortest, 4.0, 10)?);
        self.register(HistogramVec::new(options, labels)?)
    }

    fn register<M: Collector + Clone + 'static>(self, metric: M) -> Result<M> {
        self.0.register(Box::new(metric.clone()))?;
        Ok(metric)
    }
}

/// The label `kind`. It has no version, so several kinds can share a series.
pub(super) fn kind_label(kind: &Kind) -> String {
    if kind.group().is_empty() { kind.name().into() } else { format!("{}.{}", kind.name(), kind.group()) }
}

/// Adds to a series of a gauge. A count of zero still makes the series.
pub(super) fn add(gauge: &GaugeVec, labels: &[&str], count: usize) {
    gauge.with_label_values(labels).add(u32::try_from(count).unwrap_or(u32::MAX).into());
}

/// Sets a series of a gauge to 1 or 0.
pub(super) fn set_flag(gauge: &GaugeVec, labels: &[&str], is_true: bool) {
    gauge.with_label_values(labels).set(is_true.into());
}
