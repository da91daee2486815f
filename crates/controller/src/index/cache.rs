//! What the watches show of member objects and templates.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use http::StatusCode;
use vitals_client::{Change, Client, Error, RawObject, Resource};
use vitals_core::{
    Kind, Name, Reference, Work,
    decide::{Presence, remaining},
    evaluation::Served,
};

use super::{Cached, Id, Index, bodies::Mark};
use crate::queue::Lane;

/// Lists that bring nothing for this long no longer hold a sweep back.
const LIST_PATIENCE: Duration = Duration::from_secs(3);
/// A larger object costs more to send than to ask for, and a page holds few of them.
const LARGE_OBJECT: u64 = 32 << 10;

/// The objects of one kind in one member, or with no cluster, its templates on the control plane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub kind: Kind,
    pub cluster: Option<Arc<str>>,
}

pub(super) struct Cache {
    state: State,
    objects: HashMap<Id, Mark>,
    resource: Option<(Arc<Resource>, Arc<Served>)>,
    only_metadata: bool,
    /// How many objects its watch has brought, and the length of their text in all.
    brought: u64,
    brought_bytes: u64,
}

impl Cache {
    fn measure(&mut self, seen: &RawObject<'_>) {
        self.brought += 1;
        self.brought_bytes += seen.json.len() as u64;
    }
}

enum State {
    Listing(Instant),
    Synced,
    /// Since when, and for a kind that is not served, whether another version of it is.
    Failed(Error, Instant, Option<bool>),
}

impl Index {
    /// What is seen of the member object of `work`, or with none, of a template.
    pub fn presence(&self, work: Option<&Work>, object: &Reference, now: Instant) -> Presence {
        let cluster = work.map(|work| &work.cluster);
        let unseen = |since: Instant| self.reading_since.map_or(since, |reading| reading.max(since));
        if let Some(work) = work.filter(|work| !self.members.serves(&work.cluster)) {
            // A verdict that an agent has left behind is this process's to call stale.
            let abandoned = self.members.agentless_since(&work.cluster).filter(|_| work.has_verdict());
            return abandoned.map_or(Presence::Unwatched, |since| Presence::Unreachable(unseen(since)));
        }
        if let Some(since) = cluster.and_then(|cluster| self.members.unusable_since(cluster)) {
            return Presence::Unreachable(unseen(since));
        }
        let source = Source { kind: object.kind.clone(), cluster: cluster.cloned() };
        let Some(cache) = self.caches.get(&source) else { return Presence::Listing(now) };
        match (&cache.state, cache.objects.get(&Id::of(&object.name)), &cache.resource) {
            (State::Listing(since), ..) => Presence::Listing(*since),
            (State::Synced, found, Some((_, served))) => Mark::presence(found, work, served),
            (State::Synced | State::Failed(.., Some(false)), ..) => Presence::Absent,
            (State::Failed(_, since, Some(true)), ..) => Presence::Unserved(unseen(*since)),
            (State::Failed(error, ..), _, Some((resource, _))) if work.is_none() && error.is(StatusCode::FORBIDDEN) => {
                let written = resource.rbac_rule(if resource.has_status { "/status" } else { "" }, "patch");
                let read = resource.rbac_rule("", "get, list, watch");
                Presence::Forbidden(format!(
                    "Vitals may not read this kind; add {read} and {written} to its ClusterRole"
                ))
            }
            (State::Failed(_, since, _), ..) => Presence::Unreachable(unseen(*since)),
        }
    }

    /// The whole object, if it is kept.
    pub fn object(&self, source: &Source, name: &Name) -> Option<Cached> {
        self.bodies.get(source, Id::of(name)).filter(|object| self.is_latest(source, name, object)).cloned()
    }

    /// Whether `object` is the version that the watch of `source` shows.
    pub(crate) fn is_latest(&self, source: &Source, name: &Name, object: &Cached) -> bool {
        let mark = self.caches.get(source).and_then(|cache| cache.objects.get(&Id::of(name)));
        mark.is_some_and(|mark| mark.version == object.mark.version)
    }

    /// Whether the objects of `source` are large on average. They are then best read one by one, since pages would
    /// also bring those that are not needed.
    pub(crate) fn has_large_objects(&self, source: &Source) -> bool {
        self.caches.get(source).is_some_and(|cache| cache.brought_bytes > cache.brought * LARGE_OBJECT)
    }

