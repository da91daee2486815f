//! Parses a dump, and hands over each object as soon as it has ended.

use std::{cell::Cell, path::Path, sync::Arc};

use anyhow::{Context, anyhow};
use serde_json::Value;
use serde_saphyr::granit_parser::{ErrorKind, InputIoError, Parser, ScanError};
use vitals_core::Kind;

use super::{complete::EndedDocument, json_value::JsonValue, kubectl::MessageFilter, text::Text};
use crate::input::{
    builder::{self, Builder, OpenList, Position},
    decoder::Decoder,
    json, list,
    node::Node,
    path,
};

const LARGEST_MIB: u64 = 2048;
const LARGEST_OBJECT_MIB: usize = 16;

/// A document of a dump, or an item of a list.
pub(crate) struct Item<'a> {
    pub(crate) value: Value,
    file_name: &'a str,
    line: usize,
}

impl Item<'_> {
    /// `file:line` of the item's start.
    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.file_name, self.line)
    }
}

/// Hands each item of a file to `take`. An error may come after some items, which are then not all that the file has.
pub(crate) fn each_item(path: &Path, mut take: impl FnMut(Item<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let file_name = path::name(path);
    let cannot_read = || format!("cannot read {file_name}");
    let decoder = Decoder::open(path, LARGEST_MIB).with_context(cannot_read)?;
    let mut text = Text::new(MessageFilter::new(decoder, file_name.clone()));
    let mut reader = Reader {
        file_name: &file_name,
        builder: Builder::default(),
        held_bytes: &Cell::new(0),
        is_taken_for_a_list: false,
        take: &mut take,
    };
    // Each JSON value gets a parser of its own. Once the text is not JSON, one parser reads all the rest as YAML.
    while let Some(ahead) = text.look_ahead().with_context(cannot_read)? {
        let is_json = json::starts_with_value(ahead);
        let lines_before = text.line() - 1;
        let parsed = if is_json {
            reader.parse(&mut JsonValue::next_in(&mut text), lines_before)
        } else {
            reader.parse(&mut text, lines_before)
        };
        match parsed {
            Ok(()) => {}
            Err(ReadError::Parser(error)) => return Err(explain(&error, &file_name, lines_before, &text)),
            Err(ReadError::Content(error)) => return Err(error),
        }
    }
    Ok(())
}

enum ReadError {
    /// The parser has refused the text, or could not get it. The message depends on how far the text has been read.
    Parser(ScanError),
    /// A value or an object has been refused, with a message that is complete.
    Content(anyhow::Error),
}

/// The message for an error of a parser that began after `lines_before` lines of the file.
fn explain(error: &ScanError, file_name: &str, lines_before: usize, text: &Text) -> anyhow::Error {
    match error.kind() {
        ErrorKind::InputIo { error } => anyhow!("cannot read {file_name}: {error}"),
        ErrorKind::InputByteLimitExceeded { .. } => anyhow!(
            "{file_name}:{}: an object is larger than the limit of {LARGEST_OBJECT_MIB} MiB; a list counts as one \
             object if its items have no kind and its own comes after them",
            text.line()
        ),
        _ => {
            let line = lines_before + error.marker().line();
            let hint = if text.has_ended() { "; the file ends there, so it may be cut short" } else { "" };
            anyhow!("{file_name}:{line}: {}{hint}", builder::describe(error))
        }
    }
}

struct Reader<'a> {
    file_name: &'a str,
    builder: Builder,
    /// How much text has been read since an item was last handed over. The parser's input adds to it.
    held_bytes: &'a Cell<usize>,
    /// Whether some `items` of the present document have been handed over.
    is_taken_for_a_list: bool,
    take: &'a mut dyn FnMut(Item<'_>) -> anyhow::Result<()>,
}

impl Reader<'_> {
    /// Runs one parser over characters that come after `lines_before` lines of the file.
    fn parse(
        &mut self,
        chars: &mut dyn Iterator<Item = anyhow::Result<char>>,
        lines_before: usize,
    ) -> Result<(), ReadError> {
        let held_bytes = self.held_bytes;
        let input = chars.map(|read| for_parser(read, held_bytes));
        for parsed in Parser::new_from_fallible_iter_with_options(input, builder::parser_options()) {
            let (event, span) = parsed.map_err(ReadError::Parser)?;
            let line = lines_before + span.start.line();
            let built = self.builder.take(event, Position { line, bytes: None });
            built.with_context(|| format!("{}:{line}", self.file_name)).map_err(ReadError::Content)?;
            self.hand_over_what_has_ended().map_err(ReadError::Content)?;
        }
        Ok(())
    }

    fn hand_over_what_has_ended(&mut self) -> anyhow::Result<()> {
        match self.builder.documents.pop() {
            Some(document) => self.hand_over_document(document),
            None => self.hand_over_list_item(),
        }
    }

    fn hand_over_document(&mut self, document: Arc<Node>) -> anyhow::Result<()> {
        let ended = EndedDocument {
            file_name: self.file_name,
            node: &document,
            was_taken_for_a_list: self.is_taken_for_a_list,
        };
        ended.check()?;
        self.is_taken_for_a_list = false;
        self.hand_over(document, None)
    }

    /// Hands over the item of a list that has just ended, unless the rest of its document must say what it is.
    fn hand_over_list_item(&mut self) -> anyhow::Result<()> {
        let Some(OpenList { document, items }) = self.builder.open_list() else { return Ok(()) };
        // Once an item has to wait for the end of its document, those after it wait too, and so keep their order.
        let [item] = items.as_slice() else { return Ok(()) };
        if document.is_some_and(|document| !is_listed_object(item, document)) {
            return Ok(());
        }
        self.is_taken_for_a_list = document.is_some();
        let default_kind = document.and_then(list::item_kind);
        let item = items.remove(0);
        self.hand_over(item, default_kind.as_ref())
    }

    fn hand_over(&mut self, node: Arc<Node>, default_kind: Option<&Kind>) -> anyhow::Result<()> {
        let mut items = Vec::new();
        for flattened in list::flatten(&node, default_kind) {
            items.push(Item { value: flattened.value, file_name: self.file_name, line: flattened.node.line });
        }
        // The nodes go first, so that they are not held while the items are worked on.
        drop(node);
        self.builder.release();
        self.held_bytes.set(0);
        for item in items {
            (self.take)(item)?;
        }
        Ok(())
    }
}

/// A character, or the reason why the parser gets no more, as one of the parser's own errors.
fn for_parser(read: anyhow::Result<char>, held_bytes: &Cell<usize>) -> Result<char, ErrorKind> {
    let c = read.map_err(|error| ErrorKind::InputIo { error: InputIoError::from_message(format!("{error:#}")) })?;
    held_bytes.set(held_bytes.get() + c.len_utf8());
    let limit = LARGEST_OBJECT_MIB << 20;
    if held_bytes.get() > limit { Err(ErrorKind::InputByteLimitExceeded { limit }) } else { Ok(c) }
}

/// Whether one of the `items` of an unfinished document is known to be an object, and of which kind.
fn is_listed_object(item: &Node, document: &Node) -> bool {
    // kubectl writes a list's `kind` after its items, so until then it is enough that the item has its own.
    if document.entry("kind").is_none() {
        return states_its_kind(item);
    }
    list::is_list(document) && (states_its_kind(document) || states_its_kind(item))
}

fn states_its_kind(node: &Node) -> bool {
    node.text("apiVersion").is_some() && node.text("kind").is_some()
}
