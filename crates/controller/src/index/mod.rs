//! What is known of the fleet, and which reconcile each change calls for. It does no I/O, and calls nothing.
//!
//! ```text
//! member object --annotations--> Work --annotations--> binding --spec.resource--> template
//!   (Cache)                      '------------- Group -------------'               (Cache)
//! ```

mod cache;
mod members;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

pub(crate) use cache::{Cached, Source};
pub(crate) use members::Members;
use vitals_core::{
    Binding, Kind, Name, Version, Work,
    decide::{Key, Memo, Target},
};

use crate::{client::Seen, queue::Lane};

pub(crate) struct Index {
    pub(crate) members: Members,
    works: HashMap<Name, Arc<Work>>,
    groups: HashMap<Key, Group>,
    kinds: HashMap<Kind, Usage>,
    caches: BTreeMap<Source, cache::Cache>,
    changes: Changes,
}

/// What has changed since it was last asked.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) woken: Vec<(Key, Kind, Lane)>,
    /// Kinds that have come into use, or gone out of it, in some cluster.
    pub(crate) kinds: Vec<Kind>,
}

/// The objects of one [`Key`].
#[derive(Default)]
pub(crate) struct Group {
    pub(crate) binding: Option<Arc<Binding>>,
    pub(crate) works: Vec<Arc<Work>>,
    pub(crate) memo: Option<Arc<Memo>>,
}

/// Where one kind is propagated.
#[derive(Default)]
struct Usage {
    /// By cluster, the Works that collect status from an object of this kind.
    works: HashMap<Arc<str>, HashSet<Name>>,
    /// By template, its binding.
    bindings: HashMap<Name, Name>,
}

impl Group {
    pub(crate) fn kind(&self) -> Option<&Kind> {
        let of_works = || self.works.iter().flat_map(|work| work.manifests.iter().flatten()).next();
        self.binding.as_ref().map(|binding| &binding.template).or_else(of_works).map(|object| &object.kind)
    }
}

impl Index {
    pub(crate) fn new(members: Members) -> Self {
        let (works, groups, kinds, caches, changes) = Default::default();
        Self { members, works, groups, kinds, caches, changes }
    }