    /// Keeps a large object that had to be read again, since a copy that is not sound is soon looked at once more.
    pub(crate) fn keep_if_large(&mut self, source: &Source, seen: &RawObject<'_>) {
        let id = Id::of(&seen.name);
        let known = self.caches.get(source).and_then(|cache| cache.objects.get(&id));
        if let Some(mark) = known
            && mark.version == seen.version
            && seen.json.len() as u64 > LARGE_OBJECT
        {
            self.bodies.keep((source, id), mark, seen, true);
        }
    }

    pub(crate) fn has_only_metadata(&self, source: &Source) -> bool {
        self.caches.get(source).is_some_and(|cache| cache.only_metadata)
    }

    pub(crate) fn set_only_metadata(&mut self, source: &Source, only_metadata: bool) {
        self.caches.entry(source.clone()).and_modify(|cache| cache.only_metadata = only_metadata);
    }

    /// Whether the watch of `source` is yet to start, is listing, or is to be tried again. A member that has no usable
    /// credentials is not tried until they change.
    pub(crate) fn is_catching_up(&self, source: &Source) -> bool {
        match self.caches.get(source) {
            Some(cache) => !matches!(cache.state, State::Synced),
            None => source.cluster.as_ref().is_none_or(|cluster| self.members.unusable_since(cluster).is_none()),
        }
    }

    /// How many sources are watched.
    pub(crate) fn watched(&self) -> usize {
        self.caches.len()
    }

    /// For how long sweeps of `kind` are to wait for its lists. They then go through its objects in order, and once.
    pub(crate) fn lists_hold(&self, kind: &Kind, now: Instant) -> Option<Duration> {
        remaining(self.listing.1.filter(|_| self.listing.0.contains(kind))?, LIST_PATIENCE, now)
    }

    fn note_listing(&mut self) {
        let listing = self.caches.iter().filter(|(_, cache)| matches!(cache.state, State::Listing(_)));
        self.listing.0 = listing.map(|(source, _)| source.kind.clone()).collect();
    }

    /// How the server of `source` last served its kind.
    pub fn resource(&self, source: &Source) -> Option<Arc<Resource>> {
        Some(self.caches.get(source)?.resource.as_ref()?.0.clone())
    }

    pub fn open_cache(&mut self, source: &Source, now: Instant) {
        self.caches.insert(
            source.clone(),
            Cache {
                state: State::Listing(now),
                objects: HashMap::new(),
                resource: None,
                only_metadata: false,
                brought: 0,
                brought_bytes: 0,
            },
        );
        self.listing.0.insert(source.kind.clone());
    }

    pub fn close_cache(&mut self, source: &Source) {
        self.caches.remove(source);
        self.bodies.forget(source);
        self.note_listing();
        self.wake_readers(source);
    }

    /// Sets how a member is reached, or with `None`, forgets it. What the old client found says nothing of the new one.
    pub(crate) fn set_client(&mut self, cluster: &Arc<str>, client: Option<Result<Client, String>>, now: Instant) {
        self.members.set_client(cluster, client, now);
        self.caches.retain(|source, _| source.cluster.as_ref() != Some(cluster));
        self.note_reachability(cluster);
        self.wake_member(cluster);
    }

    /// Notes that the control plane can be read again.
    pub(crate) fn resume_reading(&mut self, now: Instant) {
        self.reading_since = Some(now);
    }

    /// Starts or stops the clock of each member that has just lost its agent or got one.
    pub(crate) fn time_agents(&mut self, now: Instant) {
        for cluster in self.members.time_agents(now) {
            self.wake_member(&cluster);
        }
    }

    fn wake_member(&mut self, cluster: &Arc<str>) {
        for kind in self.kinds.keys().cloned().collect::<Vec<_>>() {
            self.wake_readers(&Source { kind, cluster: Some(cluster.clone()) });
        }
    }

