//! The caches of all the collections that are watched, and how a watch's reports go into them.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use vitals_client::{Change, RawObject, Resource};
use vitals_core::{Kind, Name, Version, decide::remaining};

use super::{
    bodies::Bodies,
    cache::{Cache, LARGE_OBJECT, WatchState},
    cached::{Cached, Fingerprint},
    collection::Collection,
    name_hash::NameHash,
};

/// Lists that bring nothing for this long no longer hold a sweep back.
const LIST_PATIENCE: Duration = Duration::from_secs(3);

/// What a watch's report has changed for those who read its collection.
pub(super) enum News {
    Nothing,
    Template(NameHash),
    /// A member object has changed. It names one Work, and may have named another before, which has now lost it.
    MemberObject {
        work: Option<NameHash>,
        former_work: Option<NameHash>,
    },
    /// The control plane has said anew how it serves a kind of template, so its CRD may have changed.
    Rediscovered,
    /// The watch has synced, resumed or failed.
    StateChanged,
}

impl News {
    fn of_object(collection: &Collection, name: NameHash, work: Option<NameHash>, before: Option<Fingerprint>) -> Self {
        if collection.is_in_member() {
            Self::MemberObject { work, former_work: before.and_then(|before| before.work) }
        } else {
            Self::Template(name)
        }
    }
}

pub(crate) struct Caches {
    by_collection: BTreeMap<Collection, Cache>,
    bodies: Bodies,
    /// The kinds that some server is listing.
    listing_kinds: HashSet<Kind>,
    /// When any list last brought an object.
    last_listed: Option<Instant>,
}

impl Caches {
    /// Keeps up to `body_bytes` of whole objects.
    pub(super) fn new(body_bytes: usize) -> Self {
        Self {
            by_collection: BTreeMap::new(),
            bodies: Bodies::new(body_bytes),
            listing_kinds: HashSet::new(),
            last_listed: None,
        }
    }

    pub(super) fn get(&self, collection: &Collection) -> Option<&Cache> {
        self.by_collection.get(collection)
    }

    pub(super) fn get_mut(&mut self, collection: &Collection) -> Option<&mut Cache> {
        self.by_collection.get_mut(collection)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Collection, &Cache)> {
        self.by_collection.iter()
    }

    /// How many collections are watched.
    pub(crate) fn count(&self) -> usize {
        self.by_collection.len()
    }

    /// Makes an empty cache for a watch that is about to list.
    pub(crate) fn open(&mut self, collection: &Collection, now: Instant) {
        self.by_collection.insert(collection.clone(), Cache::new(now));
        self.listing_kinds.insert(collection.kind.clone());
    }

    pub(super) fn close(&mut self, collection: &Collection) {
        self.by_collection.remove(collection);
        self.bodies.forget(collection);
        self.update_listing_kinds();
    }

    /// Forgets what the watches of a member have shown, and ignores them until they are closed and opened again.
    pub(super) fn invalidate_member(&mut self, cluster: &Arc<str>) {
        self.by_collection.retain(|collection, _| collection.cluster.as_ref() != Some(cluster));
    }

    /// The whole object, if the version that the watch shows is kept.
    pub(crate) fn object(&self, collection: &Collection, name: &Name) -> Option<Cached> {
        let body = self.bodies.get(collection, name)?;
        self.is_latest(collection, name, body).then(|| body.clone())
    }

    /// Whether `object` is the version that the watch shows.
    pub(crate) fn is_latest(&self, collection: &Collection, name: &Name, object: &Cached) -> bool {
        self.version(collection, name) == Some(object.version())
    }

    fn version(&self, collection: &Collection, name: &Name) -> Option<&Version> {
        Some(&self.get(collection)?.fingerprints.get(&NameHash::of(name))?.version)
    }

    /// How the server of a collection last served its kind.
    pub(crate) fn resource(&self, collection: &Collection) -> Option<Arc<Resource>> {
        self.get(collection)?.resource().cloned()
    }

    /// Whether the objects of a collection are large on average. They are then best read one by one, since pages would
    /// also bring those that are not needed.
    pub(crate) fn has_large_objects(&self, collection: &Collection) -> bool {
        self.get(collection).is_some_and(Cache::has_large_objects)
    }

    /// Keeps a large object that had to be read again, since a copy that is not sound is soon looked at once more.
    pub(crate) fn keep_if_large(&mut self, collection: &Collection, object: &RawObject<'_>) {
        if object.json.len() as u64 > LARGE_OBJECT
            && let Some(cache) = self.by_collection.get(collection)
            && let Some(fingerprint) = cache.fingerprints.get(&NameHash::of(&object.name))
            && fingerprint.version == object.version
        {
            self.bodies.keep(collection, object, fingerprint);
        }
    }

    pub(crate) fn has_only_metadata(&self, collection: &Collection) -> bool {
        self.get(collection).is_some_and(|cache| cache.only_metadata)
    }

    pub(crate) fn set_only_metadata(&mut self, collection: &Collection, only_metadata: bool) {
        if let Some(cache) = self.get_mut(collection) {
            cache.only_metadata = only_metadata;
        }
    }

    /// How much longer a sweep of `kind` is to wait for the lists of that kind, if at all. After them it can go through
    /// the keys in order, and only once.
    pub(crate) fn wait_for_lists(&self, kind: &Kind, now: Instant) -> Option<Duration> {
        if !self.listing_kinds.contains(kind) {
            return None;
        }
        remaining(self.last_listed?, LIST_PATIENCE, now)
    }

