//! Member objects and templates, held as compressed JSON: they are large, many, and seldom read.

use std::{collections::HashMap, sync::Arc, time::Instant};

use serde_json::Value;
use vitals_core::{Kind, Name, Reference, Version, json::digest_of};

use super::{Fleet, key_of};
use crate::{
    client::{self, Change, Resource, Seen},
    queue::{Key, Lane},
};

/// The objects of one kind in one member, or with no cluster, its templates on the control plane.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    pub(crate) kind: Kind,
    pub(crate) cluster: Option<Arc<str>>,
}

/// One stored object. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Cached {
    pub(crate) version: Version,
    /// Of the whole text. A version alone would not do: a member may be replaced by another of the same name.
    pub(crate) digest: u64,
    /// A digest of the name of the Work that it says it came from.
    work: u64,
    compressed: Arc<[u8]>,
}

impl Cached {
    pub(crate) fn new(seen: &Seen<'_>) -> Self {
        Self {
            version: seen.version.clone(),
            digest: digest_of(&seen.json),
            work: digest_of(&seen.work.as_ref()),
            compressed: lz4_flex::compress_prepend_size(seen.json.as_bytes()).into(),
        }
    }

    pub(crate) fn came_from(&self, work: &Name) -> bool {
        self.work == digest_of(&Some(work))
    }

    /// The whole object, as one of `kind`.
    pub(crate) fn parse(&self, kind: &Kind) -> Result<Arc<Value>, String> {
        let text = lz4_flex::decompress_size_prepended(&self.compressed).map_err(|error| error.to_string())?;
        let mut object: serde_json::Map<_, _> =
            serde_json::from_slice(&text).map_err(|error| format!("the object cannot be read: {error}"))?;
        object.entry("apiVersion").or_insert_with(|| kind.api_version().into());
        object.entry("kind").or_insert_with(|| kind.name().into());
        Ok(Arc::new(object.into()))
    }
}

pub(super) struct Cache {
    pub(super) state: State,
    pub(super) objects: HashMap<Name, Cached>,
    resource: Option<Arc<Resource>>,
    /// How often the server was asked about the kind; its schema may have changed each time.
    discoveries: u64,
}

pub(super) enum State {
    Listing(Instant),
    Synced,
    Failed(client::Error),
}

/// The answer to looking for an object.
pub(crate) enum Found {
    Object {
        object: Cached,
        resource: Arc<Resource>,
        discoveries: u64,
    },
    /// It does not exist, or is another process's to watch.
    Absent,
    /// Its watch has been listing since this time.
    NotYet(Instant),
    /// Its watch is failing, so that nothing is known.
    Unavailable {
        error: client::Error,
        resource: Option<Arc<Resource>>,
    },
}

impl Fleet {
    /// Looks for a member object in `cluster`, or with none, for a template.
    pub(crate) fn find(&self, cluster: Option<&Arc<str>>, wanted: &Reference) -> Found {
        if let Some(cluster) = cluster {
            if !self.serves(cluster) {
                return Found::Absent;
            }
            if let Some(Err(reason)) = self.client(cluster) {
                return Found::Unavailable { error: client::Error::Unreachable(reason.clone()), resource: None };
            }
        }
        let Some(cache) = self.caches.get(&Source { kind: wanted.kind.clone(), cluster: cluster.cloned() }) else {
            return Found::NotYet(Instant::now());
        };
        match (&cache.state, cache.objects.get(&wanted.name), cache.resource.clone()) {
            (State::Listing(since), ..) => Found::NotYet(*since),
            (State::Failed(error), _, resource) => Found::Unavailable { error: error.clone(), resource },
            (State::Synced, Some(object), Some(resource)) => {
                Found::Object { object: object.clone(), resource, discoveries: cache.discoveries }
            }
            (State::Synced, ..) => Found::Absent,
        }
    }