    pub(super) fn refresh_template(&mut self, kind: &Kind, seen: &RawObject<'_>, is_own_write: bool) {
        let (source, id) = (Source { kind: kind.clone(), cluster: None }, Id::of(&seen.name));
        let known = self.caches.get_mut(&source).and_then(|cache| cache.objects.get_mut(&id));
        if let Some(known) = known.filter(|known| known.version < seen.version) {
            *known = Mark::new(seen);
            self.bodies.keep((&source, id), known, seen, false);
            // When the watch brings this version, it will be no news.
            if !is_own_write {
                self.wake_reader(&source, id, None);
            }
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
    pub fn observe(&mut self, source: &Source, change: Change<'_>, now: Instant) {
        let Some(cache) = self.caches.get_mut(source) else { return };
        let (kind, cluster) = (&source.kind, source.cluster.as_deref());
        let state = match change {
            Change::Listing if matches!(cache.state, State::Synced) => return cache.state = State::Listing(now),
            Change::Listing => return,
            Change::Served(resource) => {
                let discoveries = cache.resource.as_ref().map_or(0, |(_, served)| served.discoveries) + 1;
                cache.resource = Some((
                    resource.clone(),
                    Arc::new(Served { resource: resource.to_string(), has_status: resource.has_status, discoveries }),
                ));
                if cluster.is_none() && matches!(cache.state, State::Synced) {
                    self.wake_readers(source);
                }
                return;
            }
            Change::Listed(seen) => {
                cache.measure(&seen);
                let (id, mark) = (Id::of(&seen.name), Mark::new(&seen));
                self.bodies.keep((source, id), &mark, &seen, false);
                cache.objects.insert(id, mark);
                return self.listing.1 = Some(now);
            }
            Change::Updated(seen) => {
                cache.measure(&seen);
                let id = Id::of(&seen.name);
                if cache.objects.get(&id).is_none_or(|known| known.version < seen.version) {
                    let mark = Mark::new(&seen);
                    self.bodies.keep((source, id), &mark, &seen, true);
                    // The Work that it no longer names has lost it.
                    for work in [mark.work, cache.objects.insert(id, mark).and_then(|before| before.work)] {
                        self.wake_reader(source, id, work);
                    }
                }
                return;
            }
            Change::Deleted(seen) => {
                let id = Id::of(&seen.name);
                let work = cache.objects.remove(&id).and_then(|before| before.work);
                return self.wake_reader(source, id, work);
            }
            Change::Synced(present) => {
                let present: HashSet<_> = present.iter().map(Id::of).collect();
                cache.objects.retain(|id, _| present.contains(id));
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
        self.note_listing();
        source.cluster.iter().for_each(|cluster| self.note_reachability(cluster));
        self.wake_readers(source);
    }

    /// Wakes the group that reads an `object`: as its template, or through a `work`.
    fn wake_reader(&mut self, Source { kind, cluster }: &Source, object: Id, work: Option<Id>) {
        let by = if cluster.is_some() { work } else { Some(object) };
        if let Some(key) = by.and_then(|by| self.reader(kind, cluster.as_ref(), by)).cloned() {
            self.wake_in(&key, Some(Lane::Live), cluster.as_ref());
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::index::Members;

    fn source() -> Source {
        Source { kind: Kind::new("example.com/v1", "Widget"), cluster: Some("member1".into()) }
    }

    fn text(number: usize, version: &str, bytes: usize) -> String {
        json!({"metadata": {"name": number.to_string(), "resourceVersion": version}, "spec": "x".repeat(bytes)})
            .to_string()
    }

    /// An index that has listed objects of these sizes, and had room for none.
    fn listed(sizes: &[usize]) -> Index {
        let mut index = Index::new(Members::default());
        index.set_budget(0);
        index.open_cache(&source(), Instant::now());
        for (number, bytes) in sizes.iter().enumerate() {
            let text = text(number, "1", *bytes);
            index.observe(&source(), Change::Listed(RawObject::parse(&text).unwrap()), Instant::now());
        }
        index
    }

    #[test]
    fn one_large_object_among_many_small_ones_does_not_end_reading_by_pages() {
        assert!(!listed(&[]).has_large_objects(&source()));
        assert!(listed(&[400_000, 400_000, 100]).has_large_objects(&source()));
        assert!(!listed(&[&[400_000][..], &[2000; 50]].concat()).has_large_objects(&source()));
    }

    #[test]
    fn an_object_that_was_read_again_is_kept_if_it_is_large_and_the_version_that_the_watch_shows() {
        for (version, bytes, is_kept) in [("1", 400_000, true), ("2", 400_000, false), ("1", 2000, false)] {
            let mut index = listed(&[bytes]);
            index.set_budget(1 << 20);
            let text = text(0, version, bytes);
            let seen = RawObject::parse(&text).unwrap();
            index.keep_if_large(&source(), &seen);
            assert_eq!(index.object(&source(), &seen.name).is_some(), is_kept, "version {version}, {bytes} bytes");
        }
    }
}
