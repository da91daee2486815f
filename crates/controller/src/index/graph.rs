//! The Works and the bindings, how they relate to each other and to the objects that they name, and which keys are due
//! for a reconcile.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use vitals_core::{Binding, Kind, Name, Version, Work, decide::Key};

use super::{
    collection::Collection, groups::Groups, name_hash::NameHash, placements::PlacementCounts, readers::Readers,
};
use crate::queue::{Lane, Wakeup};

/// Whether storing a Work or a binding calls for a reconcile.
#[derive(Clone, Copy)]
pub(crate) enum Wake {
    In(Lane),
    /// Vitals' own write is never a trigger.
    No,
}

pub(crate) struct Graph {
    pub(crate) groups: Groups,
    pub(crate) readers: Readers,
    works: HashMap<NameHash, KeyAndVersion>,
    bindings: HashMap<NameHash, KeyAndVersion>,
    placements: HashMap<Kind, PlacementCounts>,
    wakeups: Vec<Wakeup>,
}

/// What is known of a Work or a binding without unpacking its group.
struct KeyAndVersion {
    key: Arc<Key>,
    version: Version,
}

impl Graph {
    /// Leaves up to `unpacked_objects` bindings and Works unpacked.
    pub(super) fn new(unpacked_objects: usize) -> Self {
        Self {
            groups: Groups::new(unpacked_objects),
            readers: Readers::default(),
            works: HashMap::new(),
            bindings: HashMap::new(),
            placements: HashMap::new(),
            wakeups: Vec::new(),
        }
    }

    pub(crate) fn work_version(&self, name: &Name) -> Option<&Version> {
        self.works.get(&NameHash::of(name)).map(|known| &known.version)
    }

    pub(crate) fn binding_version(&self, name: &Name) -> Option<&Version> {
        self.bindings.get(&NameHash::of(name)).map(|known| &known.version)
    }

    pub(crate) fn placements(&self, kind: &Kind) -> PlacementCounts {
        self.placements.get(kind).cloned().unwrap_or_default()
    }

    pub(crate) fn store_work(&mut self, work: Work, wake: Wake) {
        let work = Arc::new(work);
        let name = NameHash::of(&work.name);
        let key = self.groups.shared_key(Key::of(&work));
        let has_changed_group = self.works.get(&name).is_some_and(|known| known.key != key);
        if has_changed_group {
            self.forget_work(name, wake);
        }

        let before = self.groups.insert_work(&key, work.clone());
        let objects_before = before.iter().flat_map(|before| before.member_objects());
        if !objects_before.eq(work.member_objects()) {
            if let Some(before) = &before {
                self.readers.remove_work(before);
            }
            self.readers.add_work(&work, &key);
        }
        if let Wake::In(lane) = wake {
            self.wake(&key, lane, Some(&work.cluster));
        }
        self.works.insert(name, KeyAndVersion { key, version: work.version.clone() });
    }

    /// Stores a Work from the reply to a request, unless the watch has already brought that version, a later one or
    /// the Work's deletion.
    pub(super) fn refresh_work(&mut self, work: Work, wake: Wake) {
        if self.work_version(&work.name).is_some_and(|known| *known < work.version) {
            self.store_work(work, wake);
        }
    }

    pub(crate) fn remove_work(&mut self, name: &Name) {
        self.forget_work(NameHash::of(name), Wake::In(Lane::Live));
    }

    /// Removes the Works that a list did not have.
    pub(crate) fn retain_works(&mut self, listed: &HashSet<Name>) {
        let listed: HashSet<_> = listed.iter().map(NameHash::of).collect();
        let gone: Vec<_> = self.works.keys().filter(|name| !listed.contains(name)).copied().collect();
        for name in gone {
            self.forget_work(name, Wake::In(Lane::Live));
        }
    }

    fn forget_work(&mut self, name: NameHash, wake: Wake) {
        let Some(KeyAndVersion { key, .. }) = self.works.remove(&name) else { return };
        // This comes first, since the group may go with its last Work.
        if let Wake::In(lane) = wake {
            self.wake(&key, lane, None);
        }
        if let Some(work) = self.groups.remove_work(&key, name) {
            self.readers.remove_work(&work);
        }
    }

