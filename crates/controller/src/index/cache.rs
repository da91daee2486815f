//! Member objects and templates, held as compressed JSON: they are large, many, and seldom read.

use std::{collections::HashMap, sync::Arc, time::Instant};

use http::StatusCode;
use vitals_core::{
    Kind, Name, Reference, Version, Work,
    decide::{Key, Object, Served, Sight},
    json::digest_of,
};

use super::Index;
use crate::{
    client::{Change, Client, Error, Resource, Seen},
    queue::Lane,
};

/// The objects of one kind in one member, or with no cluster, its templates on the control plane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Source {
    pub(crate) kind: Kind,
    pub(crate) cluster: Option<Arc<str>>,
}

/// One stored object. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Cached {
    version: Version,
    /// Of the whole text. A version alone would not do: a member may be replaced by another of the same name.
    digest: u64,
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

    /// What it shows as a template, or as the member object of `work`.
    pub(crate) fn sight(object: Option<&Self>, work: Option<&Work>, served: &Arc<Served>) -> Sight {
        let object = object.filter(|object| work.is_none_or(|work| object.work == digest_of(&Some(&work.name))));
        object.map_or(Sight::Absent, |object| Sight::Present(object.version.clone(), object.digest, served.clone()))
    }

    /// The whole object, as one of `kind`.
    pub(crate) fn parse(&self, kind: &Kind) -> Option<Object> {
        let text = lz4_flex::decompress_size_prepended(&self.compressed).ok()?;
        let mut object: serde_json::Map<_, _> = serde_json::from_slice(&text).ok()?;
        // Items of a list may lack these, and an object's metadata alone comes as another kind.
        object.insert("apiVersion".into(), kind.api_version().into());
        object.insert("kind".into(), kind.name().into());
        Some(Object::new(self.version.clone(), Arc::new(object.into())))
    }
}

pub(super) struct Cache {
    state: State,
    objects: HashMap<Name, Cached>,
    resource: Option<(Arc<Resource>, Arc<Served>)>,
}

enum State {
    Listing(Instant),
    Synced,
    /// Since when, and for a kind that is not served, whether another version of it is.
    Failed(Error, Instant, Option<bool>),
}

impl Index {
    /// What is seen of the member object of `work`, or with none, of a template. With `last_seen`, a member that cannot
    /// be reached shows what it last had.
    pub(crate) fn sight(&self, work: Option<&Work>, object: &Reference, last_seen: bool, now: Instant) -> Sight {
        let cluster = work.map(|work| &work.cluster);
        if cluster.is_some_and(|cluster| !self.members.serves(cluster)) {
            return Sight::Unwatched;
        }
        if let Some(since) = cluster.and_then(|cluster| self.members.unusable_since(cluster)) {
            return Sight::Unreachable(since);
        }
        let Some(cache) = self.caches.get(&Source { kind: object.kind.clone(), cluster: cluster.cloned() }) else {
            return Sight::Listing(now);
        };
        match (&cache.state, cache.objects.get(&object.name), &cache.resource) {
            (State::Listing(since), ..) => Sight::Listing(*since),
            (State::Synced, found, Some((_, served))) => Cached::sight(found, work, served),
            (State::Synced | State::Failed(.., Some(false)), ..) => Sight::Absent,
            (State::Failed(..), found @ Some(_), Some((_, served))) if last_seen => Cached::sight(found, work, served),
            (State::Failed(_, since, Some(true)), ..) => Sight::Unserved(*since),
            (State::Failed(error, ..), _, Some((resource, _))) if work.is_none() && error.is(StatusCode::FORBIDDEN) => {
                let written = resource.rule(if resource.has_status { "/status" } else { "" }, "patch");
                let read = resource.rule("", "get, list, watch");
                Sight::Forbidden(format!("Vitals may not read this kind; add {read} and {written} to its ClusterRole"))
            }
            (State::Failed(_, since, _), ..) => Sight::Unreachable(*since),
        }
    }

    pub(crate) fn object(&self, source: &Source, name: &Name) -> Option<Cached> {
        self.caches.get(source)?.objects.get(name).cloned()
    }

    /// How the server of `source` last served its kind.
    pub(crate) fn resource(&self, source: &Source) -> Option<Arc<Resource>> {
        Some(self.caches.get(source)?.resource.as_ref()?.0.clone())
    }

    /// Whether a member that is watched for `kind` has yet to list it or to fail.
    pub(crate) fn is_listing(&self, kind: &Kind) -> bool {
        self.sources(kind).any(|source| {
            let watched =
                |cluster: &Arc<str>| self.members.serves(cluster) && self.members.unusable_since(cluster).is_none();
            source.cluster.as_ref().is_some_and(watched)
                && self.caches.get(&source).is_none_or(|cache| matches!(cache.state, State::Listing(_)))
        })
    }

    /// For each member that has listed `kind`, the version of its newest object.
    pub(crate) fn newest(&self, kind: &Kind) -> Vec<(Arc<str>, Version)> {
        let listed = self
            .caches
            .iter()
            .filter(|(source, cache)| source.kind == *kind && !matches!(cache.state, State::Listing(_)));
        let newest = |cache: &Cache| cache.objects.values().map(|object| &object.version).max().cloned();
        listed.filter_map(|(source, cache)| source.cluster.clone().zip(newest(cache))).collect()
    }

    pub(crate) fn open_cache(&mut self, source: &Source, now: Instant) {
        self.caches
            .insert(source.clone(), Cache { state: State::Listing(now), objects: HashMap::new(), resource: None });
    }

    pub(crate) fn close_cache(&mut self, source: &Source) {
        self.caches.remove(source);
        self.wake_readers(source);
    }

