//! The binding and the Works of each key, which form its group. All but the latest groups to change are packed.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use vitals_core::{
    Binding, Kind, Work,
    decide::{Key, Memo},
};

use super::{
    name_hash::NameHash,
    packed::{BindingAndWorks, Damaged, Packed},
    placements::Severity,
};

/// The objects of one [`Key`], and the few facts about them that must be known without unpacking.
///
/// A large fleet has 100,000 of these, so every byte counts.
#[derive(Default)]
pub(crate) struct Group {
    form: Form,
    /// The kind of its template, or else of its first manifest.
    pub(crate) kind: Option<Kind>,
    /// How many Works it has.
    pub(crate) works: usize,
    /// The number of clusters that its binding is in, if that has application failover.
    pub(crate) failover_clusters: Option<u32>,
    /// The severity of the worst verdict that its binding has stored.
    pub(crate) worst: Option<Severity>,
    /// The application that its binding has stored.
    pub(crate) application: Option<Arc<str>>,
    /// What its last reconcile has left for the next.
    pub(crate) memo: Option<Arc<Memo>>,
}

enum Form {
    Unpacked(Box<BindingAndWorks>),
    Packed(Packed),
}

impl Default for Form {
    fn default() -> Self {
        Self::Unpacked(Box::default())
    }
}

impl Group {
    pub(crate) fn objects(&self) -> Result<BindingAndWorks, Damaged> {
        match &self.form {
            Form::Unpacked(objects) => Ok(BindingAndWorks::clone(objects)),
            Form::Packed(packed) => packed.unpack(),
        }
    }

    fn pack(&mut self) {
        if let Form::Unpacked(objects) = &self.form
            && let Some(packed) = Packed::new(objects)
        {
            self.form = Form::Packed(packed);
        }
    }
}

pub(crate) struct Groups {
    by_key: HashMap<Arc<Key>, Group>,
    /// The groups that are not packed, oldest first.
    unpacked: VecDeque<UnpackedGroup>,
    /// How many objects those have in all, and how many they may have.
    unpacked_objects: usize,
    budget: usize,
    /// Set if a group could not be unpacked. What is known can then no longer be trusted.
    damage: Option<Damaged>,
    /// One copy of each kind, for all its groups to share.
    kinds: HashSet<Kind>,
}

struct UnpackedGroup {
    key: Arc<Key>,
    /// How many objects it had when it was unpacked.
    objects: usize,
}

impl Groups {
    /// Leaves up to `budget` bindings and Works unpacked.
    pub(super) fn new(budget: usize) -> Self {
        Self {
            by_key: HashMap::new(),
            unpacked: VecDeque::new(),
            unpacked_objects: 0,
            budget,
            damage: None,
            kinds: HashSet::new(),
        }
    }

    pub(crate) fn get(&self, key: &Key) -> Option<&Group> {
        self.by_key.get(key)
    }

    pub(super) fn get_key_value(&self, key: &Key) -> Option<(&Arc<Key>, &Group)> {
        self.by_key.get_key_value(key)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Arc<Key>, &Group)> {
        self.by_key.iter()
    }

    /// The objects of `key`, which are none if it has no group. Fails once any group has been found damaged.
    pub(crate) fn objects(&mut self, key: &Key) -> Result<BindingAndWorks, Damaged> {
        if self.damage.is_some() {
            return Err(Damaged);
        }
        let Some(group) = self.get(key) else { return Ok(BindingAndWorks::default()) };
        let objects = group.objects();
        if objects.is_err() {
            self.damage = Some(Damaged);
        }
        objects
    }

    pub(crate) fn damage(&self) -> Option<&Damaged> {
        self.damage.as_ref()
    }

    /// Keeps the memo of a reconcile, unless its group has gone meanwhile.
    pub(crate) fn set_memo(&mut self, key: &Key, memo: Memo) {
        if let Some(group) = self.by_key.get_mut(key) {
            group.memo = Some(Arc::new(memo));
        }
    }

    pub(crate) fn forget_memos(&mut self) {
        for group in self.by_key.values_mut() {
            group.memo = None;
        }
    }

