//! What a rollout wants done.

use std::{sync::Arc, time::Duration};

use crate::{decide::Key, notice::Event};

/// What a rollout has asked for since it was last asked.
#[derive(Debug, Default)]
pub struct Effects {
    /// Keys to reconcile, as a sweep.
    pub wake: Vec<Arc<Key>>,
    /// What there is to tell.
    pub events: Vec<Event>,
    /// A sweep that has just done what it can.
    pub finished_sweep: Option<FinishedSweep>,
    /// Whether the plan, and with it the record, may have changed.
    pub replanned: bool,
}

/// A sweep that has reached every object that it can.
#[derive(Debug)]
pub struct FinishedSweep {
    /// How long that took.
    pub took: Duration,
    /// What it did, for the log, if no Event says so.
    pub summary: Option<String>,
}