    fn update_listing_kinds(&mut self) {
        let listing = self.iter().filter(|(_, cache)| cache.is_listing());
        self.listing_kinds = listing.map(|(collection, _)| collection.kind.clone()).collect();
    }

    /// Stores an object from the reply to a request, if it is later than what the watch shows. Returns whether it is.
    /// When the watch brings that version, it will be no news.
    pub(super) fn refresh(&mut self, collection: &Collection, object: &RawObject<'_>) -> bool {
        let Some(cache) = self.by_collection.get_mut(collection) else { return false };
        let Some(fingerprint) = cache.fingerprints.get_mut(&NameHash::of(&object.name)) else { return false };
        let is_later = fingerprint.version < object.version;
        if is_later {
            *fingerprint = Fingerprint::of(object);
            self.bodies.keep_if_room(collection, object, fingerprint);
        }
        is_later
    }

    /// Stores what the watch of a collection reports.
    pub(super) fn observe(&mut self, collection: &Collection, change: &Change<'_>, now: Instant) -> News {
        let Some(cache) = self.by_collection.get_mut(collection) else { return News::Nothing };
        match change {
            Change::Listing => {
                // A watch that has failed counts as failed until its new list is complete.
                if cache.is_synced() {
                    cache.state = WatchState::Listing { since: now };
                }
                News::Nothing
            }
            Change::Served(resource) => {
                cache.set_resource(resource);
                if !collection.is_in_member() && cache.is_synced() { News::Rediscovered } else { News::Nothing }
            }
            Change::Listed(object) => {
                store_listed(collection, cache, &mut self.bodies, object);
                self.last_listed = Some(now);
                News::Nothing
            }
            Change::Updated(object) => store_updated(collection, cache, &mut self.bodies, object),
            Change::Deleted(object) => {
                let name = NameHash::of(&object.name);
                News::of_object(collection, name, None, cache.fingerprints.remove(&name))
            }
            Change::Synced(listed) => {
                cache.retain(listed);
                self.set_state(collection, WatchState::Synced)
            }
            Change::Resumed => self.set_state(collection, WatchState::Synced),
            Change::Failed(error) => match cache.state_after(error, now) {
                Some(failed) => self.set_state(collection, failed),
                None => News::Nothing,
            },
        }
    }

    fn set_state(&mut self, collection: &Collection, state: WatchState) -> News {
        let Some(cache) = self.get_mut(collection) else { return News::Nothing };
        let kind = &collection.kind;
        let cluster = collection.cluster.as_deref();
        if let WatchState::Failed { error, .. } = &state {
            tracing::warn!(%kind, cluster, "cannot watch: {error}");
        } else if matches!(cache.state, WatchState::Failed { .. }) {
            tracing::info!(%kind, cluster, "watching again");
        }
        cache.state = state;
        self.update_listing_kinds();
        News::StateChanged
    }
}

/// A list is believed even if it goes back in time, as it does after etcd is restored.
fn store_listed(collection: &Collection, cache: &mut Cache, bodies: &mut Bodies, object: &RawObject<'_>) {
    cache.note_size(object);
    let fingerprint = Fingerprint::of(object);
    bodies.keep_if_room(collection, object, &fingerprint);
    cache.fingerprints.insert(NameHash::of(&object.name), fingerprint);
}

fn store_updated(collection: &Collection, cache: &mut Cache, bodies: &mut Bodies, object: &RawObject<'_>) -> News {
    cache.note_size(object);
    let name = NameHash::of(&object.name);
    let is_later = cache.fingerprints.get(&name).is_none_or(|known| known.version < object.version);
    if !is_later {
        return News::Nothing;
    }
    let fingerprint = Fingerprint::of(object);
    bodies.keep(collection, object, &fingerprint);
    let work = fingerprint.work;
    let before = cache.fingerprints.insert(name, fingerprint);
    News::of_object(collection, name, work, before)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn widgets() -> Collection {
        Collection::in_member(&Kind::new("example.com/v1", "Widget"), &"member1".into())
    }

    fn text(number: usize, version: &str, bytes: usize) -> String {
        json!({"metadata": {"name": number.to_string(), "resourceVersion": version}, "spec": "x".repeat(bytes)})
            .to_string()
    }

    /// Caches that have listed objects of these sizes, and had room for none.
    fn listed(sizes: &[usize]) -> Caches {
        let mut caches = Caches::new(0);
        caches.open(&widgets(), Instant::now());
        for (number, bytes) in sizes.iter().enumerate() {
            let text = text(number, "1", *bytes);
            caches.observe(&widgets(), &Change::Listed(RawObject::parse(&text).unwrap()), Instant::now());
        }
        caches
    }

    #[test]
    fn one_large_object_among_many_small_ones_does_not_end_reading_by_pages() {
        assert!(!listed(&[]).has_large_objects(&widgets()));
        assert!(listed(&[400_000, 400_000, 100]).has_large_objects(&widgets()));
        assert!(!listed(&[&[400_000][..], &[2000; 50]].concat()).has_large_objects(&widgets()));
    }

    #[test]
    fn an_object_that_was_read_again_is_kept_if_it_is_large_and_the_version_that_the_watch_shows() {
        for (version, bytes, is_kept) in [("1", 400_000, true), ("2", 400_000, false), ("1", 2000, false)] {
            let mut caches = listed(&[bytes]);
            caches.bodies = Bodies::new(1 << 20);
            let text = text(0, version, bytes);
            let object = RawObject::parse(&text).unwrap();
            caches.keep_if_large(&widgets(), &object);
            assert_eq!(caches.object(&widgets(), &object.name).is_some(), is_kept, "version {version}, {bytes} bytes");
        }
    }
}