    pub(super) fn set_worst(&mut self, key: &Key, worst: Option<Severity>) {
        if let Some(group) = self.by_key.get_mut(key) {
            group.worst = worst;
        }
    }

    /// The one copy of a key that all the maps share.
    pub(super) fn shared_key(&self, key: Key) -> Arc<Key> {
        match self.get_key_value(&key) {
            Some((shared, _)) => shared.clone(),
            None => Arc::new(key),
        }
    }

    /// Returns the version of the binding that it replaces.
    pub(super) fn insert_binding(&mut self, key: &Arc<Key>, binding: Arc<Binding>) -> Option<Arc<Binding>> {
        self.edit(key, |objects| objects.binding.replace(binding))
    }

    pub(super) fn remove_binding(&mut self, key: &Arc<Key>) -> Option<Arc<Binding>> {
        self.edit(key, |objects| objects.binding.take())
    }

    /// Returns the version of the Work that it replaces.
    pub(super) fn insert_work(&mut self, key: &Arc<Key>, work: Arc<Work>) -> Option<Arc<Work>> {
        self.edit(key, |objects| match objects.works.binary_search_by(|known| known.name.cmp(&work.name)) {
            Ok(position) => Some(std::mem::replace(&mut objects.works[position], work)),
            Err(position) => {
                objects.works.insert(position, work);
                None
            }
        })
    }

    pub(super) fn remove_work(&mut self, key: &Arc<Key>, name: NameHash) -> Option<Arc<Work>> {
        self.edit(key, |objects| {
            let position = objects.works.iter().position(|work| NameHash::of(&work.name) == name)?;
            Some(objects.works.remove(position))
        })
    }

    /// Changes the objects of `key`, and leaves them unpacked. A group that is left with none is dropped.
    fn edit<T>(&mut self, key: &Arc<Key>, change: impl FnOnce(&mut BindingAndWorks) -> T) -> T {
        let known = self.by_key.remove(key);
        let was_unpacked = known.as_ref().is_some_and(|group| matches!(group.form, Form::Unpacked(_)));
        let Group { form, worst, memo, .. } = known.unwrap_or_default();
        let mut objects = match form {
            Form::Unpacked(objects) => objects,
            Form::Packed(packed) => Box::new(self.unpack(&packed)),
        };
        let result = change(&mut objects);
        if objects.is_empty() {
            return result;
        }

        let works = objects.works.len();
        let kind = objects.kind().map(|kind| self.shared_kind(kind));
        let failing_over = objects.binding.as_ref().filter(|binding| binding.fails_over);
        let failover_clusters = failing_over.and_then(|binding| binding.clusters.len().try_into().ok());
        let application = objects.binding.as_ref().and_then(|binding| binding.stored_markers().application);
        let group = Group { form: Form::Unpacked(objects), kind, works, failover_clusters, worst, application, memo };
        self.by_key.insert(key.clone(), group);
        if !was_unpacked {
            self.unpacked.push_back(UnpackedGroup { key: key.clone(), objects: works + 1 });
            self.unpacked_objects += works + 1;
            self.pack_oldest();
        }
        result
    }

    /// A group that is damaged counts as empty, since nothing is reconciled any more.
    fn unpack(&mut self, packed: &Packed) -> BindingAndWorks {
        match packed.unpack() {
            Ok(objects) => objects,
            Err(damage) => {
                self.damage = Some(damage);
                BindingAndWorks::default()
            }
        }
    }

    /// Packs groups until the rest fit the budget. The newest is never packed, however many Works it has.
    fn pack_oldest(&mut self) {
        while self.unpacked_objects > self.budget
            && self.unpacked.len() > 1
            && let Some(oldest) = self.unpacked.pop_front()
        {
            self.unpacked_objects -= oldest.objects;
            if let Some(group) = self.by_key.get_mut(&oldest.key) {
                group.pack();
            }
        }
    }

    fn shared_kind(&mut self, kind: &Kind) -> Kind {
        if let Some(shared) = self.kinds.get(kind) {
            return shared.clone();
        }
        self.kinds.insert(kind.clone());
        kind.clone()
    }
}
