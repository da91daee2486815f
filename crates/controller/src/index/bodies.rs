//! Whole member objects and templates, compressed, for as long as they fit a budget.
//!
//! They pay for themselves twice: a live change is judged from the object that its watch brought, and a fleet that fits
//! is swept with no read at all. Any other is read again when it is needed.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use vitals_client::RawObject;
use vitals_core::{
    Kind, Version, Work,
    decide::{Object, Presence},
    evaluation::Served,
    json::digest_of,
};

use super::{Id, Source};

const BUDGET: usize = 8 << 20;
/// About what it takes to file one object.
const FILING: usize = 160;
/// Compressing an object reads its sample too, so that is no longer than this.
const SAMPLE: usize = 8 << 10;

/// What is always known of an object.
#[derive(Clone)]
pub(super) struct Mark {
    pub(super) version: Version,
    /// Of the whole text. A version alone would not do: a member may be replaced by another of the same name.
    pub(super) digest: u64,
    /// The Work that it says it came from.
    pub(super) work: Option<Id>,
}

impl Mark {
    pub(super) fn new(seen: &RawObject<'_>) -> Self {
        Self { version: seen.version.clone(), digest: digest_of(&seen.json), work: seen.work.as_ref().map(Id::of) }
    }

    /// What it shows as a template, or as the member object of `work`.
    pub(super) fn presence(mark: Option<&Self>, work: Option<&Work>, served: &Arc<Served>) -> Presence {
        let mark = mark.filter(|mark| work.is_none_or(|work| mark.work == Some(Id::of(&work.name))));
        mark.map_or(Presence::Absent, |mark| Presence::Present {
            version: mark.version.clone(),
            digest: mark.digest,
            served: served.clone(),
        })
    }
}

/// One whole object. Cheap to clone.
#[derive(Clone)]
pub struct Cached {
    pub(super) mark: Mark,
    compressed: Arc<[u8]>,
    /// The text that it was compressed against.
    sample: Arc<[u8]>,
}

impl Cached {
    pub fn new(seen: &RawObject<'_>) -> Self {
        Self::marked(Mark::new(seen), seen, Arc::default())
    }

    fn marked(mark: Mark, seen: &RawObject<'_>, sample: Arc<[u8]>) -> Self {
        Self { mark, compressed: compress_prepend_size_with_dict(seen.json.as_bytes(), &sample).into(), sample }
    }

    fn size(&self) -> usize {
        self.compressed.len() + FILING
    }

    /// What it shows as a template, or as the member object of `work`.
    pub fn presence(object: Option<&Self>, work: Option<&Work>, served: &Arc<Served>) -> Presence {
        Mark::presence(object.map(|object| &object.mark), work, served)
    }

    /// The whole object, as one of `kind`.
    pub fn parse(&self, kind: &Kind) -> Option<Object> {
        let text = decompress_size_prepended_with_dict(&self.compressed, &self.sample).ok()?;
        parse(self.mark.version.clone(), &text, kind)
    }
}

/// The object with this JSON `text`, as one of `kind`.
pub fn parse(version: Version, text: &[u8], kind: &Kind) -> Option<Object> {
    let mut object: serde_json::Map<String, serde_json::Value> = serde_json::from_slice(text).ok()?;
    // Items of a list may lack these, and an object's metadata alone comes as another kind.
    object.insert("apiVersion".into(), kind.api_version().into());
    object.insert("kind".into(), kind.name().into());
    Some(Object { version, value: Arc::new(object.into()) })
}

/// Each is filed under a digest of its source, and its name.
pub(super) struct Bodies {
    held: HashMap<(u64, Id), Cached>,
    oldest_first: VecDeque<(u64, Id)>,
    bytes: usize,
    pub(super) budget: usize,
    /// The start of the first template of each kind, and of its first member object. Others differ little from it.
    samples: HashMap<(Kind, bool), Arc<[u8]>>,
}

impl Default for Bodies {
    fn default() -> Self {
        Self { held: HashMap::new(), oldest_first: VecDeque::new(), bytes: 0, budget: BUDGET, samples: HashMap::new() }
    }
}

impl Bodies {
    pub(super) fn get(&self, source: &Source, id: Id) -> Option<&Cached> {
        self.held.get(&(digest_of(source), id))
    }

    /// Keeps an object if there is room. For one that has just changed or been needed, the oldest make room.
    pub(super) fn keep(&mut self, (source, id): (&Source, Id), mark: &Mark, seen: &RawObject<'_>, makes_room: bool) {
        let (place, text) = ((digest_of(source), id), seen.json.as_bytes());
        if self.bytes + text.len() > self.budget && !makes_room && !self.held.contains_key(&place) {
            return;
        }
        let sample = self.samples.entry((source.kind.clone(), source.cluster.is_some()));
        let sample = sample.or_insert_with(|| text.get(..SAMPLE).unwrap_or(text).into());
        let object = Cached::marked(mark.clone(), seen, sample.clone());
        self.bytes += object.size();
        match self.held.insert(place, object) {
            Some(old) => self.bytes -= old.size(),
            None => self.oldest_first.push_back(place),
        }
        while self.bytes > self.budget
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.held.remove(&oldest).map_or(0, |old| old.size());
        }
    }

    /// Drops those of a source. A deleted object is left to grow old instead.
    pub(super) fn forget(&mut self, source: &Source) {
        let gone = digest_of(source);
        self.bytes -= self.held.extract_if(|(of, _), _| *of == gone).map(|(_, old)| old.size()).sum::<usize>();
        self.oldest_first.retain(|(of, _)| *of != gone);
        self.samples.retain(|_, sample| Arc::strong_count(sample) > 1);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_come_back_whole_and_those_that_differ_little_from_the_first_take_little_room() {
        let (source, mut bodies) = (Source { kind: Kind::new("v1", "Pod"), cluster: None }, Bodies::default());
        let spec: Vec<_> = (0..400_u32).map(|n| n.pow(3) % 10_007).collect();
        for name in ["first", "second"] {
            let object = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec});
            let text = object.to_string();
            let seen = RawObject::parse(&text).unwrap();
            bodies.keep((&source, Id::of(&seen.name)), &Mark::new(&seen), &seen, false);
            let kept = bodies.get(&source, Id::of(&seen.name)).unwrap();
            assert_eq!(*kept.parse(&source.kind).unwrap().value, object);
            assert!(kept.compressed.len() < text.len() / 10);
        }
        bodies.forget(&source);
        assert_eq!((bodies.bytes, bodies.samples.len()), (0, 0));
    }
}
