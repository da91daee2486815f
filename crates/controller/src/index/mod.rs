//! What is known of the fleet, and which reconcile each change calls for. It does no I/O, and calls nothing.
//!
//! ```text
//! member object --annotations--> Work --annotations--> binding --spec.resource--> template
//!   (Cache)                      '------------- Group -------------'               (Cache)
//! ```
//!
//! Its memory follows the number of objects and the size of their statuses. Specs are kept only in [`Bodies`].

mod bodies;
mod cache;
mod groups;
mod members;
mod packed;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{BuildHasher, RandomState},
    sync::{Arc, LazyLock},
    time::Instant,
};

use bodies::Bodies;
pub use bodies::{Cached, parse};
pub use cache::Source;
pub(crate) use groups::{Group, Harm, Objects};
pub use members::Members;
use packed::Damaged;
use vitals_client::RawObject;
use vitals_core::{
    Binding, BindingScope, Health, Kind, Name, State, Version, Work,
    decide::{Key, Memo, Target},
};

use crate::queue::Lane;

/// Stands for a name in a fifth of the room. The hash has a secret key, so nobody can choose names that collide.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Id(u64);

impl Id {
    fn of(name: &Name) -> Self {
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(KEY.hash_one(name))
    }
}

pub struct Index {
    pub members: Members,
    groups: groups::Groups,
    /// The key and the version of each Work, and of each binding.
    works: HashMap<Id, (Arc<Key>, Version)>,
    bindings: HashMap<Id, (Arc<Key>, Version)>,
    kinds: HashMap<Kind, Usage>,
    caches: BTreeMap<Source, cache::Cache>,
    bodies: Bodies,
    /// The kinds that some server is listing, and when any list last brought an object.
    listing: (HashSet<Kind>, Option<Instant>),
    /// When the control plane could last be read again after it could not. No member counts as unseen from before then.
    reading_since: Option<Instant>,
    changes: Changes,
}

/// What has changed since it was last asked.
#[derive(Default)]
pub struct Changes {
    pub(crate) woken: Vec<Woken>,
    /// Kinds that have come into use, or gone out of it, in some cluster.
    pub kinds: Vec<Kind>,
}

/// A key that is to be reconciled.
pub(crate) struct Woken {
    pub key: Arc<Key>,
    pub kind: Kind,
    pub(crate) lane: Lane,
    /// The member in which something has changed, if it is one member.
    pub cluster: Option<Arc<str>>,
}

/// Where one kind is propagated, and how it fares by what its bindings have stored.
#[derive(Default)]
struct Usage {
    /// By cluster, the Works that collect status from an object of this kind; with no cluster, by template, its binding.
    readers: HashMap<Option<Arc<str>>, HashMap<Id, Arc<Key>>>,
    placements: Placements,
}

/// How many placements have each health, and in each cluster each state. A failure to place a template at all counts
/// under a cluster with no name.
#[derive(Clone, Default)]
pub(crate) struct Placements {
    pub healths: HashMap<Health, usize>,
    pub states: HashMap<(String, State), usize>,
    /// By cluster, how many have failed and do not serve.
    pub down: HashMap<String, usize>,
    /// By cluster, how many are Unknown because no one has seen it lately.
    pub unseen: HashMap<String, usize>,
}

impl Index {
    pub fn new(members: Members) -> Self {
        let (groups, works, bindings, kinds, caches, bodies, listing, changes) = Default::default();
        Self { members, groups, works, bindings, kinds, caches, bodies, listing, reading_since: None, changes }
    }

    /// Sets how many bytes of whole objects are kept.
    pub fn set_budget(&mut self, bytes: usize) {
        self.bodies.budget = bytes;
    }

