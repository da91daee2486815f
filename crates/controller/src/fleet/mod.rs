//! Everything that the controller knows, and which pass each change calls for. No I/O happens here.
//!
//! ```text
//! member object --annotations--> Work --annotations--> binding --spec.resource--> template
//!   (Cache)                      '------------- Group -------------'               (Cache)
//! ```

mod cache;
mod census;
mod hold;
mod members;
mod plan;
mod sweep;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

pub(crate) use cache::{Cached, Found, Source};
pub(crate) use hold::{Counting, ToCount};
pub(crate) use plan::Plan;
pub(crate) use sweep::{Progress, Tally};
use tokio::sync::{Notify, mpsc};
use vitals_core::{Binding, Kind, Name, Version, Work, record::Entry};
use vitals_interpreter::Registry;

use crate::{
    Options,
    events::Events,
    metrics::Metrics,
    pass::Memo,
    queue::{Key, Lane, Queue},
};

/// How the fleet's state asks for things to be done.
pub(crate) struct Outlets {
    pub(crate) queue: Arc<Queue>,
    pub(crate) events: Events,
    pub(crate) metrics: Arc<Metrics>,
    /// Other watches may be needed.
    pub(crate) demand: Arc<Notify>,
    /// The record of kinds may have changed.
    pub(crate) record: Arc<Notify>,
}

pub(crate) struct Fleet {
    options: Arc<Options>,
    outlets: Outlets,
    registry: Registry,
    works: HashMap<Name, Arc<Work>>,
    groups: HashMap<Key, Group>,
    kinds: HashMap<Kind, KindState>,
    sweeps: HashMap<Kind, sweep::Sweep>,
    caches: HashMap<Source, cache::Cache>,
    members: members::Members,
    /// The control plane's watches that are not current, and whether passes must wait for each.
    lagging: HashMap<usize, bool>,
    /// While leading, where to ask for a hold's count.
    leading: Option<mpsc::UnboundedSender<Counting>>,
    /// Grows with each sweep, to tell the passes that began before it.
    epoch: u64,
}

/// The objects of one [`Key`].
#[derive(Default)]
struct Group {
    binding: Option<Arc<Binding>>,
    works: Vec<Arc<Work>>,
    memo: Option<Arc<Memo>>,
}

/// One kind that is propagated, scripted or recorded.
struct KindState {
    plan: Arc<Plan>,
    entry: Entry,
    /// For each status operation, the digest of the rule that the last sweep was for.
    swept_for: [Option<Arc<str>>; 3],
    /// By cluster, the Works that collect status from an object of this kind.
    works: HashMap<Arc<str>, HashSet<Name>>,
    /// By template, its binding.
    bindings: HashMap<Name, Name>,
}

fn key_of(work: &Work) -> Key {
    work.binding.clone().map_or_else(|| Key::Work(work.name.clone()), Key::Binding)
}

impl Group {
    fn kind(&self) -> Option<&Kind> {
        let of_works = || self.works.iter().flat_map(|work| work.manifests.iter().flatten()).next();
        self.binding.as_ref().map(|binding| &binding.template).or_else(of_works).map(|object| &object.kind)
    }
}

impl Fleet {
    pub(crate) fn new(options: Arc<Options>, outlets: Outlets) -> Self {
        Self {
            options,
            outlets,
            registry: Registry::default(),
            works: HashMap::new(),
            groups: HashMap::new(),
            kinds: HashMap::new(),
            sweeps: HashMap::new(),
            caches: HashMap::new(),
            members: members::Members::default(),
            lagging: HashMap::new(),
            leading: None,
            epoch: 0,
        }
    }

    /// Notes that the control plane's watch number `feed` is not current. If it is `vital`, passes wait for it: they
    /// would otherwise write results of inputs that are known to be old.
    pub(crate) fn lags(&mut self, feed: usize, vital: bool) {
        self.lagging.insert(feed, vital);
        self.apply_pause();
    }

    /// Notes that a watch is current, and tells whether all are.
    pub(crate) fn caught_up(&mut self, feed: usize) -> bool {
        self.lagging.remove(&feed);
        self.apply_pause();
        self.lagging.is_empty()
    }

    fn apply_pause(&self) {
        self.outlets.queue.pause(self.lagging.values().any(|vital| *vital));
    }

    /// The binding and the Works of `key`, as they are now.
    pub(crate) fn group(&self, key: &Key) -> (Option<Arc<Binding>>, Vec<Arc<Work>>) {
        self.groups.get(key).map(|group| (group.binding.clone(), group.works.clone())).unwrap_or_default()
    }

