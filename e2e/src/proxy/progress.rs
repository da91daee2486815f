//! How far each watch through a proxy has come, so that a test can tell whether a change is still on its way.

use std::{
    collections::HashSet,
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::Value;

use super::request::Request;
use crate::{
    api::Api,
    document::{entries, text},
};

/// The watches of one proxy.
#[derive(Default)]
pub(super) struct Progress {
    /// A watch is open for as long as the task that serves it keeps its cursor.
    cursors: Mutex<Vec<Weak<Cursor>>>,
    /// The paths of the watches that were ended against their clients' will, and have not been opened again.
    interrupted: Mutex<HashSet<String>>,
    deliveries: AtomicUsize,
}

/// One watch, and the place that it has reached.
pub(super) struct Cursor {
    pub(super) request: Request,
    /// The events that were last passed on, a line each.
    last_events: Mutex<Option<Bytes>>,
}

impl Progress {
    /// Notes that a client asks for a watch.
    pub(super) fn open(&self, request: &Request) -> Arc<Cursor> {
        let cursor = Arc::new(Cursor { request: request.clone(), last_events: Mutex::default() });
        let mut cursors = self.cursors.lock();
        cursors.retain(|known| known.strong_count() > 0);
        cursors.push(Arc::downgrade(&cursor));
        self.interrupted.lock().remove(request.path());
        cursor
    }

    /// Notes that these events are passed on.
    pub(super) fn deliver(&self, cursor: &Cursor, events: Bytes) {
        self.deliveries.fetch_add(1, Ordering::SeqCst);
        *cursor.last_events.lock() = Some(events);
    }

    /// Notes that the server or the proxy ends a watch, whose client will then want another.
    pub(super) fn interrupt(&self, cursor: &Cursor) {
        self.interrupted.lock().insert(cursor.request.path().to_owned());
    }

    pub(super) fn interrupt_all(&self) {
        for cursor in self.open_cursors() {
            self.interrupt(&cursor);
        }
    }

    /// How often events have been passed on.
    pub(super) fn deliveries(&self) -> usize {
        self.deliveries.load(Ordering::SeqCst)
    }

    /// Whether every watch is open, and has been sent all that has happened to its objects on the server `api`.
    pub(super) fn is_current(&self, api: &Api) -> bool {
        let cursors = self.open_cursors();
        if !self.interrupted.lock().is_empty() {
            return false;
        }
        // A list can take a tenth of a second while the server's cache catches up with etcd, so they go side by side.
        thread::scope(|scope| {
            let checks: Vec<_> = cursors.iter().map(|cursor| scope.spawn(|| cursor.is_current(api))).collect();
            checks.into_iter().all(|check| check.join().unwrap_or(false))
        })
    }

    fn open_cursors(&self) -> Vec<Arc<Cursor>> {
        self.cursors.lock().iter().filter_map(Weak::upgrade).collect()
    }
}

impl Cursor {
    /// Whether its objects are now as they were at the version that it has reached. Comparing the two lists shows
    /// deletions too, which leave no version behind.
    fn is_current(&self, api: &Api) -> bool {
        let Some(reached) = self.version() else { return false };
        let then = self.versions_listed(api, &format!("resourceVersion={reached}&resourceVersionMatch=Exact"));
        then.is_some() && then == self.versions_listed(api, "")
    }

    /// The version of its last event, or else the one that it started from.
    fn version(&self) -> Option<String> {
        let Some(events) = self.last_events.lock().clone() else { return self.request.parameter("resourceVersion") };
        let last: Value = serde_json::from_str(str::from_utf8(&events).ok()?.lines().next_back()?).ok()?;
        Some(last["object"]["metadata"]["resourceVersion"].as_str()?.to_owned())
    }

    /// The UID and the version of each object that the watch selects, in a list with this further `query`.
    fn versions_listed(&self, api: &Api, query: &str) -> Option<HashSet<String>> {
        let mut selectors = form_urlencoded::Serializer::new(String::new());
        for name in ["labelSelector", "fieldSelector"] {
            selectors.append_pair(name, &self.request.parameter(name).unwrap_or_default());
        }
        let list = api.list_metadata(&format!("{}?{}&{query}", self.request.path(), selectors.finish())).ok()?;
        let identity = |object: &Value| {
            format!("{} {}", text(&object["metadata"]["uid"]), text(&object["metadata"]["resourceVersion"]))
        };
        Some(entries(&list["items"]).iter().map(identity).collect())
    }
}
