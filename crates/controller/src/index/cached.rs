//! The two forms in which a member object or a template is kept: its fingerprint, and its whole text.

use std::sync::Arc;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use serde_json::{Map, Value};
use vitals_client::RawObject;
use vitals_core::{
    Kind, Version, Work,
    decide::{Object, Presence},
    evaluation::Served,
    json::digest_of,
};

use super::name_hash::NameHash;

/// What is known of every watched object, however large the fleet.
#[derive(Clone)]
pub(super) struct Fingerprint {
    pub(super) version: Version,
    /// A digest of the whole text. The version would not do, since a member may be replaced by another of its name.
    digest: u64,
    /// The Work that the object's annotations name.
    pub(super) work: Option<NameHash>,
}

impl Fingerprint {
    pub(super) fn of(object: &RawObject<'_>) -> Self {
        Self {
            version: object.version.clone(),
            digest: digest_of(&object.json),
            work: object.work.as_ref().map(NameHash::of),
        }
    }

    /// The presence of this object as the member object of `work`, or with no Work, as a template. An object that
    /// came from another Work is absent for this one.
    pub(super) fn presence(&self, work: Option<&Work>, served: &Arc<Served>) -> Presence {
        if work.is_some_and(|work| self.work != Some(NameHash::of(&work.name))) {
            return Presence::Absent;
        }
        Presence::Present { version: self.version.clone(), digest: self.digest, served: served.clone() }
    }
}

/// One whole object, compressed. It is cheap to clone.
#[derive(Clone)]
pub struct Cached {
    fingerprint: Fingerprint,
    compressed: Arc<[u8]>,
    /// The text that it was compressed against.
    dictionary: Arc<[u8]>,
}

impl Cached {
    /// Keeps an object from a list or a watch.
    pub fn new(object: &RawObject<'_>) -> Self {
        Self::with_dictionary(object, Fingerprint::of(object), Arc::default())
    }

    pub(super) fn with_dictionary(object: &RawObject<'_>, fingerprint: Fingerprint, dictionary: Arc<[u8]>) -> Self {
        let compressed = compress_prepend_size_with_dict(object.json.as_bytes(), &dictionary).into();
        Self { fingerprint, compressed, dictionary }
    }

    pub(super) fn version(&self) -> &Version {
        &self.fingerprint.version
    }

    pub(super) fn compressed_bytes(&self) -> usize {
        self.compressed.len()
    }

    /// The presence of what a list has found as the member object of `work`, or with no Work, as a template.
    pub fn presence(object: Option<&Self>, work: Option<&Work>, served: &Arc<Served>) -> Presence {
        object.map_or(Presence::Absent, |object| object.fingerprint.presence(work, served))
    }

    /// The whole object, as one of `kind`. `None` if it nests too deeply.
    pub fn parse(&self, kind: &Kind) -> Option<Object> {
        let text = decompress_size_prepended_with_dict(&self.compressed, &self.dictionary).ok()?;
        parse(self.version().clone(), &text, kind)
    }
}

/// The object with this JSON `text`, as one of `kind`. `None` if it nests too deeply.
pub(crate) fn parse(version: Version, text: &[u8], kind: &Kind) -> Option<Object> {
    let mut object: Map<String, Value> = serde_json::from_slice(text).ok()?;
    // Items of a list may lack these, and an object's metadata alone comes as another kind.
    object.insert("apiVersion".into(), kind.api_version().into());
    object.insert("kind".into(), kind.name().into());
    Some(Object { version, value: Arc::new(object.into()) })
}
