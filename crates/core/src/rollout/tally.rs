//! What a held rule would do to a kind, added up from the reconciles of its bindings.

use std::{collections::HashMap, sync::Arc, time::Instant};

use crate::{decide::Key, record::Count};

pub(super) struct Tally {
    /// See [`Plan::held_change`](crate::decide::Plan::held_change).
    pub(super) change: u64,
    pub(super) began: Instant,
    /// The latest count of each binding that has failover; `None` until it has given one.
    bindings: HashMap<Arc<Key>, Option<Count>>,
    awaited: usize,
    sum: Count,
}

impl Tally {
    /// A tally that awaits each of these `keys`.
    pub(super) fn new(change: u64, keys: &[Arc<Key>], now: Instant) -> Self {
        let bindings: HashMap<_, _> = keys.iter().map(|key| (key.clone(), None)).collect();
        Self { change, began: now, awaited: bindings.len(), bindings, sum: Count::default() }
    }

    /// Puts `count` in place of the last one of `key`.
    pub(super) fn set(&mut self, key: &Arc<Key>, count: Count) {
        self.remove(key);
        self.bindings.insert(key.clone(), Some(count));
        self.sum += count;
    }

    /// Leaves `key` out.
    pub(super) fn remove(&mut self, key: &Key) {
        match self.bindings.remove(key) {
            Some(Some(last)) => {
                self.sum.turning -= last.turning;
                self.sum.healthy -= last.healthy;
                self.sum.unknown -= last.unknown;
            }
            Some(None) => self.awaited -= 1,
            None => {}
        }
    }

    /// The whole count, once every binding has given its own.
    pub(super) fn count(&self) -> Option<Count> {
        (self.awaited == 0).then_some(self.sum)
    }
}