    pub(crate) fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.changes)
    }

    pub(crate) fn group(&self, key: &Key) -> Option<&Group> {
        self.groups.get(key)
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = (&Key, &Group)> {
        self.groups.iter()
    }

    pub(crate) fn remember(&mut self, key: &Key, memo: Memo) {
        self.groups.get_mut(key).into_iter().zip([memo]).for_each(|(group, memo)| group.memo = Some(memo.into()));
    }

    pub(crate) fn forget_memos(&mut self) {
        self.groups.values_mut().for_each(|group| group.memo = None);
    }

    pub(crate) fn work_version(&self, name: &Name) -> Option<&Version> {
        self.works.get(name).map(|work| &work.version)
    }

    pub(crate) fn binding_version(&self, name: &Name) -> Option<&Version> {
        Some(&self.groups.get(&Key::Binding(name.clone()))?.binding.as_ref()?.version)
    }

    /// Stores a Work, or forgets it. With a `lane`, its group is reconciled.
    pub(crate) fn set_work(&mut self, name: &Name, work: Option<Work>, lane: Option<Lane>) {
        let new = work.map(Arc::new);
        let old = match &new {
            Some(work) => self.works.insert(work.name.clone(), work.clone()),
            None => self.works.remove(name),
        };
        let (was, is) = (old.as_deref().map(Key::of), new.as_deref().map(Key::of));
        if !old.iter().flat_map(|work| work.member_objects()).eq(new.iter().flat_map(|work| work.member_objects())) {
            if let Some(work) = &old {
                self.index_work(work, false);
            }
            if let Some(work) = &new {
                self.index_work(work, true);
            }
        }
        if let Some(key) = &was {
            self.wake(key, lane);
            self.groups.get_mut(key).into_iter().for_each(|group| group.works.retain(|work| work.name != *name));
        }
        if let Some((key, work)) = is.as_ref().zip(new) {
            let works = &mut self.groups.entry(key.clone()).or_default().works;
            works.insert(works.partition_point(|known| known.name < work.name), work);
            self.wake(key, lane);
        }
        if let Some(key) = &was {
            self.drop_if_empty(key);
        }
    }

    fn index_work(&mut self, work: &Work, present: bool) {
        for (_, object) in work.member_objects() {
            let by_cluster = &mut self.kinds.entry(object.kind.clone()).or_default().works;
            let works = by_cluster.entry(work.cluster.clone()).or_default();
            let was_empty = works.is_empty();
            _ = if present { works.insert(work.name.clone()) } else { works.remove(&work.name) };
            if was_empty || works.is_empty() {
                by_cluster.retain(|_, works| !works.is_empty());
                self.changes.kinds.push(object.kind.clone());
            }
        }
    }

    /// Stores a binding, or forgets it. With a `lane`, its group is reconciled.
    pub(crate) fn set_binding(&mut self, name: &Name, binding: Option<Binding>, lane: Option<Lane>) {
        let (key, new) = (Key::Binding(name.clone()), binding.map(Arc::new));
        self.wake(&key, lane);
        let old = std::mem::replace(&mut self.groups.entry(key.clone()).or_default().binding, new.clone());
        if old.as_ref().map(|binding| &binding.template) != new.as_ref().map(|binding| &binding.template) {
            if let Some(binding) = &old {
                self.index_binding(binding, false);
            }
            if let Some(binding) = &new {
                self.index_binding(binding, true);
            }
        }
        self.wake(&key, lane);
        self.drop_if_empty(&key);
    }

    fn index_binding(&mut self, Binding { template, name, .. }: &Binding, present: bool) {
        let bindings = &mut self.kinds.entry(template.kind.clone()).or_default().bindings;
        let was_empty = bindings.is_empty();
        if present {
            bindings.insert(template.name.clone(), name.clone());
        } else if bindings.get(&template.name) == Some(name) {
            bindings.remove(&template.name);
        }
        self.changes.kinds.extend((was_empty || bindings.is_empty()).then(|| template.kind.clone()));
    }

    /// Stores an object that was `written` or fetched, unless the watch has already brought something later. The reply
    /// to a write of a Work or a binding has only its metadata.
    pub(crate) fn refresh(
        &mut self,
        kind: &Kind,
        seen: &Seen<'_>,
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
        } else if *kind == Binding::kind(name.namespace.is_empty()) {
            let binding = if let Some(Target::Binding(binding)) = written {
                binding.at(seen.version.clone())
            } else {
                Binding::parse(seen.json)?
            };
            self.binding_version(name).is_some_and(is_later).then(|| self.set_binding(name, Some(binding), lane));
        } else {
            self.refresh_template(kind, seen);
        }
        Ok(())
    }

    /// Forgets the Works that a list did not have.
    pub(crate) fn keep_works(&mut self, present: &HashSet<Name>) {
        for name in self.works.keys().filter(|name| !present.contains(name)).cloned().collect::<Vec<_>>() {
            self.set_work(&name, None, Some(Lane::Live));
        }
    }

    /// Forgets the bindings of one scope that a list did not have.
    pub(crate) fn keep_bindings(&mut self, cluster_scoped: bool, present: &HashSet<Name>) {
        let names = self.groups.values().filter_map(|group| Some(&group.binding.as_ref()?.name));
        let gone = names.filter(|name| name.namespace.is_empty() == cluster_scoped && !present.contains(name));
        for name in gone.cloned().collect::<Vec<_>>() {
            self.set_binding(&name, None, Some(Lane::Live));
        }
    }

    fn drop_if_empty(&mut self, key: &Key) {
        if self.groups.get(key).is_some_and(|group| group.binding.is_none() && group.works.is_empty()) {
            self.groups.remove(key);
        }
    }

    pub(crate) fn wake(&mut self, key: &Key, lane: Option<Lane>) {
        let kind = self.groups.get(key).and_then(Group::kind);
        self.changes.woken.extend(kind.zip(lane).map(|(kind, lane)| (key.clone(), kind.clone(), lane)));
    }

    /// The sources of `kind` that some Work or binding names.
    pub(crate) fn sources(&self, kind: &Kind) -> impl Iterator<Item = Source> {
        let clusters = self.kinds.get(kind).into_iter().flat_map(|usage| {
            usage.works.keys().cloned().map(Some).chain((!usage.bindings.is_empty()).then_some(None))
        });
        clusters.map(|cluster| Source { kind: kind.clone(), cluster })
    }

    /// The groups that read the objects of these sources, in order.
    pub(crate) fn readers(&self, sources: impl IntoIterator<Item = Source>) -> Vec<Key> {
        let mut keys = Vec::new();
        for Source { kind, cluster } in sources {
            let Some(usage) = self.kinds.get(&kind) else { continue };
            let works = cluster.as_ref().and_then(|cluster| usage.works.get(cluster)).into_iter().flatten();
            keys.extend(works.filter_map(|name| self.works.get(name)).map(|work| Key::of(work)));
            keys.extend(usage.bindings.values().take_while(|_| cluster.is_none()).cloned().map(Key::Binding));
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn wake_readers(&mut self, source: &Source) {
        for key in self.readers([source.clone()]) {
            self.wake(&key, Some(Lane::Sweep));
        }
    }
}
