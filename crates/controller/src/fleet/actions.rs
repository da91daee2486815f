//! What a change of the fleet asks of the world outside.

use std::time::Duration;

use vitals_core::{Kind, notice::Event};

/// What the driver of a fleet has to do after a change.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each wakes a task of its own")]
pub struct Actions {
    /// The Events to send.
    pub events: Vec<Event>,
    /// Whether other watches may be needed.
    pub review_watches: bool,
    /// Whether the record of kinds, or the status of a policy, may have changed.
    pub save_record: bool,
    /// Whether there may be a job to start.
    pub(super) start_jobs: bool,
    /// Whether the pods of a member are to be read, and nothing reads them yet.
    pub(super) read_pods: bool,
    /// The sweeps that have finished, for the metrics.
    pub(super) sweeps: Vec<SweepTime>,
}

pub(super) struct SweepTime {
    pub(super) kind: Kind,
    pub(super) took: Duration,
}
