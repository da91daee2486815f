//! One object of a file, and the lines on which its parts stand.

use std::{collections::HashSet, sync::Arc};

use anyhow::anyhow;
use serde_json::Value;
use vitals_core::Kind;

use super::{
    file::File,
    json,
    lines::Lines,
    list,
    tree::{Builder, Content, Entry, Node},
};

/// A YAML or JSON document, or an item of a list.
pub(crate) struct Document {
    /// What it says.
    pub(crate) value: Value,
    file: Arc<File>,
    node: Arc<Node>,
}

impl Document {
    pub(super) fn all_in(file: File) -> anyhow::Result<Vec<Self>> {
        let mut builder = Builder::default();
        for (base, text) in json::split(&file.text).unwrap_or_else(|| vec![(0, &file.text)]) {
            let parsed = builder.parse(text, base);
            parsed.map_err(|fault| anyhow!("{}:{}: {}", file.name, file.line(fault.offset), fault.reason))?;
        }
        let (file, mut documents) = (Arc::new(file), Vec::new());
        for node in &builder.documents {
            list::unwrap(node, None, &mut |node, value| {
                documents.push(Self { value, file: file.clone(), node: node.clone() });
            });
        }
        Ok(documents)
    }

    /// Its kind, if it is a Kubernetes object.
    pub(crate) fn kind(&self) -> Option<Kind> {
        Kind::of(&self.value)
    }

    /// Whether its kind has this name.
    pub(crate) fn is(&self, kind: &str) -> bool {
        self.value["kind"] == kind
    }

    /// The name of its file.
    pub(crate) fn file(&self) -> &str {
        &self.file.name
    }

    /// `file:line` of its start.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.file(), self.line(&[]))
    }

    /// The line of the last key of `path` that is there.
    pub(crate) fn line(&self, path: &[&str]) -> usize {
        self.file.line(self.descend(path).last().map_or(self.node.span.start, |entry| entry.key_offset))
    }

    /// The keys of the map at `path` that a later one of the same name replaces, each with its line.
    pub(crate) fn replaced_keys(&self, path: &[&str]) -> Vec<(&str, usize)> {
        let written = self.at(path).map_or(&[][..], Node::entries).iter().filter(|entry| !entry.merged);
        let mut later = HashSet::new();
        let replaced = written.rev().filter(|entry| !later.insert(&entry.key));
        replaced.map(|entry| (entry.key.as_str(), self.file.line(entry.key_offset))).collect()
    }

    /// Where in the file each part of the string at `path` stands.
    pub(crate) fn lines(&self, path: &[&str]) -> Lines {
        match self.at(path) {
            Some(Node { span, content: Content::Scalar(Value::String(text), style), .. }) => {
                Lines::of(text, *style, &self.file, span.clone())
            }
            _ => Lines::single(self.line(path)),
        }
    }

    fn at(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(&*self.node, |node, key| Some(&*node.entry(key)?.node))
    }

    fn descend(&self, path: &[&str]) -> impl Iterator<Item = &Entry> {
        path.iter().scan(&self.node, |node, key| node.entry(key).inspect(|entry| *node = &entry.node))
    }
}
