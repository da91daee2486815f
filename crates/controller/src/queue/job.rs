//! What goes into the queue, and what comes out.

use std::{sync::Arc, time::Instant};

use vitals_core::{Kind, decide::Key};

/// Why a reconcile is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Something just changed.
    Live,
    /// A rule changed, a list was read, or time has passed.
    Sweep,
}

impl Lane {
    pub(super) fn is_at_least_as_urgent_as(self, other: Self) -> bool {
        self == Self::Live || other == Self::Sweep
    }

    /// Its label in the metrics.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Sweep => "sweep",
        }
    }
}

/// A request to reconcile a key.
pub(crate) struct Wakeup {
    pub(crate) key: Arc<Key>,
    /// The kind in whose line the key waits.
    pub(crate) kind: Kind,
    pub(crate) lane: Lane,
    /// The member in which something has changed, if it is one member.
    pub(crate) cluster: Option<Arc<str>>,
}

/// When a key is to be reconciled again with no further change.
#[derive(Clone, Copy)]
pub(crate) struct Timer {
    pub(crate) lane: Lane,
    pub(crate) due: Instant,
}

/// A key that has been handed out. It is not handed out again until its job is finished.
#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) key: Arc<Key>,
    pub(crate) kind: Kind,
    pub(crate) lane: Lane,
    /// When the key began to wait.
    pub(crate) since: Instant,
    /// Whether it is part of a sweep in which many more keys wait, so that their objects are best read by pages.
    pub(crate) in_bulk: bool,
    /// Whether it is a live change, but one of very many in its member or on the control plane.
    pub(crate) in_flood: bool,
    /// How many of its line's slots it takes while it runs.
    pub(super) slots: usize,
}