    pub(crate) fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.changes)
    }

    pub(crate) fn group(&self, key: &Key) -> Option<&Group> {
        self.groups.all.get(key)
    }

    /// The binding and the Works of `key`. `None` once anything in the index has been found damaged.
    pub fn objects(&mut self, key: &Key) -> Option<Objects> {
        match self.group(key).map(Group::objects).transpose() {
            Ok(objects) => Some(objects.unwrap_or_default()).filter(|_| self.groups.damage.is_none()),
            Err(damage) => {
                self.groups.damage = Some(damage);
                None
            }
        }
    }

    pub(crate) fn damage(&self) -> Option<&Damaged> {
        self.groups.damage.as_ref()
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = (&Arc<Key>, &Group)> {
        self.groups.all.iter()
    }

    /// For each kind that is propagated, how its placements fare.
    pub(crate) fn placements(&self) -> impl Iterator<Item = (&Kind, &Placements)> {
        self.kinds.iter().filter(|(_, usage)| !usage.readers.is_empty()).map(|(kind, usage)| (kind, &usage.placements))
    }

    pub fn remember(&mut self, key: &Key, memo: Memo) {
        if let Some(group) = self.groups.all.get_mut(key) {
            group.memo = Some(memo.into());
        }
    }

    pub(crate) fn forget_memos(&mut self) {
        self.groups.all.values_mut().for_each(|group| group.memo = None);
    }

    pub(crate) fn work_version(&self, name: &Name) -> Option<&Version> {
        self.works.get(&Id::of(name)).map(|(_, version)| version)
    }

    pub(crate) fn binding_version(&self, name: &Name) -> Option<&Version> {
        self.bindings.get(&Id::of(name)).map(|(_, version)| version)
    }

    /// Stores a Work, or forgets it. With a `lane`, its group is reconciled.
    pub(crate) fn set_work(&mut self, name: &Name, work: Option<Work>, lane: Option<Lane>) {
        self.replace_work(Id::of(name), work.map(Arc::new), lane);
    }

    fn replace_work(&mut self, id: Id, new: Option<Arc<Work>>, lane: Option<Lane>) {
        let take = |works: &mut Vec<Arc<Work>>| works.extract_if(.., |work| Id::of(&work.name) == id).next();
        let (is, mut old) = (new.as_deref().map(Key::of), None);
        if let Some((was, _)) = self.works.remove(&id).filter(|(was, _)| Some(&**was) != is.as_ref()) {
            self.wake(&was, lane);
            if let Some(work) = self.groups.change(&was, |(_, works)| take(works)).1 {
                self.link_work(&work, None);
            }
        }
        let Some((key, work)) = is.zip(new) else { return };
        let (key, ()) = self.groups.change(&key, |(_, works)| {
            let place = works.partition_point(|known| known.name < work.name);
            match works.get_mut(place).filter(|known| known.name == work.name) {
                Some(known) => old = Some(std::mem::replace(known, work.clone())),
                None => works.insert(place, work.clone()),
            }
        });
        if !old.iter().flat_map(|old| old.member_objects()).eq(work.member_objects()) {
            old.inspect(|old| self.link_work(old, None));
            self.link_work(&work, Some(&key));
        }
        self.wake_in(&key, lane, Some(&work.cluster));
        self.works.insert(id, (key, work.version.clone()));
    }

    fn link_work(&mut self, work: &Work, key: Option<&Arc<Key>>) {
        for object in work.member_objects() {
            self.link(&object.kind, Some(work.cluster.clone()), Id::of(&work.name), key);
        }
    }

    /// Notes that `key` reads a source of `kind` by way of a Work or a template, or that nothing does by that way.
    fn link(&mut self, kind: &Kind, cluster: Option<Arc<str>>, by: Id, key: Option<&Arc<Key>>) {
        let by_cluster = &mut self.kinds.entry(kind.clone()).or_default().readers;
        let readers = by_cluster.entry(cluster).or_default();
        let was_empty = readers.is_empty();
        _ = match key {
            Some(key) => readers.insert(by, key.clone()),
            None => readers.remove(&by),
        };
        if was_empty || readers.is_empty() {
            by_cluster.retain(|_, readers| !readers.is_empty());
            self.changes.kinds.push(kind.clone());
        }
    }

    /// Stores a binding, or forgets it. With a `lane`, its group is reconciled.
    pub(crate) fn set_binding(&mut self, name: &Name, binding: Option<Binding>, lane: Option<Lane>) {
        let (key, new) = (Key::Binding(name.clone()), binding.map(Arc::new));
        self.wake(&key, lane.filter(|_| new.is_none()));
        let (key, old) = self.groups.change(&key, |(binding, _)| std::mem::replace(binding, new.clone()));
        let moved = old.as_ref().map(|binding| &binding.template) != new.as_ref().map(|binding| &binding.template);
        if let Some(binding @ Binding { template, .. }) = old.as_deref() {
            self.count(binding, usize::saturating_sub);
            let id = Id::of(&template.name);
            if moved && self.reader(&template.kind, None, id) == Some(&key) {
                self.link(&template.kind, None, id, None);
            }
        }
        let worst = new.as_ref().and_then(|binding| self.count(binding, usize::saturating_add));
        self.groups.all.get_mut(&key).into_iter().for_each(|group| group.worst = worst);
        self.wake(&key, lane);
        let Some(Binding { template, version, .. }) = new.as_deref() else {
            return drop(self.bindings.remove(&Id::of(name)));
        };
        self.link(&template.kind, None, Id::of(&template.name), Some(&key));
        self.bindings.insert(Id::of(name), (key, version.clone()));
    }

    /// Counts the placements of a binding in or out, and returns the worst harm.
    fn count(&mut self, binding: &Binding, by: fn(usize, usize) -> usize) -> Option<Harm> {
        let Placements { healths, states, down, unseen } =
            &mut self.kinds.entry(binding.template.kind.clone()).or_default().placements;
        for stored in binding.stored_healths() {
            healths.entry(stored.health).and_modify(|count| *count = by(*count, 1)).or_insert(1);
        }
        let copy_verdicts = binding.stored_verdicts()?;
        for (cluster, verdict) in copy_verdicts.all() {
            states.entry((cluster.into(), verdict.state)).and_modify(|count| *count = by(*count, 1)).or_insert(1);
            if verdict.is_stale() {
                unseen.entry(cluster.into()).and_modify(|count| *count = by(*count, 1)).or_insert(1);
            }
            if verdict.is_down() {
                down.entry(cluster.into()).and_modify(|count| *count = by(*count, 1)).or_insert(1);
            }
        }
        copy_verdicts.all().map(|(_, verdict)| Harm::of(verdict)).min()
    }

    /// Stores an object that was `written` or fetched, unless the watch has already brought something later. The reply
    /// to a write of a Work or a binding has only its metadata.
    pub fn refresh(
        &mut self,
        kind: &Kind,
        seen: &RawObject<'_>,
        written: Option<Target>,
        lane: Option<Lane>,
    ) -> serde_json::Result<()> {
        let (name, is_later) = (&seen.name, |known: &Version| *known < seen.version);
        if *kind == Work::kind() {
            let work = if let Some(Target::Work(work)) = written {
                work.at(seen.version.clone())
            } else {
                Work::parse(seen.json)?
            };
            self.work_version(name).is_some_and(is_later).then(|| self.set_work(name, Some(work), lane));
        } else if *kind == BindingScope::of(name).kind() {
            let binding = if let Some(Target::Binding(binding)) = written {
                binding.at(seen.version.clone())
            } else {
                Binding::parse(seen.json)?
            };
            self.binding_version(name).is_some_and(is_later).then(|| self.set_binding(name, Some(binding), lane));
        } else {
            self.refresh_template(kind, seen, written.is_some());
        }
        Ok(())
    }

    /// Forgets the Works that a list did not have.
    pub(crate) fn keep_works(&mut self, present: &HashSet<Name>) {
        let present: HashSet<_> = present.iter().map(Id::of).collect();
        for id in self.works.keys().filter(|id| !present.contains(id)).copied().collect::<Vec<_>>() {
            self.replace_work(id, None, Some(Lane::Live));
        }
    }

    /// Forgets the bindings of one scope that a list did not have.
    pub(crate) fn keep_bindings(&mut self, scope: BindingScope, present: &HashSet<Name>) {
        let names = self.bindings.values().map(|(key, _)| key.name());
        let gone = names.filter(|name| BindingScope::of(name) == scope && !present.contains(name));
        for name in gone.cloned().collect::<Vec<_>>() {
            self.set_binding(&name, None, Some(Lane::Live));
        }
    }

    pub(crate) fn wake(&mut self, key: &Key, lane: Option<Lane>) {
        self.wake_in(key, lane, None);
    }

    /// Wakes a key for something that has just changed in `cluster`.
    pub(crate) fn wake_for(&mut self, key: &Key, cluster: &Arc<str>) {
        self.wake_in(key, Some(Lane::Live), Some(cluster));
    }

    fn wake_in(&mut self, key: &Key, lane: Option<Lane>, cluster: Option<&Arc<str>>) {
        let woken = lane.and_then(|lane| {
            let (key, group) = self.groups.all.get_key_value(key)?;
            Some(Woken { key: key.clone(), kind: group.kind.clone()?, lane, cluster: cluster.cloned() })
        });
        self.changes.woken.extend(woken);
    }

    /// The sources of `kind` that some Work or binding names.
    pub(crate) fn sources(&self, kind: &Kind) -> impl Iterator<Item = Source> {
        let clusters = self.kinds.get(kind).into_iter().flat_map(|usage| usage.readers.keys().cloned());
        clusters.map(|cluster| Source { kind: kind.clone(), cluster })
    }

    fn reader(&self, kind: &Kind, cluster: Option<&Arc<str>>, by: Id) -> Option<&Arc<Key>> {
        self.kinds.get(kind)?.readers.get(&cluster.cloned())?.get(&by)
    }

    /// The groups that read the objects of these sources, in order.
    pub(crate) fn readers(&self, sources: impl IntoIterator<Item = Source>) -> Vec<Arc<Key>> {
        let readers =
            sources.into_iter().filter_map(|Source { kind, cluster }| self.kinds.get(&kind)?.readers.get(&cluster));
        let mut keys: Vec<_> = readers.flat_map(HashMap::values).cloned().collect();
        keys.sort_unstable_by_key(Arc::as_ptr);
        keys.dedup_by_key(|key| Arc::as_ptr(key));
        keys.sort_unstable();
        keys
    }

    fn wake_readers(&mut self, source: &Source) {
        for key in self.readers([source.clone()]) {
            self.wake(&key, Some(Lane::Sweep));
        }
    }
}
