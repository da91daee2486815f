//! The state of each key that waits, runs or has a timer. It keeps a key from running twice at once, or for nothing.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

use vitals_core::{Kind, decide::Key};

use super::job::{Lane, Timer, Wakeup};

/// For how many keys the map keeps room while it is empty.
const SPARE_ROOM: usize = 64;

#[derive(Default)]
pub(super) struct Keys {
    states: HashMap<Arc<Key>, KeyState>,
    /// The timers of all keys, the earliest first.
    alarms: BTreeSet<Alarm>,
}

struct KeyState {
    kind: Kind,
    /// The member that its last live change came from.
    cluster: Option<Arc<str>>,
    /// Set while a reconcile is wanted that has not begun.
    waiting: Option<Waiting>,
    timer: Option<Timer>,
    is_running: bool,
}

#[derive(Clone, Copy)]
struct Waiting {
    lane: Lane,
    since: Instant,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Alarm {
    due: Instant,
    key: Arc<Key>,
}

/// What waits in one lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct Backlog {
    pub(crate) keys: usize,
    pub(crate) longest_wait: Duration,
}

impl KeyState {
    fn wakeup(&self, key: Arc<Key>, lane: Lane) -> Wakeup {
        Wakeup { key, kind: self.kind.clone(), lane, cluster: self.cluster.clone() }
    }
}

impl Keys {
    /// Notes that a reconcile is wanted. Returns whether the key must be given a place in a line now.
    pub(super) fn wake(&mut self, wakeup: &Wakeup, now: Instant) -> bool {
        let state = self.states.entry(wakeup.key.clone()).or_insert_with(|| KeyState {
            kind: wakeup.kind.clone(),
            cluster: None,
            waiting: None,
            timer: None,
            is_running: false,
        });
        let waits_already = state.waiting.is_some_and(|waiting| waiting.lane.is_at_least_as_urgent_as(wakeup.lane));
        // A key may wait behind the many changes of one member, so a change in another earns it a second place.
        let is_from_other_member =
            wakeup.lane == Lane::Live && wakeup.cluster.is_some() && wakeup.cluster != state.cluster;
        if waits_already && !is_from_other_member {
            return false;
        }
        state.kind = wakeup.kind.clone();
        if !waits_already {
            state.waiting = Some(Waiting { lane: wakeup.lane, since: now });
        }
        if wakeup.cluster.is_some() {
            state.cluster.clone_from(&wakeup.cluster);
        }
        !state.is_running
    }

    /// Marks a key whose turn has come in `lane` as running, and returns since when it has waited. `None` if it does
    /// not wait in that lane any more, or is still running.
    pub(super) fn start(&mut self, key: &Arc<Key>, lane: Lane) -> Option<Instant> {
        let state = self.states.get_mut(key).filter(|state| !state.is_running)?;
        let waiting = state.waiting.take_if(|waiting| waiting.lane == lane)?;
        if let Some(timer) = state.timer.take() {
            self.alarms.remove(&Alarm { due: timer.due, key: key.clone() });
        }
        state.is_running = true;
        Some(waiting.since)
    }

    /// Marks a key as no longer running. If it was woken meanwhile, returns that, since it has no place in a line yet.
    pub(super) fn finish(&mut self, key: &Arc<Key>, timer: Option<Timer>) -> Option<Wakeup> {
        let state = self.states.get_mut(key)?;
        state.is_running = false;
        state.timer = timer;
        if let Some(timer) = timer {
            self.alarms.insert(Alarm { due: timer.due, key: key.clone() });
        }
        if let Some(waiting) = state.waiting {
            return Some(state.wakeup(key.clone(), waiting.lane));
        }
        if timer.is_none() {
            self.states.remove(key);
        }
        None
    }

    pub(super) fn next_timer(&self) -> Option<Instant> {
        self.alarms.first().map(|alarm| alarm.due)
    }

    /// Takes the earliest timer, if it is due.
    pub(super) fn take_due_timer(&mut self, now: Instant) -> Option<Wakeup> {
        while self.next_timer()? <= now {
            let Alarm { key, .. } = self.alarms.pop_first()?;
            if let Some(state) = self.states.get_mut(&key)
                && let Some(timer) = state.timer.take()
            {
                return Some(state.wakeup(key, timer.lane));
            }
        }
        None
    }

    /// A sweep leaves the map with room for every key, which is not needed until the next sweep.
    pub(super) fn shrink_if_empty(&mut self) {
        if self.states.is_empty() {
            self.states.shrink_to(SPARE_ROOM);
        }
    }

    pub(super) fn any_waits_or_runs(&self) -> bool {
        self.states.values().any(|state| state.is_running || state.waiting.is_some())
    }

    pub(super) fn backlog(&self, lane: Lane, now: Instant) -> Backlog {
        let mut backlog = Backlog::default();
        for waiting in self.states.values().filter_map(|state| state.waiting) {
            if waiting.lane == lane {
                backlog.keys += 1;
                backlog.longest_wait = backlog.longest_wait.max(now - waiting.since);
            }
        }
        backlog
    }
}
