//! A file of objects that may be far too large to hold, such as a dump of a whole cluster.
//!
//! It gives the same objects as any other file. Each is handed over as soon as it ends, and then forgotten.

mod text;

use std::{cell::Cell, iter, path::Path, sync::Arc};

use anyhow::{Context, anyhow, bail};
use serde_json::Value;
use serde_saphyr::granit_parser::{self, Marker, Parser};
use vitals_core::Kind;

use self::text::{Text, quoted};
use super::{
    file, list,
    tree::{self, Builder, Node, OpenList},
};

const LARGEST_MIB: u64 = 2048;
const LARGEST_OBJECT_MIB: usize = 16;
const LIST_FIELDS: [&str; 4] = ["apiVersion", "kind", "metadata", "items"];

/// A document of a dump, or an item of a list.
pub(crate) struct Item<'a> {
    /// What it says.
    pub(crate) value: Value,
    file: &'a str,
    line: usize,
}

impl Item<'_> {
    /// `file:line` of its start.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

/// Hands over each item of a file in turn. An error may come after some have been, and then they are not all.
pub(crate) fn each_item(path: &Path, take: impl FnMut(Item<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let name = file::name(path);
    let unreadable = || format!("cannot read {name}");
    let mut text = Text::new(file::open(path, LARGEST_MIB).with_context(unreadable)?, name.clone());
    let held_bytes = Cell::new(0);
    let mut reader =
        Reader { name: &name, builder: Builder::default(), held_bytes: &held_bytes, is_listing: false, take };
    while text.begin_part().with_context(unreadable)? {
        let outcome = reader.read_part(&mut text);
        // The parser takes either of these for the end of the text, so they go before whatever it made of that.
        if let Some(failure) = text.failure.take() {
            return Err(failure.context(unreadable()));
        }
        if is_too_much(&held_bytes) {
            bail!(
                "{name}:{}: an object is larger than the limit of {LARGEST_OBJECT_MIB} MiB; a list counts as one \
                 object if its items have no kind and its own comes after them",
                text.line
            );
        }
        outcome?;
    }
    Ok(())
}

fn is_too_much(held_bytes: &Cell<usize>) -> bool {
    held_bytes.get() > LARGEST_OBJECT_MIB << 20
}

struct Reader<'a, F> {
    name: &'a str,
    builder: Builder,
    /// How much text has been read since an item was last handed over.
    held_bytes: &'a Cell<usize>,
    /// Whether some `items` of the present document have been handed over.
    is_listing: bool,
    take: F,
}

impl<F: FnMut(Item<'_>) -> anyhow::Result<()>> Reader<'_, F> {
    fn read_part(&mut self, text: &mut Text) -> anyhow::Result<()> {
        let name = self.name;
        let held_bytes = self.held_bytes;
        let lines_before = text.line - 1;
        let line_of = |marker: &Marker| lines_before + marker.line();
        let chars = iter::from_fn(|| {
            let c = text.next_char()?;
            held_bytes.set(held_bytes.get() + c.len_utf8());
            (!is_too_much(held_bytes)).then_some(c)
        });
        let mut syntax_error = None;
        for event in Parser::new_from_iter_with_options(chars, granit_parser::options! { emit_comments: false }) {
            match event {
                Ok(_) if is_too_much(held_bytes) => break,
                Ok((event, span)) => {
                    let line = line_of(&span.start);
                    self.builder.take(event, line..line).map_err(|reason| anyhow!("{name}:{line}: {reason}"))?;
                    self.hand_over_what_has_ended()?;
                }
                Err(error) => {
                    syntax_error = Some(error);
                    break;
                }
            }
        }
        let Some(error) = syntax_error else { return Ok(()) };
        let hint = if text.has_ended { "; the file ends there, so it may be cut short" } else { "" };
        bail!("{name}:{}: {}{hint}", line_of(error.marker()), tree::describe(&error))
    }

    fn hand_over_what_has_ended(&mut self) -> anyhow::Result<()> {
        if let Some(document) = self.builder.documents.pop() {
            self.check(&document)?;
            self.is_listing = false;
            return self.hand_over(document, None);
        }
        let Some(OpenList { document, items }) = self.builder.open_list() else { return Ok(()) };
        // Once an item has to wait for the end of its document, those after it wait too, and so keep their order.
        let [item] = items.as_slice() else { return Ok(()) };
        if document.is_some_and(|document| !is_known_to_be_listed(item, document)) {
            return Ok(());
        }
        self.is_listing = document.is_some();
        let kind = document.and_then(list::item_kind);
        let item = items.remove(0);
        self.hand_over(item, kind.as_ref())
    }

    /// Refuses a document that shows that objects have been lost.
    fn check(&self, document: &Node) -> anyhow::Result<()> {
        let name = self.name;
        for key in ["items", "kind"] {
            let mut written = document.entries().iter().filter(|entry| entry.key == key && !entry.merged);
            if let Some(second) = written.nth(1) {
                bail!("{name}:{}: a second `{key}` in one document; put a line of --- between two", second.key_offset);
            }
        }
        if document.entry("items").is_none() {
            return Ok(());
        }
        if list::is_list(document) {
            return self.check_list(document);
        }
        let line = document.span.start;
        let kind = document.text("kind").unwrap_or_default();
        // A file can end in the middle of that word.
        if kind.is_empty() || (self.is_listing && "List".starts_with(kind)) {
            bail!("{name}:{line}: these items are not followed by `kind: List`, so the file may be cut short");
        }
        if self.is_listing {
            bail!(
                "{name}:{line}: these items are followed by `kind: {}`, which is not a list; to judge it as one \
                 object, put its `kind` before its `items`",
                quoted(kind)
            );
        }
        Ok(())
    }

    /// Refuses one page of a list, and a list beside an error from kubectl, which YAML takes for one more field.
    fn check_list(&self, list: &Node) -> anyhow::Result<()> {
        let name = self.name;
        if let Some(stray) = list.entries().iter().find(|entry| !LIST_FIELDS.contains(&entry.key.as_str())) {
            let written = format!("{}: {}", stray.key, list.text(&stray.key).unwrap_or_default());
            bail!(
                "{name}:{}: this is no field of a list, so kubectl may have failed to get every object: {}",
                stray.key_offset,
                quoted(&written)
            );
        }
        if let Some(metadata) = list.entry("metadata")
            && metadata.node.text("continue").is_some_and(|token| !token.is_empty())
        {
            bail!(
                "{name}:{}: `metadata.continue` is set, so this is only one page of a list; get it without a limit",
                metadata.key_offset
            );
        }
        Ok(())
    }

    fn hand_over(&mut self, node: Arc<Node>, kind: Option<&Kind>) -> anyhow::Result<()> {
        let mut items = Vec::new();
        list::unwrap(&node, kind, &mut |node, value| {
            items.push(Item { value, file: self.name, line: node.span.start });
        });
        drop(node);
        self.builder.release();
        self.held_bytes.set(0);
        items.into_iter().try_for_each(&mut self.take)
    }
}

/// Whether one of a `document`'s `items` is an object of a known kind. kubectl writes a list's `kind` after its items,
/// so until then it is enough that the item has its own.
fn is_known_to_be_listed(item: &Node, document: &Node) -> bool {
    let has_kind = |node: &Node| node.text("apiVersion").is_some() && node.text("kind").is_some();
    if document.entry("kind").is_none() {
        return has_kind(item);
    }
    list::is_list(document) && (has_kind(document) || has_kind(item))
}
