//! The documents of a file that is held whole, and the lines on which their parts stand.

use std::{collections::HashSet, ops::Range, path::Path, sync::Arc};

use anyhow::{Context, anyhow, ensure};
use serde_json::Value;
use serde_saphyr::granit_parser::{Marker, Parser};
use vitals_core::Kind;

use super::{
    builder::{self, Builder, Position},
    file::File,
    json,
    lines::Lines,
    list::{self, Flattened},
    node::Node,
    path::{self, Subfolders},
};

/// The documents of one file. The items of a list count as documents, and empty documents do not.
pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<Document>> {
    documents_in(File::read(path)?)
}

/// The documents of a text that is no file of its own. Messages call the text `name`.
pub(crate) fn parse(name: &str, text: &str) -> anyhow::Result<Vec<Document>> {
    documents_in(File::new(name.to_owned(), text))
}

/// The documents of a file, or of the files in a folder.
pub(crate) fn read_all(path: &Path, subfolders: Subfolders) -> anyhow::Result<Vec<Document>> {
    let mut documents = Vec::new();
    for file in path::files(path, subfolders)? {
        documents.extend(read(&file)?);
    }
    Ok(documents)
}

/// The Kubernetes objects in a file or folder. There is at least one.
pub(crate) fn objects(path: &Path) -> anyhow::Result<Vec<Document>> {
    let mut documents = read_all(path, Subfolders::Skipped)?;
    documents.retain(|document| document.kind().is_some());
    ensure!(!documents.is_empty(), "{} holds no object with an apiVersion and a kind", path::name(path));
    Ok(documents)
}

fn documents_in(file: File) -> anyhow::Result<Vec<Document>> {
    let mut builder = Builder::default();
    if let Some(json_values) = json::value_ranges(&file.text) {
        for value in json_values {
            parse_range(&file, value, &mut builder)?;
        }
    } else {
        parse_range(&file, 0..file.text.len(), &mut builder)?;
    }
    let file = Arc::new(file);
    let flattened = builder.documents.iter().flat_map(|node| list::flatten(node, None));
    Ok(flattened.map(|Flattened { node, value }| Document { value, file: file.clone(), node }).collect())
}

/// Gives these bytes of the file to a parser of their own, and its events to the builder.
fn parse_range(file: &File, range: Range<usize>, builder: &mut Builder) -> anyhow::Result<()> {
    let text = file.text.get(range.clone()).unwrap_or_default();
    let offset_of = |marker: &Marker| range.start + marker.byte_offset().unwrap_or(0);
    for parsed in Parser::new_from_str_with_options(text, builder::parser_options()) {
        let (event, span) = parsed.map_err(|error| {
            let line = file.line(offset_of(error.marker()));
            anyhow!("{}:{line}: {}", file.name, builder::describe(&error))
        })?;
        let bytes = offset_of(&span.start)..offset_of(&span.end);
        let line = file.line(bytes.start);
        builder.take(event, Position { line, bytes: Some(bytes) }).with_context(|| format!("{}:{line}", file.name))?;
    }
    Ok(())
}

/// A YAML or JSON document, or an item of a list.
pub(crate) struct Document {
    pub(crate) value: Value,
    file: Arc<File>,
    node: Arc<Node>,
}

/// A key that does not count, because its map has the same key again further down.
pub(crate) struct ReplacedKey<'a> {
    pub(crate) key: &'a str,
    pub(crate) line: usize,
}

impl Document {
    /// The document's kind, if it is a Kubernetes object.
    pub(crate) fn kind(&self) -> Option<Kind> {
        Kind::of(&self.value)
    }

    /// Whether the document's kind has this name.
    pub(crate) fn is(&self, kind: &str) -> bool {
        self.value["kind"] == kind
    }

    /// The document's `metadata.name`.
    pub(crate) fn name(&self) -> Option<&str> {
        self.value["metadata"]["name"].as_str()
    }

    /// The value that these keys lead to, or null.
    pub(crate) fn value_at(&self, path: &[&str]) -> &Value {
        path.iter().fold(&self.value, |value, key| &value[key])
    }

    /// The name of the document's file.
    pub(crate) fn file(&self) -> &str {
        &self.file.name
    }

    /// `file:line` of the document's start.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.file(), self.node.line)
    }

    /// The line of the last key of `path` that the document has.
    pub(crate) fn line(&self, path: &[&str]) -> usize {
        let mut node = &self.node;
        let mut line = node.line;
        for key in path {
            let Some(entry) = node.entry(key) else { break };
            node = &entry.node;
            line = entry.line;
        }
        line
    }

    /// The keys that do not count in the map at `path`.
    pub(crate) fn replaced_keys(&self, path: &[&str]) -> Vec<ReplacedKey<'_>> {
        let Some(map) = self.node_at(path) else { return Vec::new() };
        let mut later_keys = HashSet::new();
        let mut replaced = Vec::new();
        for entry in map.own_entries().rev() {
            let is_last_of_its_name = later_keys.insert(&entry.key);
            if !is_last_of_its_name {
                replaced.push(ReplacedKey { key: &entry.key, line: entry.line });
            }
        }
        replaced
    }

    /// Where in the file each part of the string at `path` stands.
    pub(crate) fn lines(&self, path: &[&str]) -> Lines {
        let scalar = self.node_at(path).and_then(Node::as_scalar);
        let lines = scalar.and_then(|scalar| Lines::of(scalar, &self.file));
        lines.unwrap_or_else(|| Lines::single(self.line(path)))
    }

    fn node_at(&self, path: &[&str]) -> Option<&Node> {
        let mut node = &self.node;
        for key in path {
            node = &node.entry(key)?.node;
        }
        Some(node)
    }
}
