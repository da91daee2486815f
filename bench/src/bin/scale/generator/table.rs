//! The objects of one resource on one server, with their recent history.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Bound,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use parking_lot::Mutex;
use tokio::sync::watch;
use vitals_e2e::Kind;

/// As much as an API server's watch cache holds at its largest.
const HISTORY: usize = 102_400;

/// The last version given out, on any server.
static VERSION: AtomicU64 = AtomicU64::new(1);

fn next_version() -> u64 {
    VERSION.fetch_add(1, Ordering::Relaxed) + 1
}

pub(crate) fn last_version() -> u64 {
    VERSION.load(Ordering::Relaxed)
}

/// Which of a workload's objects a table holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Template,
    Binding,
    Work,
    Member,
    /// What a Deployment brings about in a member.
    Dependent(Dependent),
    /// None of them: only objects that are stored whole.
    Stored,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dependent {
    ReplicaSet,
    Pod,
    /// A warning about a pod.
    Event,
}

#[derive(Clone, Copy)]
pub(crate) struct Resource {
    pub(crate) api_version: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) plural: &'static str,
    pub(crate) namespaced: bool,
    pub(crate) has_status: bool,
    pub(crate) role: Role,
}

impl Resource {
    /// One that is namespaced, and has the status subresource.
    pub(super) fn new(kind: Kind<'static>, plural: &'static str, role: Role) -> Self {
        Self { api_version: kind.api_version, kind: kind.name, plural, namespaced: true, has_status: true, role }
    }
}

/// An object's namespace and name.
pub(crate) struct Identity {
    pub(crate) namespace: String,
    pub(crate) name: String,
}

/// Keys sort as `namespace/name` does, since stored objects are in namespaces that come before the workloads'.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// The `namespace/name` of an object that is stored whole.
    Stored(Arc<str>),
    /// Templates and bindings are in cluster 0.
    Generated { cluster: usize, number: usize },
    /// One of a Deployment's `ReplicaSet`s, pods or Events, in the table's cluster.
    Dependent { number: usize, index: usize },
}

pub(crate) type Keys = (Bound<Key>, Bound<Key>);

#[derive(Clone)]
pub(crate) struct State {
    pub(crate) version: u64,
    /// All of a stored object, or the written status of a generated one. An Event has its time here.
    pub(crate) json: Option<Arc<str>>,
    pub(crate) written: Option<Instant>,
}

#[derive(Clone)]
pub(crate) struct Change {
    pub(crate) key: Key,
    pub(crate) before: Option<State>,
    pub(crate) after: State,
}

/// The history no longer reaches back to the version that was asked for.
pub(crate) struct Expired;

pub(crate) struct Table {
    pub(crate) resource: Resource,
    /// The member that serves it, or 0.
    pub(crate) cluster: usize,
    rows: Mutex<Rows>,
    changed: watch::Sender<()>,
}

struct Rows {
    now: BTreeMap<Key, State>,
    history: VecDeque<Change>,
    /// The version of the last change that has left the history.
    forgotten: u64,
}

impl Table {
    pub(super) fn new(resource: Resource, cluster: usize, keys: Vec<Key>) -> Arc<Self> {
        let now = keys.into_iter().map(|key| (key, State { version: next_version(), json: None, written: None }));
        let rows = Mutex::new(Rows { now: now.collect(), history: VecDeque::new(), forgotten: 0 });
        Arc::new(Self { resource, cluster, rows, changed: watch::Sender::new(()) })
    }

    pub(crate) fn get(&self, key: &Key) -> Option<State> {
        self.rows.lock().now.get(key).cloned()
    }

    pub(crate) fn count(&self, counts: impl Fn(&Key, &State) -> bool) -> usize {
        self.rows.lock().now.iter().filter(|(key, state)| counts(key, state)).count()
    }

    /// Stores `json` if the object is still at version `from`, or with `None` still absent.
    pub(crate) fn put(&self, key: &Key, from: Option<u64>, json: Option<Arc<str>>) -> Option<State> {
        let mut rows = self.rows.lock();
        if rows.now.get(key).map(|state| state.version) != from {
            return None;
        }
        // Taking the version under the lock keeps the history in order, and complete up to any version read under it.
        let after = State { version: next_version(), json, written: Some(Instant::now()) };
        let before = rows.now.insert(key.clone(), after.clone());
        if rows.history.len() == HISTORY {
            rows.forgotten = rows.history.pop_front().map_or(0, |oldest| oldest.after.version);
        }
        rows.history.push_back(Change { key: key.clone(), before, after: after.clone() });
        drop(rows);
        self.changed.send_replace(());
        Some(after)
    }

    /// Up to `limit` objects as they were `at` a version, or now, and that version. So the pages of a list are one
    /// snapshot, as in etcd.
    pub(crate) fn page(
        &self,
        range: Keys,
        at: Option<u64>,
        limit: usize,
        admits: impl Fn(&Key, &State) -> bool,
    ) -> Result<(Vec<(Key, State)>, u64), Expired> {
        let rows = self.rows.lock();
        let at = at.unwrap_or_else(last_version);
        if at < rows.forgotten {
            return Err(Expired);
        }
        let then = rows.now.range(range).filter_map(|(key, state)| Some((key, rows.rewind(state, at)?)));
        let admitted = then.filter(|(key, state)| admits(key, state)).take(limit);
        Ok((admitted.map(|(key, state)| (key.clone(), state.clone())).collect(), at))
    }

    /// Up to `limit` changes after `version`, and the version that they bring a watcher to.
    pub(crate) fn since(&self, version: u64, limit: usize) -> Result<(Vec<Change>, u64), Expired> {
        let rows = self.rows.lock();
        if version < rows.forgotten {
            return Err(Expired);
        }
        let changes: Vec<_> = rows.history.range(rows.first_after(version)..).take(limit).cloned().collect();
        let reached = changes.last().map_or_else(last_version, |last| last.after.version);
        Ok((changes, reached.max(version)))
    }

    pub(crate) fn subscribe(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }
}

impl Rows {
    fn first_after(&self, version: u64) -> usize {
        self.history.partition_point(|change| change.after.version <= version)
    }

    fn rewind<'a>(&'a self, mut state: &'a State, to: u64) -> Option<&'a State> {
        while state.version > to {
            state = self.history.get(self.first_after(state.version - 1))?.before.as_ref()?;
        }
        Some(state)
    }
}
