//! YAML events to a tree that remembers where each value was written.
//!
//! serde-saphyr's own deserializer keeps no places for untyped values and does not read scalars as kubectl does, so
//! this builds on its parser. An alias shares its anchor's node, so a file that would explode is refused unexpanded.

use std::{collections::HashMap, ops::Range, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;
use serde_saphyr::granit_parser::{self, ErrorKind, Event, Marker, Parser, ScalarKind, ScanError, Tag};

use super::scalar::{self, Plain};

const DEEPEST: usize = 200;
const HEAVIEST_MIB: usize = 64;
/// What a value weighs besides its text.
const VALUE_WEIGHT: usize = 32;

/// A value, and the bytes of the file that spell it. A dump's text is not kept, so its places count lines instead.
pub(super) struct Node {
    pub(super) span: Range<usize>,
    pub(super) content: Content,
    weight: usize,
    depth: usize,
}

pub(super) enum Content {
    Scalar(Value, ScalarKind),
    List(Vec<Arc<Node>>),
    /// In the order written. Of entries with one key, the last counts.
    Map(Vec<Entry>),
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) key: String,
    pub(super) key_offset: usize,
    pub(super) node: Arc<Node>,
    /// Whether it came in through `<<`.
    pub(super) merged: bool,
}

/// Why a text was refused, and at which byte.
pub(super) struct Fault {
    pub(super) offset: usize,
    pub(super) reason: String,
}

impl Node {
    pub(super) fn value(&self) -> Value {
        match &self.content {
            Content::Scalar(value, _) => value.clone(),
            Content::List(items) => items.iter().map(|item| item.value()).collect(),
            Content::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), entry.node.value())).collect(),
        }
    }

    pub(super) fn entries(&self) -> &[Entry] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    pub(super) fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| entry.key == key)
    }

    /// The string that it has at `key`.
    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.entry(key)?.node.as_str()
    }

    fn as_str(&self) -> Option<&str> {
        if let Content::Scalar(value, _) = &self.content { value.as_str() } else { None }
    }
}

/// A list or map whose end has not come yet.
struct Open {
    node: Node,
    anchor: usize,
    key: Option<Arc<Node>>,
}

/// Builds the documents of one file, and holds the file to the limits.
#[derive(Default)]
pub(super) struct Builder {
    pub(super) documents: Vec<Arc<Node>>,
    open: Vec<Open>,
    anchors: HashMap<usize, Arc<Node>>,
    weight: usize,
    /// The part of the weight that the anchors hold on to.
    anchored_weight: usize,
    /// The part that aliases have added. It is never given back, or a small file could stand for a huge one.
    aliased_weight: usize,
}

/// The list of a document that is still being read.
pub(super) struct OpenList<'a> {
    /// The document so far, unless it is the list itself.
    pub(super) document: Option<&'a Node>,
    /// The items that have ended.
    pub(super) items: &'a mut Vec<Arc<Node>>,
}

impl Builder {
    /// Adds the documents in `text`, which starts at byte `base` of the file.
    pub(super) fn parse(&mut self, text: &str, base: usize) -> Result<(), Fault> {
        let offset = |marker: &Marker| base + marker.byte_offset().unwrap_or(0);
        let options = granit_parser::options! { emit_comments: false };
        self.anchors.clear();
        for event in Parser::new_from_str_with_options(text, options) {
            let (event, span) =
                event.map_err(|error| Fault { offset: offset(error.marker()), reason: describe(&error) })?;
            let span = offset(&span.start)..offset(&span.end);
            self.take(event, span.clone()).map_err(|reason| Fault { offset: span.start, reason })?;
        }
        Ok(())
    }

