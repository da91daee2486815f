//! Whole member objects and templates, compressed, for as long as they fit a budget.
//!
//! They pay for themselves twice: a live change is judged from the object that its watch brought, and a fleet that fits
//! is swept with no read at all. Any other is read again when it is needed.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use vitals_core::{
    Kind, Version, Work,
    decide::{Object, Served, Sight},
    json::digest_of,
};
use vitals_interpreter::Folding;

use super::Id;
use crate::client::Seen;

const BUDGET: usize = 8 << 20;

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
    pub(super) fn new(seen: &Seen<'_>) -> Self {
        Self { version: seen.version.clone(), digest: digest_of(&seen.json), work: seen.work.as_ref().map(Id::of) }
    }

    /// What it shows as a template, or as the member object of `work`.
    pub(super) fn sight(mark: Option<&Self>, work: Option<&Work>, served: &Arc<Served>) -> Sight {
        let mark = mark.filter(|mark| work.is_none_or(|work| mark.work == Some(Id::of(&work.name))));
        mark.map_or(Sight::Absent, |mark| Sight::Present(mark.version.clone(), mark.digest, served.clone()))
    }
}

/// One whole object. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Cached {
    pub(super) mark: Mark,
    compressed: Arc<[u8]>,
}

impl Cached {
    pub(crate) fn new(seen: &Seen<'_>) -> Self {
        Self::marked(Mark::new(seen), seen)
    }

    fn marked(mark: Mark, seen: &Seen<'_>) -> Self {
        Self { mark, compressed: lz4_flex::compress_prepend_size(seen.json.as_bytes()).into() }
    }

    /// What it shows as a template, or as the member object of `work`.
    pub(crate) fn sight(object: Option<&Self>, work: Option<&Work>, served: &Arc<Served>) -> Sight {
        Mark::sight(object.map(|object| &object.mark), work, served)
    }

    /// The whole object, as one of `kind`.
    pub(crate) fn parse(&self, kind: &Kind) -> Option<Object> {
        self.folded(kind, Folding::default())
    }

    /// The same, for rules that allow this `folding`.
    pub(crate) fn folded(&self, kind: &Kind, folding: Folding) -> Option<Object> {
        parse(self.mark.version.clone(), &lz4_flex::decompress_size_prepended(&self.compressed).ok()?, kind, folding)
    }
}

/// The object with this JSON `text`, as one of `kind`.
pub(crate) fn parse(version: Version, text: &[u8], kind: &Kind, folding: Folding) -> Option<Object> {
    let mut object = folding.parse(text).ok()?;
    // Items of a list may lack these, and an object's metadata alone comes as another kind.
    object.insert("apiVersion".into(), kind.api_version().into());
    object.insert("kind".into(), kind.name().into());
    Some(Object::new(version, Arc::new(object.into())))
}

/// Each is filed under the number of its cache and its name.
#[derive(Default)]
pub(super) struct Bodies {
    held: HashMap<(u64, Id), Cached>,
    oldest_first: VecDeque<(u64, Id)>,
    bytes: usize,
}

impl Bodies {
    pub(super) fn get(&self, place: (u64, Id)) -> Option<&Cached> {
        self.held.get(&place)
    }

    /// Keeps an object if there is room. For one that has just changed, the oldest make room.
    pub(super) fn keep(&mut self, place: (u64, Id), mark: &Mark, seen: &Seen<'_>, has_changed: bool) {
        if self.bytes + seen.json.len() > BUDGET && !has_changed && !self.held.contains_key(&place) {
            return;
        }
        let object = Cached::marked(mark.clone(), seen);
        self.bytes += object.compressed.len();
        match self.held.insert(place, object) {
            Some(old) => self.bytes -= old.compressed.len(),
            None => self.oldest_first.push_back(place),
        }
        while self.bytes > BUDGET
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.held.remove(&oldest).map_or(0, |old| old.compressed.len());
        }
    }

    /// Drops those that are `gone`. A deleted object is left to grow old instead.
    pub(super) fn forget(&mut self, gone: impl Fn(&(u64, Id)) -> bool) {
        self.bytes -= self.held.extract_if(|place, _| gone(place)).map(|(_, old)| old.compressed.len()).sum::<usize>();
        self.oldest_first.retain(|place| !gone(place));
    }
}
