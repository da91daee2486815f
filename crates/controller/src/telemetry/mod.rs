//! What Vitals shows of itself: Events, metrics and probes.

mod events;
mod metrics;
mod serve;

pub(crate) use events::Events;
pub(crate) use metrics::{Figures, KindFigures, Metrics};
pub(crate) use serve::serve;