    /// Sets how a member is reached, or with `None`, forgets it. What the old client found says nothing of the new one.
    pub(crate) fn set_client(&mut self, cluster: &Arc<str>, client: Option<Result<Client, String>>, now: Instant) {
        self.members.set_client(cluster, client, now);
        self.caches.retain(|source, _| source.cluster.as_ref() != Some(cluster));
        self.note_reachability(cluster);
        for kind in self.kinds.keys().cloned().collect::<Vec<_>>() {
            self.wake_readers(&Source { kind, cluster: Some(cluster.clone()) });
        }
    }

    pub(super) fn refresh_template(&mut self, kind: &Kind, seen: &Seen<'_>) {
        let cache = self.caches.get_mut(&Source { kind: kind.clone(), cluster: None });
        let known = cache.and_then(|cache| cache.objects.get_mut(&seen.name));
        if let Some(known) = known.filter(|known| known.version < seen.version) {
            *known = Cached::new(seen);
        }
    }

    /// Notes whether a server that does not serve the version of `source` serves another.
    pub(crate) fn set_other_version(&mut self, source: &Source, served: bool) {
        if let Some(Cache { state: State::Failed(Error::NoSuchKind(_), _, known), .. }) = self.caches.get_mut(source)
            && known.replace(served) != Some(served)
        {
            self.wake_readers(source);
        }
    }

    /// Takes in what the watch of `source` reports.
    pub(crate) fn observe(&mut self, source: &Source, change: Change<'_>, now: Instant) {
        let Some(cache) = self.caches.get_mut(source) else { return };
        let (kind, cluster) = (&source.kind, source.cluster.as_deref());
        let state = match change {
            Change::Listing if matches!(cache.state, State::Synced) => return cache.state = State::Listing(now),
            Change::Listing => return,
            Change::Served(resource) => {
                let discoveries = cache.resource.as_ref().map_or(0, |(_, served)| served.discoveries) + 1;
                cache.resource =
                    Some((resource.clone(), Served::new(resource.to_string(), resource.has_status, discoveries)));
                if cluster.is_none() && matches!(cache.state, State::Synced) {
                    self.wake_readers(source);
                }
                return;
            }
            Change::Listed(seen) => return drop(cache.objects.insert(seen.name.clone(), Cached::new(&seen))),
            Change::Updated(seen) => {
                if cache.objects.get(&seen.name).is_none_or(|known| known.version < seen.version) {
                    let before = cache.objects.insert(seen.name.clone(), Cached::new(&seen));
                    // The Work that it no longer names has lost it.
                    if before.is_some_and(|before| before.work != digest_of(&seen.work.as_ref())) && cluster.is_some() {
                        self.wake_readers(source);
                    }
                    self.wake_reader(source, &seen);
                }
                return;
            }
            Change::Deleted(seen) => {
                cache.objects.remove(&seen.name);
                return self.wake_reader(source, &seen);
            }
            Change::Synced(present) => {
                cache.objects.retain(|name, _| present.contains(name));
                State::Synced
            }
            Change::Resumed => State::Synced,
            Change::Failed(error) => match &cache.state {
                State::Failed(before, ..) if before == error => return,
                State::Failed(_, since, _) => State::Failed(error.clone(), *since, None),
                _ => State::Failed(error.clone(), now, None),
            },
        };
        match (std::mem::replace(&mut cache.state, state), &cache.state) {
            (_, State::Failed(error, ..)) => tracing::warn!(%kind, cluster, "cannot watch: {error}"),
            (State::Failed(..), _) => tracing::info!(%kind, cluster, "watching again"),
            _ => {}
        }
        source.cluster.iter().for_each(|cluster| self.note_reachability(cluster));
        self.wake_readers(source);
    }

    fn wake_reader(&mut self, source: &Source, seen: &Seen<'_>) {
        let key = match source.cluster {
            Some(_) => seen.work.as_ref().and_then(|name| self.works.get(name)).map(|work| Key::of(work)),
            None => {
                self.kinds.get(&source.kind).and_then(|usage| usage.bindings.get(&seen.name)).cloned().map(Key::Binding)
            }
        };
        if let Some(key) = &key {
            self.wake(key, Some(Lane::Live));
        }
    }

    /// For each member whose watches have an answer, or have failed, why they do not work, if they do not.
    pub(crate) fn reachability(&self) -> HashMap<&Arc<str>, Option<String>> {
        let mut found: HashMap<_, _> =
            self.members.unusable().map(|(cluster, cause)| (cluster, Some(cause.into()))).collect();
        for (source, cache) in &self.caches {
            let trouble = match &cache.state {
                State::Listing(_) => continue,
                // The member answered; it only lacks the CRD.
                State::Synced | State::Failed(Error::NoSuchKind(_), ..) => None,
                State::Failed(error, ..) => Some(error).filter(|error| !error.is(StatusCode::NOT_FOUND)),
            };
            if let Some(known) = source.cluster.as_ref().map(|cluster| found.entry(cluster).or_default()) {
                *known = known.take().or_else(|| trouble.map(ToString::to_string));
            }
        }
        found
    }

    fn note_reachability(&mut self, cluster: &Arc<str>) {
        if let Some(trouble) = self.reachability().remove(cluster) {
            self.members.note(cluster, trouble.as_deref());
        }
    }

    /// Finds again what a standby kept to itself, for a new leader to tell.
    pub(crate) fn retell_members(&mut self) {
        self.members.forget_findings();
        let found: Vec<_> =
            self.reachability().into_iter().map(|(cluster, trouble)| (cluster.clone(), trouble)).collect();
        for (cluster, trouble) in found {
            self.members.note(&cluster, trouble.as_deref());
        }
    }
}
