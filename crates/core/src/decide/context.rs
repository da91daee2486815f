//! What every stage of one reconcile knows: why it runs, and when.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;

use crate::Settings;

/// Why a reconcile runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trigger {
    /// Something has just changed.
    pub is_live: bool,
    /// Set if a change of rule has yet to reach this key.
    pub sweep: Option<SweepVisit>,
}

/// A reconcile's part in a sweep.
#[derive(Clone, Copy, Debug, Default)]
pub struct SweepVisit {
    /// Tells one sweep from the next.
    pub epoch: u64,
    /// Whether the sweep is waiting for this very reconcile. Karmada is then not waited for.
    pub is_awaited: bool,
}

pub(super) struct Context {
    pub(super) settings: Arc<Settings>,
    pub(super) trigger: Trigger,
    /// The monotonic clock, for Vitals' own timers.
    pub(super) now: Instant,
    /// The wall clock, for rules and for what is stored.
    pub(super) clock: Timestamp,
    /// Whether the binding has application failover.
    pub(super) fails_over: bool,
    /// How many reconciles of this key have failed in a row.
    pub(super) failures: u32,
    /// Between 0 and 1, and fixed for each key. It keeps the timers of many keys apart.
    pub(super) jitter: f64,
    /// Whether an earlier stage had to write. Karmada has had its turn then, and gets none on the later stages.
    pub(super) has_written: bool,
}

impl Context {
    pub(super) fn is_awaited(&self) -> bool {
        self.trigger.sweep.is_some_and(|sweep| sweep.is_awaited)
    }

    /// How long Karmada goes first on a stale status, if `karmada_writes_it` too.
    pub(super) fn grace(&self, karmada_writes_it: bool) -> Duration {
        let has_had_its_turn = self.has_written || self.is_awaited();
        if karmada_writes_it && !has_had_its_turn { self.settings.grace } else { Duration::ZERO }
    }

    /// Whether there is a `deadline`, and it has come.
    pub(super) fn has_passed(&self, deadline: Option<Instant>) -> bool {
        deadline.is_some_and(|deadline| deadline <= self.now)
    }

    /// How long it is until `deadline`, if that is still to come.
    pub(super) fn time_until(&self, deadline: Option<Instant>) -> Option<Duration> {
        Some(deadline?.duration_since(self.now)).filter(|left| !left.is_zero())
    }
}

/// How much of `length`, counted from `start`, is left at `now`. `None` once it is over.
pub fn remaining(start: Instant, length: Duration, now: Instant) -> Option<Duration> {
    length.checked_sub(now.duration_since(start)).filter(|left| !left.is_zero())
}
