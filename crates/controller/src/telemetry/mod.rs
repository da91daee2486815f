//! What Vitals shows of itself: Kubernetes Events and Prometheus metrics.
//!
//! ```text
//! events: logs, limits and queues them --> event_writer
//! metrics: counted as things happen --> gauges, verdict_gauges: set from the figures at each scrape
//! ```
//!
//! The names and labels of the metrics are part of Vitals' interface. No label holds a message.

mod event_writer;
mod events;
mod figures;
mod gauges;
mod metrics;
mod series;
mod verdict_gauges;

pub(crate) use events::Events;
pub(crate) use figures::{Figures, KindFigures, MOST_NAMED_PLACEMENTS, UnwellBinding};
pub(crate) use metrics::Metrics;
