//! Whole member objects and templates, for as long as they fit a budget.
//!
//! They pay for themselves twice: a live change is judged from the object that its watch brought, and a fleet that fits
//! is swept with no read at all. Any other object is read again when it is needed.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use vitals_client::RawObject;
use vitals_core::{Kind, Name, json::digest_of};

use super::{
    cached::{Cached, Fingerprint},
    collection::Collection,
    name_hash::NameHash,
};

/// About how many bytes the maps take for one object, beside its text.
const OVERHEAD: usize = 160;
/// Compressing an object reads its dictionary too, so that is kept short.
const LONGEST_DICTIONARY: usize = 8 << 10;

pub(super) struct Bodies {
    by_key: HashMap<BodyKey, Cached>,
    oldest_first: VecDeque<BodyKey>,
    bytes: usize,
    budget: usize,
    /// A dictionary is the start of the first object that was kept, since the others of its kind differ little.
    dictionaries: HashMap<DictionaryKey, Arc<[u8]>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BodyKey {
    /// A digest of the collection.
    collection: u64,
    name: NameHash,
}

impl BodyKey {
    fn new(collection: &Collection, name: &Name) -> Self {
        Self { collection: digest_of(collection), name: NameHash::of(name) }
    }
}

/// A kind has one dictionary for its templates, and one for its objects in all members.
#[derive(PartialEq, Eq, Hash)]
struct DictionaryKey {
    kind: Kind,
    is_in_member: bool,
}

fn cost(body: &Cached) -> usize {
    body.compressed_bytes() + OVERHEAD
}

impl Bodies {
    /// Keeps up to `budget` bytes.
    pub(super) fn new(budget: usize) -> Self {
        Self { by_key: HashMap::new(), oldest_first: VecDeque::new(), bytes: 0, budget, dictionaries: HashMap::new() }
    }

    /// The version of the object that was kept last, which may no longer be the latest.
    pub(super) fn get(&self, collection: &Collection, name: &Name) -> Option<&Cached> {
        self.by_key.get(&BodyKey::new(collection, name))
    }

    /// Keeps an object that is about to be needed. The oldest make room for it.
    pub(super) fn keep(&mut self, collection: &Collection, object: &RawObject<'_>, fingerprint: &Fingerprint) {
        let body = Cached::with_dictionary(object, fingerprint.clone(), self.dictionary(collection, object));
        self.bytes += cost(&body);
        let key = BodyKey::new(collection, &object.name);
        match self.by_key.insert(key, body) {
            Some(replaced) => self.bytes -= cost(&replaced),
            None => self.oldest_first.push_back(key),
        }
        self.drop_oldest();
    }

    /// Keeps an object if there is room to spare, or in place of an earlier version.
    pub(super) fn keep_if_room(&mut self, collection: &Collection, object: &RawObject<'_>, fingerprint: &Fingerprint) {
        let has_room = self.bytes + object.json.len() <= self.budget;
        if has_room || self.get(collection, &object.name).is_some() {
            self.keep(collection, object, fingerprint);
        }
    }

    /// Drops the objects of a collection that is no longer watched. A single deleted object is left to grow old.
    pub(super) fn forget(&mut self, collection: &Collection) {
        let gone = digest_of(collection);
        for (_, body) in self.by_key.extract_if(|key, _| key.collection == gone) {
            self.bytes -= cost(&body);
        }
        self.oldest_first.retain(|key| key.collection != gone);
        self.dictionaries.retain(|_, dictionary| Arc::strong_count(dictionary) > 1);
    }

    fn dictionary(&mut self, collection: &Collection, object: &RawObject<'_>) -> Arc<[u8]> {
        let key = DictionaryKey { kind: collection.kind.clone(), is_in_member: collection.is_in_member() };
        let text = object.json.as_bytes();
        self.dictionaries.entry(key).or_insert_with(|| text.get(..LONGEST_DICTIONARY).unwrap_or(text).into()).clone()
    }

    fn drop_oldest(&mut self) {
        while self.bytes > self.budget
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            if let Some(body) = self.by_key.remove(&oldest) {
                self.bytes -= cost(&body);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_come_back_whole_and_those_that_differ_little_from_the_first_take_little_room() {
        let pods = Collection::on_control_plane(&Kind::new("v1", "Pod"));
        let mut bodies = Bodies::new(1 << 20);
        let spec: Vec<_> = (0..400_u32).map(|n| n.pow(3) % 10_007).collect();
        for name in ["first", "second"] {
            let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec});
            let text = pod.to_string();
            let object = RawObject::parse(&text).unwrap();
            bodies.keep_if_room(&pods, &object, &Fingerprint::of(&object));
            let kept = bodies.get(&pods, &object.name).unwrap();
            assert_eq!(*kept.parse(&pods.kind).unwrap().value, pod);
            assert!(kept.compressed_bytes() < text.len() / 10);
        }
        bodies.forget(&pods);
        assert_eq!((bodies.bytes, bodies.dictionaries.len()), (0, 0));
    }
}
