//! The order in which the keys of one kind take their turns, and how many may run at once.
//!
//! A line may still hold a key that has since moved to the other lane or has run. The queue skips such a key.

use std::{
    collections::{BTreeSet, VecDeque},
    ops::Bound::{Excluded, Unbounded},
    sync::Arc,
};

use vitals_core::decide::Key;

/// With this many keys waiting, a sweep is in bulk.
const BULK: usize = 64;
/// With this many keys waiting, the live changes from one server are a flood.
pub(super) const FLOOD: usize = 64;

/// The live changes of one kind. The servers that they come from take turns, and floods have slots of their own, so
/// that the failure of a whole member does not hold up a change in another.
#[derive(Default)]
pub(super) struct LiveLine {
    servers: VecDeque<ServerChanges>,
    running: usize,
    running_in_floods: usize,
}

struct ServerChanges {
    /// The member, or `None` for the control plane.
    cluster: Option<Arc<str>>,
    keys: VecDeque<Arc<Key>>,
}

impl ServerChanges {
    fn is_flood(&self) -> bool {
        self.keys.len() >= FLOOD
    }
}

/// A key whose turn has come in a [`LiveLine`].
pub(super) struct LiveTurn {
    pub(super) key: Arc<Key>,
    pub(super) in_flood: bool,
}

impl LiveLine {
    pub(super) fn push(&mut self, key: Arc<Key>, cluster: Option<Arc<str>>) {
        match self.servers.iter_mut().find(|server| server.cluster == cluster) {
            Some(server) => server.keys.push_back(key),
            None => self.servers.push_back(ServerChanges { cluster, keys: [key].into() }),
        }
    }

    /// The next key for which one of `width` slots is free. Its server goes to the back.
    pub(super) fn pop(&mut self, width: usize) -> Option<LiveTurn> {
        let has_slot = |server: &ServerChanges| {
            let running = if server.is_flood() { self.running_in_floods } else { self.running };
            running < width
        };
        let position = self.servers.iter().position(has_slot)?;
        let mut server = self.servers.remove(position)?;
        let in_flood = server.is_flood();
        let key = server.keys.pop_front()?;
        if !server.keys.is_empty() {
            self.servers.push_back(server);
        }
        Some(LiveTurn { key, in_flood })
    }

    /// How many slots are taken, of those for floods or of the others.
    pub(super) fn slots_taken(&mut self, in_flood: bool) -> &mut usize {
        if in_flood { &mut self.running_in_floods } else { &mut self.running }
    }
}

/// The sweep of one kind. It goes round in the order of its keys, so that their objects can be read by pages, and so
/// that a key which keeps coming back cannot keep the others waiting.
#[derive(Default)]
pub(super) struct SweepLine {
    keys: BTreeSet<Arc<Key>>,
    /// The last key that had its turn in this round.
    reached: Option<Arc<Key>>,
    pub(super) slots_taken: usize,
}

impl SweepLine {
    pub(super) fn push(&mut self, key: Arc<Key>) {
        self.keys.insert(key);
    }

    /// The next key, if one of `width` slots is free.
    pub(super) fn pop(&mut self, width: usize) -> Option<Arc<Key>> {
        if self.slots_taken >= width {
            return None;
        }
        let ahead = self.reached.take().and_then(|reached| self.keys.range((Excluded(reached), Unbounded)).next());
        let next = ahead.or(self.keys.first())?.clone();
        self.keys.remove(&next);
        if !self.keys.is_empty() {
            self.reached = Some(next.clone());
        }
        Some(next)
    }

    pub(super) fn is_in_bulk(&self) -> bool {
        self.keys.len() >= BULK
    }
}