    /// What the last pass over `key` left for the next.
    pub(crate) fn memo(&self, key: &Key) -> Memo {
        self.groups.get(key).and_then(|group| group.memo.as_deref()).cloned().unwrap_or_default()
    }

    pub(crate) fn remember(&mut self, key: &Key, memo: Memo) {
        if let Some(group) = self.groups.get_mut(key) {
            group.memo = Some(Arc::new(memo));
        }
    }

    pub(crate) fn work_version(&self, name: &Name) -> Option<&Version> {
        self.works.get(name).map(|work| &work.version)
    }

    pub(crate) fn binding_version(&self, name: &Name) -> Option<&Version> {
        self.binding(name).map(|binding| &binding.version)
    }

    fn binding(&self, name: &Name) -> Option<&Arc<Binding>> {
        self.groups.get(&Key::Binding(name.clone()))?.binding.as_ref()
    }

    /// Stores a Work, or forgets it. With a `lane`, its group gets a pass.
    pub(crate) fn set_work(&mut self, name: &Name, work: Option<Work>, lane: Option<Lane>) {
        let new = work.map(Arc::new);
        let old = match &new {
            Some(work) => self.works.insert(work.name.clone(), work.clone()),
            None => self.works.remove(name),
        };
        let (was, is) = (old.as_deref().map(key_of), new.as_deref().map(key_of));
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
            self.groups.entry(key.clone()).or_default().works.push(work);
            self.wake(key, lane);
        }
        if let Some(key) = &was {
            self.drop_if_empty(key);
        }
    }

    fn index_work(&mut self, work: &Work, present: bool) {
        for (_, object) in work.member_objects() {
            let by_cluster = &mut self.kind_state(&object.kind).works;
            let works = by_cluster.entry(work.cluster.clone()).or_default();
            let was_empty = works.is_empty();
            if present {
                works.insert(work.name.clone());
            } else {
                works.remove(&work.name);
            }
            if was_empty || works.is_empty() {
                by_cluster.retain(|_, works| !works.is_empty());
                self.outlets.demand.notify_one();
            }
        }
    }

    /// Stores a binding, or forgets it. With a `lane`, its group gets a pass.
    pub(crate) fn set_binding(&mut self, name: &Name, binding: Option<Binding>, lane: Option<Lane>) {
        let key = Key::Binding(name.clone());
        let new = binding.map(Arc::new);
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

    fn index_binding(&mut self, binding: &Binding, present: bool) {
        let bindings = &mut self.kind_state(&binding.template.kind).bindings;
        let was_empty = bindings.is_empty();
        if present {
            bindings.insert(binding.template.name.clone(), binding.name.clone());
        } else if bindings.get(&binding.template.name) == Some(&binding.name) {
            bindings.remove(&binding.template.name);
        }
        if was_empty || bindings.is_empty() {
            self.outlets.demand.notify_one();
        }
    }

    /// Forgets the Works that a list did not have.
    pub(crate) fn keep_works(&mut self, present: &HashSet<Name>) {
        let gone: Vec<_> = self.works.keys().filter(|name| !present.contains(name)).cloned().collect();
        for name in gone {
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

    fn wake(&self, key: &Key, lane: Option<Lane>) {
        if let Some((lane, kind)) = lane.and_then(|lane| Some((lane, self.groups.get(key)?.kind()?))) {
            self.outlets.queue.push(key, kind, lane);
        }
    }

    /// The groups that read the objects of `source`.
    fn readers(&self, source: &Source) -> Vec<Key> {
        let Some(state) = self.kinds.get(&source.kind) else { return Vec::new() };
        match &source.cluster {
            None => state.bindings.values().cloned().map(Key::Binding).collect(),
            Some(cluster) => {
                let names = state.works.get(cluster).into_iter().flatten();
                names.filter_map(|name| self.works.get(name)).map(|work| key_of(work)).collect()
            }
        }
    }

    fn wake_readers(&self, source: &Source) {
        for key in self.readers(source) {
            self.wake(&key, Some(Lane::Sweep));
        }
    }

    /// Every group that has an object of `kind`.
    fn keys_of(&self, kind: &Kind) -> HashSet<Key> {
        let clusters = self.kinds.get(kind).into_iter().flat_map(|state| state.works.keys().cloned().map(Some));
        clusters.chain([None]).flat_map(|cluster| self.readers(&Source { kind: kind.clone(), cluster })).collect()
    }
}
