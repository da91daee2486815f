//! Which keys read which collections. That says what to watch, and whom a change of a watched object concerns.

use std::{collections::HashMap, sync::Arc};

use vitals_core::{Binding, Kind, Work, decide::Key};

use super::{collection::Collection, name_hash::NameHash};

/// The keys that read one collection. In a member each is filed under the name of its Work there, and on the control
/// plane under the name of its template.
type KeysByName = HashMap<NameHash, Arc<Key>>;

#[derive(Default)]
pub(crate) struct Readers {
    /// By kind and then by cluster. No map in it is empty.
    by_kind: HashMap<Kind, HashMap<Option<Arc<str>>, KeysByName>>,
    /// The kinds of the collections that have got their first reader or lost their last.
    changed_kinds: Vec<Kind>,
}

impl Readers {
    /// Every kind that some Work or binding names.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.by_kind.keys()
    }

    pub(crate) fn has_kind(&self, kind: &Kind) -> bool {
        self.by_kind.contains_key(kind)
    }

    /// The collections of `kind` that some Work or binding names.
    pub(crate) fn collections(&self, kind: &Kind) -> impl Iterator<Item = Collection> {
        let clusters = self.by_kind.get(kind).into_iter().flat_map(HashMap::keys);
        clusters.map(|cluster| Collection { kind: kind.clone(), cluster: cluster.clone() })
    }

    /// The keys that read a collection, in order.
    pub(crate) fn of_collection(&self, collection: &Collection) -> Vec<Arc<Key>> {
        distinct_keys(self.keys_by_name(collection))
    }

    /// The keys that read any collection of `kind`, in order.
    pub(crate) fn of_kind(&self, kind: &Kind) -> Vec<Arc<Key>> {
        distinct_keys(self.by_kind.get(kind).into_iter().flat_map(HashMap::values))
    }

    /// The key that reads a member's collection by way of the Work with the name `work`.
    pub(super) fn by_work(&self, in_member: &Collection, work: NameHash) -> Option<&Arc<Key>> {
        self.keys_by_name(in_member)?.get(&work)
    }

    /// The key that reads the template of `kind` with the name `template`.
    pub(super) fn by_template(&self, kind: &Kind, template: NameHash) -> Option<&Arc<Key>> {
        self.keys_by_name(&Collection::on_control_plane(kind))?.get(&template)
    }

    /// The kinds that have come into use, or gone out of it, on some server since the last call.
    pub(crate) fn take_changed_kinds(&mut self) -> Vec<Kind> {
        std::mem::take(&mut self.changed_kinds)
    }

    pub(super) fn add_work(&mut self, work: &Work, key: &Arc<Key>) {
        for object in work.member_objects() {
            self.insert(&Collection::in_member(&object.kind, &work.cluster), NameHash::of(&work.name), key);
        }
    }

    pub(super) fn remove_work(&mut self, work: &Work) {
        for object in work.member_objects() {
            self.remove(&Collection::in_member(&object.kind, &work.cluster), NameHash::of(&work.name));
        }
    }

    pub(super) fn add_binding(&mut self, binding: &Binding, key: &Arc<Key>) {
        let templates = Collection::on_control_plane(&binding.template.kind);
        self.insert(&templates, NameHash::of(&binding.template.name), key);
    }

    /// Does nothing if another binding has taken the template over.
    pub(super) fn remove_binding(&mut self, binding: &Binding, key: &Arc<Key>) {
        let kind = &binding.template.kind;
        let name = NameHash::of(&binding.template.name);
        if self.by_template(kind, name) == Some(key) {
            self.remove(&Collection::on_control_plane(kind), name);
        }
    }

    fn keys_by_name(&self, collection: &Collection) -> Option<&KeysByName> {
        self.by_kind.get(&collection.kind)?.get(&collection.cluster)
    }

    fn insert(&mut self, collection: &Collection, name: NameHash, key: &Arc<Key>) {
        let by_cluster = self.by_kind.entry(collection.kind.clone()).or_default();
        let keys = by_cluster.entry(collection.cluster.clone()).or_default();
        if keys.is_empty() {
            self.changed_kinds.push(collection.kind.clone());
        }
        keys.insert(name, key.clone());
    }

    fn remove(&mut self, collection: &Collection, name: NameHash) {
        let Some(by_cluster) = self.by_kind.get_mut(&collection.kind) else { return };
        let Some(keys) = by_cluster.get_mut(&collection.cluster) else { return };
        keys.remove(&name);
        if keys.is_empty() {
            by_cluster.remove(&collection.cluster);
            self.changed_kinds.push(collection.kind.clone());
        }
        if by_cluster.is_empty() {
            self.by_kind.remove(&collection.kind);
        }
    }
}

fn distinct_keys<'a>(maps: impl IntoIterator<Item = &'a KeysByName>) -> Vec<Arc<Key>> {
    let mut keys: Vec<_> = maps.into_iter().flat_map(HashMap::values).cloned().collect();
    // Equal keys share one allocation, and addresses are much quicker to compare than names.
    keys.sort_unstable_by_key(Arc::as_ptr);
    keys.dedup_by_key(|key| Arc::as_ptr(key));
    keys.sort_unstable();
    keys
}
