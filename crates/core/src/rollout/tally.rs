//! What a held rule would do to a kind, added up from the reconciles of its bindings.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Instant,
};

use crate::{decide::Key, mass_failover::Count};

pub(super) struct Tally {
    /// See [`Plan::held_change`](crate::decide::Plan::held_change).
    pub(super) change: u64,
    pub(super) began: Instant,
    /// The bindings with failover that have yet to give a count.
    awaited: HashSet<Arc<Key>>,
    /// The latest count of each of the others.
    counts: HashMap<Arc<Key>, Count>,
    sum: Count,
}

impl Tally {
    /// A tally that awaits each of these `keys`.
    pub(super) fn new(change: u64, keys: &[Arc<Key>], now: Instant) -> Self {
        let awaited = keys.iter().cloned().collect();
        Self { change, began: now, awaited, counts: HashMap::new(), sum: Count::default() }
    }

    /// Puts `count` in place of the last one of `key`.
    pub(super) fn set(&mut self, key: &Arc<Key>, count: Count) {
        self.remove(key);
        self.counts.insert(key.clone(), count);
        self.sum += count;
    }

    /// Leaves `key` out.
    pub(super) fn remove(&mut self, key: &Key) {
        self.awaited.remove(key);
        if let Some(last) = self.counts.remove(key) {
            self.sum -= last;
        }
    }

    /// The whole count, once every binding has given its own.
    pub(super) fn count(&self) -> Option<Count> {
        self.awaited.is_empty().then_some(self.sum)
    }
}
