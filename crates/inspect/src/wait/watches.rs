//! Watching the awaited templates and their bindings, to know when to look again.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use futures::future::join_all;
use serde_json::Value;
use vitals_client::{Change, Scope};
use vitals_core::{BindingScope, Kind, Name, Reference};

use super::gate::is_job;
use crate::{
    pace::Pace,
    read::{bindings::usual_name, connection::Connection},
};

pub(super) struct Watches {
    /// The names of the objects that matter, by kind and namespace.
    watched: BTreeMap<(Kind, Arc<str>), HashSet<Name>>,
    pub(super) pace: Pace,
    /// The last status of each awaited Job. Its TTL may delete it as soon as that says that it has ended.
    job_statuses: RefCell<HashMap<Name, Value>>,
}

impl Watches {
    pub(super) fn new(templates: impl Iterator<Item = Reference>) -> Self {
        let mut watched = BTreeMap::<_, HashSet<_>>::new();
        for template in templates {
            let binding_name = Name::new(&template.name.namespace, &usual_name(&template));
            let binding = Reference { kind: BindingScope::of(&binding_name).kind(), name: binding_name };
            for Reference { kind, name } in [template, binding] {
                watched.entry((kind, name.namespace.clone())).or_default().insert(name);
            }
        }
        Self { watched, pace: Pace::new(), job_statuses: RefCell::default() }
    }

    /// Watches for ever. A watch that fails only costs time, since the looks go on without it.
    pub(super) async fn follow(&self, connection: &Connection<'_>) {
        let watches =
            self.watched.iter().map(|((kind, namespace), names)| self.watch(connection, kind, namespace, names));
        join_all(watches).await;
    }

    async fn watch(&self, connection: &Connection<'_>, kind: &Kind, namespace: &str, names: &HashSet<Name>) {
        let mut scope = Scope { namespace: namespace.into(), metadata_only: !is_job(kind), ..Scope::default() };
        if let [only] = Vec::from_iter(names)[..] {
            scope.name = only.name.to_string();
        }
        let mut is_current = false;
        let report = |change: Change<'_>| match change {
            Change::Listed(raw) | Change::Updated(raw) | Change::Deleted(raw) if names.contains(&raw.name) => {
                if is_job(kind) {
                    self.note_job(&raw.name, &serde_json::from_str(raw.json).unwrap_or_default());
                }
                self.pace.note_change();
            }
            Change::Synced(_) | Change::Resumed => {
                is_current = true;
                self.pace.note_change();
            }
            // A watch that the user may not make fails again and again, and that is no news.
            Change::Failed(_) if is_current => {
                is_current = false;
                self.pace.note_change();
            }
            _ => {}
        };
        connection.client.watch(kind, &scope, report).await;
    }

    pub(super) fn note_job(&self, name: &Name, job: &Value) {
        self.job_statuses.borrow_mut().insert(name.clone(), job["status"].clone());
    }

    /// Null if the Job was never seen.
    pub(super) fn last_job_status(&self, name: &Name) -> Value {
        self.job_statuses.borrow().get(name).cloned().unwrap_or_default()
    }
}
