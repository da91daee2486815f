//! The bindings, as watches keep them.

use std::{cell::RefCell, collections::HashMap};

use futures::future::join_all;
use vitals_client::Change;
use vitals_core::{Binding, Kind, Name};

use crate::{
    pace::Pace,
    read::{bindings::BindingSource, connection::Connection},
};

/// By the kind of binding, what its watch has brought.
#[derive(Default)]
pub(super) struct WatchedBindings(RefCell<HashMap<Kind, OfKind>>);

#[derive(Default)]
struct OfKind {
    bindings: HashMap<Name, Binding>,
    is_current: bool,
}

impl WatchedBindings {
    /// Watches the `sources` for ever, and tells `pace` of each change.
    pub(super) async fn follow(&self, connection: &Connection<'_>, sources: &[BindingSource], pace: &Pace) {
        self.0.replace(sources.iter().map(|source| (source.kind.clone(), OfKind::default())).collect());
        let watch = async |source: &BindingSource| {
            let report = |change: Change<'_>| {
                let mut by_kind = self.0.borrow_mut();
                let of_kind = by_kind.entry(source.kind.clone()).or_default();
                let was_current = of_kind.is_current;
                let has_failed = matches!(change, Change::Failed(_));
                of_kind.apply(change, source, connection);
                // A list that is under way, and a failure that goes on, are no news.
                if of_kind.is_current != was_current || (of_kind.is_current && !has_failed) {
                    pace.note_change();
                }
            };
            connection.client.watch(&source.kind, &source.scope, report).await
        };
        join_all(sources.iter().map(watch)).await;
    }

    /// False before the watches have listed, and while one fails.
    pub(super) fn are_current(&self) -> bool {
        let by_kind = self.0.borrow();
        !by_kind.is_empty() && by_kind.values().all(|of_kind| of_kind.is_current)
    }

    pub(super) fn for_each(&self, take: impl FnMut(&Binding)) {
        self.0.borrow().values().flat_map(|of_kind| of_kind.bindings.values()).for_each(take);
    }
}

impl OfKind {
    fn apply(&mut self, change: Change<'_>, source: &BindingSource, connection: &Connection<'_>) {
        match change {
            Change::Listed(raw) | Change::Updated(raw) => {
                match connection.parse_or_warn(&source.kind, &raw, Binding::parse) {
                    Some(binding) => self.bindings.insert(raw.name, binding),
                    None => self.bindings.remove(&raw.name),
                };
            }
            Change::Deleted(raw) => {
                self.bindings.remove(&raw.name);
            }
            Change::Synced(listed) => {
                self.bindings.retain(|name, _| listed.contains(name));
                self.is_current = true;
            }
            Change::Resumed => self.is_current = true,
            Change::Listing => self.is_current = false,
            // Someone who may list these but not watch them has them listed for each look.
            Change::Failed(error) => self.is_current = self.bindings.is_empty() && source.can_do_without(error),
            Change::Served(_) => {}
        }
    }
}