    pub(crate) fn store_binding(&mut self, binding: Binding, wake: Wake) {
        let binding = Arc::new(binding);
        let key = self.groups.shared_key(Key::Binding(binding.name.clone()));
        if let Some(before) = self.groups.insert_binding(&key, binding.clone()) {
            self.placements_of(&before).subtract(&before);
            if before.template != binding.template {
                self.readers.remove_binding(&before, &key);
            }
        }
        let worst = self.placements_of(&binding).add(&binding);
        self.groups.set_worst(&key, worst);
        self.readers.add_binding(&binding, &key);
        if let Wake::In(lane) = wake {
            self.wake(&key, lane, None);
        }
        self.bindings.insert(NameHash::of(&binding.name), KeyAndVersion { key, version: binding.version.clone() });
    }

    /// Does for a binding what [`Self::refresh_work`] does for a Work.
    pub(super) fn refresh_binding(&mut self, binding: Binding, wake: Wake) {
        if self.binding_version(&binding.name).is_some_and(|known| *known < binding.version) {
            self.store_binding(binding, wake);
        }
    }

    pub(crate) fn remove_binding(&mut self, name: &Name) {
        let key = self.groups.shared_key(Key::Binding(name.clone()));
        // This comes first, since the group may go with its binding.
        self.wake(&key, Lane::Live, None);
        if let Some(binding) = self.groups.remove_binding(&key) {
            self.placements_of(&binding).subtract(&binding);
            self.readers.remove_binding(&binding, &key);
        }
        self.groups.set_worst(&key, None);
        self.bindings.remove(&NameHash::of(name));
    }

    pub(crate) fn retain_bindings(&mut self, keep: impl Fn(&Name) -> bool) {
        let names = self.bindings.values().map(|known| known.key.name());
        let gone: Vec<_> = names.filter(|name| !keep(name)).cloned().collect();
        for name in gone {
            self.remove_binding(&name);
        }
    }

    /// The counts that the placements of `binding` are part of.
    fn placements_of(&mut self, binding: &Binding) -> &mut PlacementCounts {
        self.placements.entry(binding.template.kind.clone()).or_default()
    }

    /// The keys that have become due for a reconcile since the last call.
    pub(crate) fn take_wakeups(&mut self) -> Vec<Wakeup> {
        std::mem::take(&mut self.wakeups)
    }

    /// Wakes a key in the live lane, for something that has just changed in `cluster`.
    pub(crate) fn wake_live(&mut self, key: &Key, cluster: &Arc<str>) {
        self.wake(key, Lane::Live, Some(cluster));
    }

    /// Wakes the key of a Work in the live lane, since its object in a member's collection has just changed.
    pub(super) fn wake_live_by_work(&mut self, in_member: &Collection, work: NameHash) {
        if let Some(key) = self.readers.by_work(in_member, work).cloned() {
            self.wake(&key, Lane::Live, in_member.cluster.as_ref());
        }
    }

    /// Wakes the key of a template in the live lane, since that template has just changed.
    pub(super) fn wake_live_by_template(&mut self, kind: &Kind, template: NameHash) {
        if let Some(key) = self.readers.by_template(kind, template).cloned() {
            self.wake(&key, Lane::Live, None);
        }
    }

    /// Wakes every key that reads a collection, in the sweep lane.
    pub(super) fn sweep_collection(&mut self, collection: &Collection) {
        for key in self.readers.of_collection(collection) {
            self.wake(&key, Lane::Sweep, None);
        }
    }

    /// Wakes every key that reads anything in a member, in the sweep lane.
    pub(super) fn sweep_member(&mut self, cluster: &Arc<str>) {
        let collections: Vec<_> = self.readers.kinds().map(|kind| Collection::in_member(kind, cluster)).collect();
        for collection in &collections {
            self.sweep_collection(collection);
        }
    }

    /// Wakes every key in order, in the sweep lane.
    pub(crate) fn sweep_all(&mut self) {
        let mut keys: Vec<_> = self.groups.iter().map(|(key, _)| key.clone()).collect();
        keys.sort_unstable();
        for key in &keys {
            self.wake(key, Lane::Sweep, None);
        }
    }

    /// `cluster` is the member in which something has changed, if it is one member.
    ///
    /// A key that has no group, or whose Works name no object, has nothing to reconcile.
    fn wake(&mut self, key: &Key, lane: Lane, cluster: Option<&Arc<str>>) {
        if let Some((key, group)) = self.groups.get_key_value(key)
            && let Some(kind) = &group.kind
        {
            self.wakeups.push(Wakeup { key: key.clone(), kind: kind.clone(), lane, cluster: cluster.cloned() });
        }
    }
}
