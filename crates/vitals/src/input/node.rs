//! A tree of YAML values that remembers where each was written.

use std::{ops::Range, sync::Arc};

use serde_json::Value;
use serde_saphyr::granit_parser::ScalarKind;

/// A value of a file. An alias shares the node of its anchor.
pub(super) struct Node {
    /// The line, from 1, on which the value starts.
    pub(super) line: usize,
    pub(super) content: Content,
    /// About how many bytes the value takes with its aliases expanded.
    pub(super) weight: usize,
    /// How many levels of lists and maps the value has, itself included.
    pub(super) depth: usize,
}

pub(super) enum Content {
    Scalar(Scalar),
    List(Vec<Arc<Node>>),
    /// The entries in the order written. Of those with the same key, the last counts.
    Map(Vec<MapEntry>),
}

pub(super) struct Scalar {
    pub(super) value: Value,
    pub(super) style: ScalarKind,
    /// The bytes of the file that spell the value. A dump has none, since its text is not kept.
    pub(super) bytes: Option<Range<usize>>,
}

#[derive(Clone)]
pub(super) struct MapEntry {
    pub(super) key: String,
    /// The line of the key.
    pub(super) line: usize,
    pub(super) node: Arc<Node>,
    /// Whether the entry came from another map, through `<<`.
    pub(super) is_merged: bool,
}

impl Node {
    /// The value as JSON, with its aliases expanded.
    pub(super) fn value(&self) -> Value {
        match &self.content {
            Content::Scalar(scalar) => scalar.value.clone(),
            Content::List(items) => items.iter().map(|item| item.value()).collect(),
            Content::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), entry.node.value())).collect(),
        }
    }

    /// The entries of a map. Any other value has none.
    pub(super) fn entries(&self) -> &[MapEntry] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    /// The entries that are written in the map itself, and not merged into it.
    pub(super) fn own_entries(&self) -> impl DoubleEndedIterator<Item = &MapEntry> {
        self.entries().iter().filter(|entry| !entry.is_merged)
    }

    /// The entry that counts for `key`.
    pub(super) fn entry(&self, key: &str) -> Option<&MapEntry> {
        self.entries().iter().rfind(|entry| entry.key == key)
    }

    /// The string that a map has at `key`.
    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.entry(key)?.node.as_str()
    }

    pub(super) fn as_scalar(&self) -> Option<&Scalar> {
        if let Content::Scalar(scalar) = &self.content { Some(scalar) } else { None }
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        self.as_scalar()?.value.as_str()
    }
}