    /// Between two items of a document's `items`, or of a document that is a list: that list. One with an anchor is
    /// not offered, since an alias needs it whole.
    pub(super) fn open_list(&mut self) -> Option<OpenList<'_>> {
        let (document, list) = match self.open.as_mut_slice() {
            [list] => (None, list),
            [document, list] if document.anchor == 0 && document.key.as_ref()?.as_str() == Some("items") => {
                (Some(&document.node), list)
            }
            _ => return None,
        };
        match &mut list.node.content {
            Content::List(items) if list.anchor == 0 => Some(OpenList { document, items }),
            _ => None,
        }
    }

    /// Stops counting what has been built against the limit, once the caller has taken it away.
    pub(super) fn release(&mut self) {
        if self.open.is_empty() {
            self.anchors.clear();
            self.anchored_weight = 0;
        }
        self.weight = self.weight.min(self.anchored_weight + self.aliased_weight);
    }

    /// Takes the parser's next event. The error is a reason.
    pub(super) fn take(&mut self, event: Event<'_>, span: Range<usize>) -> Result<(), String> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let weight = VALUE_WEIGHT + value.len();
                let content = Content::Scalar(read_scalar(&value, style.kind(), tag.as_deref())?, style.kind());
                self.admit(weight, 0)?;
                self.attach(Arc::new(Node { span, content, weight, depth: 0 }), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node = self.anchors.get(&anchor_id).cloned().ok_or("an alias is used inside its own anchor")?;
                self.aliased_weight += node.weight;
                self.admit(node.weight, node.depth)?;
                self.attach(node, 0)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(Content::List(Vec::new()), span, anchor_id),
            Event::MappingStart { anchor_id, .. } => self.begin(Content::Map(Vec::new()), span, anchor_id),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                self.open.pop().map_or(Ok(()), |open| self.attach(Arc::new(open.node), open.anchor))
            }
            _ => Ok(()),
        }
    }

    fn admit(&mut self, weight: usize, depth: usize) -> Result<(), String> {
        self.weight += weight;
        if self.weight > HEAVIEST_MIB << 20 {
            return Err(format!("with aliases expanded, the file's values pass the limit of {HEAVIEST_MIB} MiB"));
        }
        if self.open.len() + depth > DEEPEST { Err(too_deep()) } else { Ok(()) }
    }

    fn begin(&mut self, content: Content, span: Range<usize>, anchor: usize) -> Result<(), String> {
        self.admit(VALUE_WEIGHT, 1)?;
        self.open.push(Open { node: Node { span, content, weight: VALUE_WEIGHT, depth: 1 }, anchor, key: None });
        Ok(())
    }

    fn attach(&mut self, node: Arc<Node>, anchor: usize) -> Result<(), String> {
        if anchor != 0 {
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
            _ => parent.key = Some(node),
        }
        Ok(())
    }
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

fn insert(entries: &mut Vec<Entry>, key: &Node, node: Arc<Node>) -> Result<(), String> {
    let name = match &key.content {
        Content::Scalar(Value::String(name), ScalarKind::Plain) if name == "<<" => return merge(entries, &node),
        Content::Scalar(Value::String(name), _) => name.clone(),
        Content::Scalar(value @ (Value::Bool(_) | Value::Number(_)), _) => value.to_string(),
        _ => return Err("a key must be a string, a number or a boolean; if this is text, quote it".to_owned()),
    };
    entries.push(Entry { key: name, key_offset: key.span.start, node, merged: false });
    Ok(())
}

/// As in kubectl, a merge overrides the keys written before it, and the first map of a list overrides the rest.
fn merge(entries: &mut Vec<Entry>, from: &Arc<Node>) -> Result<(), String> {
    let sources = if let Content::List(items) = &from.content { items } else { std::slice::from_ref(from) };
    for source in sources.iter().rev() {
        let Content::Map(merged) = &source.content else { return Err("<< takes a map or a list of maps".to_owned()) };
        entries.extend(merged.iter().map(|entry| Entry { merged: true, ..entry.clone() }));
    }
    Ok(())
}

fn read_scalar(text: &str, style: ScalarKind, tag: Option<&Tag>) -> Result<Value, String> {
    let core_tag = tag.and_then(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:"));
    let fits: fn(&Value) -> bool = match core_tag.as_deref() {
        Some("binary") => {
            let bytes = STANDARD.decode(text.split_ascii_whitespace().collect::<String>());
            return Ok(String::from_utf8_lossy(&bytes.map_err(|_| "a !!binary value is not base64")?).into());
        }
        Some("null") => Value::is_null,
        Some("bool") => Value::is_boolean,
        Some("int" | "float") => Value::is_number,
        None if tag.is_none() && style == ScalarKind::Plain => |_| true,
        _ => return Ok(text.into()),
    };
    let value = match scalar::resolve(text) {
        Plain::Text => text.into(),
        Plain::Value(value) => value,
        Plain::NotFinite => return Err(format!("JSON has no number {text}; if this is text, quote it")),
    };
    if fits(&value) { Ok(value) } else { Err("a value does not have the type that its tag names".to_owned()) }
}
