//! From the YAML parser's events to nodes, within the limits on depth and size.
//!
//! serde-saphyr's own deserializer keeps no places for untyped values and does not read scalars as kubectl does, so
//! this builds on its parser. An alias shares its anchor's node, so a file that would explode is refused unexpanded.

use std::{collections::HashMap, ops::Range, slice, sync::Arc};

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use serde_saphyr::granit_parser::{self, ErrorKind, Event, Options, ScalarKind, ScanError};

use super::{
    node::{Content, MapEntry, Node, Scalar},
    scalar,
};

const DEEPEST: usize = 200;
const HEAVIEST_MIB: usize = 64;
/// What a value weighs besides its text.
const VALUE_WEIGHT: usize = 32;
/// The id that the parser gives to the anchor of a value that has none.
const NO_ANCHOR: usize = 0;

pub(super) fn parser_options() -> Options {
    granit_parser::options! { emit_comments: false }
}

/// Why the parser refused a text.
pub(super) fn describe(error: &ScanError) -> String {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep(),
        _ => format!("not valid YAML or JSON: {}", error.info()),
    }
}

fn too_deep() -> String {
    format!("values nest deeper than the limit of {DEEPEST} levels")
}

/// Where in its file an event is.
pub(super) struct Position {
    pub(super) line: usize,
    /// A dump has none, since its text is not kept.
    pub(super) bytes: Option<Range<usize>>,
}

/// Builds the documents of one file.
#[derive(Default)]
pub(super) struct Builder {
    /// The documents that have ended.
    pub(super) documents: Vec<Arc<Node>>,
    /// The lists and maps that have begun and not ended, the outermost first.
    open: Vec<OpenNode>,
    anchors: HashMap<usize, Arc<Node>>,
    /// What counts against the limit on size.
    weight: usize,
    /// The part of the weight that the anchors hold on to.
    anchored_weight: usize,
    /// The part that aliases have added. It is never given back, or a small file could stand for a huge one.
    aliased_weight: usize,
}

/// A list or map whose end has not come yet.
struct OpenNode {
    node: Node,
    anchor: usize,
    /// In a map, the key whose value has not ended yet.
    key: Option<Arc<Node>>,
}

/// The list of objects in a document that is still being read.
pub(super) struct OpenList<'a> {
    /// The document so far, unless the document is the list itself.
    pub(super) document: Option<&'a Node>,
    /// The items that have ended.
    pub(super) items: &'a mut Vec<Arc<Node>>,
}

impl Builder {
    /// Takes the parser's next event. An error does not name the position, which the caller adds.
    pub(super) fn take(&mut self, event: Event<'_>, position: Position) -> anyhow::Result<()> {
        let Position { line, bytes } = position;
        match event {
            Event::Scalar { value: text, style, anchor_id, tag, .. } => {
                let style = style.kind();
                let value = scalar::read(&text, style, tag.as_deref())?;
                let content = Content::Scalar(Scalar { value, style, bytes });
                let node = Node { line, content, weight: VALUE_WEIGHT + text.len(), depth: 0 };
                self.count_against_limits(&node)?;
                self.attach(Arc::new(node), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node = self.anchors.get(&anchor_id).cloned().context("an alias is used inside its own anchor")?;
                self.aliased_weight += node.weight;
                self.count_against_limits(&node)?;
                self.attach(node, NO_ANCHOR)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(Content::List(Vec::new()), line, anchor_id),
            Event::MappingStart { anchor_id, .. } => self.begin(Content::Map(Vec::new()), line, anchor_id),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(),
            _ => Ok(()),
        }
    }

    /// The list that the parser is in, if that is a document or a document's `items`, and no item is half read.
    ///
    /// Nothing with an anchor is offered, since an alias needs it whole.
    pub(super) fn open_list(&mut self) -> Option<OpenList<'_>> {
        let (list, outer) = self.open.split_last_mut()?;
        let Content::List(items) = &mut list.node.content else { return None };
        if list.anchor != NO_ANCHOR {
            return None;
        }
        match outer {
            [] => Some(OpenList { document: None, items }),
            [document] if document.anchor == NO_ANCHOR && document.key.as_ref()?.as_str() == Some("items") => {
                Some(OpenList { document: Some(&document.node), items })
            }
            _ => None,
        }
    }

    /// Stops counting what has been built against the limit on size, once the caller has taken it away.
    pub(super) fn release(&mut self) {
        let has_document_ended = self.open.is_empty();
        if has_document_ended {
            self.anchors.clear();
            self.anchored_weight = 0;
        }
        self.weight = self.weight.min(self.anchored_weight + self.aliased_weight);
    }

    fn count_against_limits(&mut self, node: &Node) -> anyhow::Result<()> {
        self.weight += node.weight;
        ensure!(
            self.weight <= HEAVIEST_MIB << 20,
            "with aliases expanded, the file's values pass the limit of {HEAVIEST_MIB} MiB"
        );
        ensure!(self.open.len() + node.depth <= DEEPEST, too_deep());
        Ok(())
    }

    fn begin(&mut self, content: Content, line: usize, anchor: usize) -> anyhow::Result<()> {
        let node = Node { line, content, weight: VALUE_WEIGHT, depth: 1 };
        self.count_against_limits(&node)?;
        self.open.push(OpenNode { node, anchor, key: None });
        Ok(())
    }

    fn end(&mut self) -> anyhow::Result<()> {
        let Some(ended) = self.open.pop() else { return Ok(()) };
        self.attach(Arc::new(ended.node), ended.anchor)
    }

    /// Puts a node that has ended into the list or map around it, or among the documents.
    fn attach(&mut self, node: Arc<Node>, anchor: usize) -> anyhow::Result<()> {
        if anchor != NO_ANCHOR {
            self.anchored_weight += node.weight;
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else {
            self.documents.push(node);
            return Ok(());
        };
        parent.node.weight += node.weight;
        parent.node.depth = parent.node.depth.max(node.depth + 1);
        match (&mut parent.node.content, parent.key.take()) {
            (Content::List(items), _) => items.push(node),
            (Content::Map(entries), Some(key)) => insert(entries, &key, node)?,
            // In a map, keys and values take turns.
            _ => parent.key = Some(node),
        }
        Ok(())
    }
}

fn insert(entries: &mut Vec<MapEntry>, key: &Node, node: Arc<Node>) -> anyhow::Result<()> {
    let name = match key.as_scalar() {
        Some(Scalar { value, style: ScalarKind::Plain, .. }) if value == "<<" => return merge(entries, &node),
        Some(Scalar { value: Value::String(name), .. }) => name.clone(),
        Some(Scalar { value: value @ (Value::Bool(_) | Value::Number(_)), .. }) => value.to_string(),
        _ => bail!("a key must be a string, a number or a boolean; if this is text, quote it"),
    };
    entries.push(MapEntry { key: name, line: key.line, node, is_merged: false });
    Ok(())
}

/// As in kubectl, a merge overrides the keys written before it, and the first map of a list overrides the rest.
fn merge(entries: &mut Vec<MapEntry>, from: &Arc<Node>) -> anyhow::Result<()> {
    let sources = if let Content::List(items) = &from.content { items } else { slice::from_ref(from) };
    for source in sources.iter().rev() {
        let Content::Map(merged) = &source.content else { bail!("<< takes a map or a list of maps") };
        entries.extend(merged.iter().map(|entry| MapEntry { is_merged: true, ..entry.clone() }));
    }
    Ok(())
}