    /// The sources that passes need to read.
    pub(crate) fn wanted_sources(&self) -> Vec<Source> {
        let mut wanted = Vec::new();
        for (kind, state) in &self.kinds {
            let clusters = state.works.keys().filter(|cluster| state.plan.reads_members() && self.serves(cluster));
            wanted.extend(clusters.map(|cluster| Source { kind: kind.clone(), cluster: Some(cluster.clone()) }));
            if state.plan.aggregate.is_some() && !state.bindings.is_empty() {
                wanted.push(Source { kind: kind.clone(), cluster: None });
            }
        }
        wanted
    }

    pub(crate) fn open_cache(&mut self, source: &Source) {
        let state = State::Listing(Instant::now());
        self.caches.insert(source.clone(), Cache { state, objects: HashMap::new(), resource: None, discoveries: 0 });
    }

    pub(crate) fn close_cache(&mut self, source: &Source) {
        self.caches.remove(source);
        self.wake_readers(source);
    }

    /// Stores a template that was just written or fetched, without waiting for the watch.
    pub(crate) fn refresh_template(&mut self, kind: &Kind, seen: &Seen<'_>) {
        let cache = self.caches.get_mut(&Source { kind: kind.clone(), cluster: None });
        let known = cache.and_then(|cache| cache.objects.get_mut(&seen.name));
        if let Some(known) = known.filter(|known| known.version < seen.version) {
            *known = Cached::new(seen);
        }
    }

    /// Takes in what the watch of `source` reports.
    pub(crate) fn observe(&mut self, source: &Source, change: Change<'_>) {
        let Some(cache) = self.caches.get_mut(source) else { return };
        match change {
            Change::Listing if matches!(cache.state, State::Failed(_)) => {}
            Change::Listing => cache.state = State::Listing(Instant::now()),
            Change::Resumed => {
                cache.state = State::Synced;
                tracing::info!(kind = %source.kind, cluster = source.cluster.as_deref(), "watching again");
                self.note_reachability(source);
                self.wake_readers(source);
            }
            Change::Served(resource) => {
                cache.discoveries += 1;
                cache.resource = Some(resource.clone());
                if source.cluster.is_none() && matches!(cache.state, State::Synced) {
                    self.wake_readers(source);
                }
            }
            Change::Listed(seen) => {
                let object = Cached::new(&seen);
                cache.objects.insert(seen.name, object);
            }
            Change::Synced(present) => {
                cache.objects.retain(|name, _| present.contains(name));
                if matches!(std::mem::replace(&mut cache.state, State::Synced), State::Failed(_)) {
                    tracing::info!(kind = %source.kind, cluster = source.cluster.as_deref(), "watching again");
                }
                self.review_listed(source);
                self.note_reachability(source);
                self.wake_readers(source);
            }
            Change::Updated(seen) => {
                if cache.objects.get(&seen.name).is_none_or(|known| known.version < seen.version) {
                    cache.objects.insert(seen.name.clone(), Cached::new(&seen));
                    self.wake_reader(source, &seen);
                }
            }
            Change::Deleted(seen) => _ = cache.objects.remove(&seen.name),
            Change::Failed(error) => {
                let before = std::mem::replace(&mut cache.state, State::Failed(error.clone()));
                if !matches!(before, State::Failed(before) if before == *error) {
                    tracing::warn!(kind = %source.kind, cluster = source.cluster.as_deref(), "cannot watch: {error}");
                    self.note_reachability(source);
                    self.wake_readers(source);
                }
            }
        }
    }

    fn wake_reader(&self, source: &Source, seen: &Seen<'_>) {
        let key = match source.cluster {
            Some(_) => seen.work.as_ref().and_then(|name| self.works.get(name)).map(|work| key_of(work)),
            None => {
                self.kinds.get(&source.kind).and_then(|state| state.bindings.get(&seen.name)).cloned().map(Key::Binding)
            }
        };
        if let Some(key) = &key {
            self.wake(key, Some(Lane::Live));
        }
    }
}
