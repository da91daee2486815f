//! Refuses a document of a dump that shows that objects have been lost.

use anyhow::{bail, ensure};

use super::kubectl::excerpt;
use crate::input::{list, node::Node};

const LIST_FIELDS: [&str; 4] = ["apiVersion", "kind", "metadata", "items"];

/// A document that the parser has read to its end.
pub(super) struct EndedDocument<'a> {
    pub(super) file_name: &'a str,
    pub(super) node: &'a Node,
    /// Whether some of its `items` have been handed over as objects, in the belief that the document is a list.
    pub(super) was_taken_for_a_list: bool,
}

impl EndedDocument<'_> {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        self.check_is_one_document()?;
        if self.node.entry("items").is_none() {
            return Ok(());
        }
        if list::is_list(self.node) {
            self.check_has_no_stray_field()?;
            self.check_is_not_one_page()
        } else {
            self.check_kind_beside_items()
        }
    }

    /// Two documents with no `---` between them are one map to YAML, in which the second replaces the first.
    fn check_is_one_document(&self) -> anyhow::Result<()> {
        for key in ["items", "kind"] {
            if let Some(second) = self.node.own_entries().filter(|entry| entry.key == key).nth(1) {
                let place = self.place(second.line);
                bail!("{place}: a second `{key}` in one document; put a line of --- between two");
            }
        }
        Ok(())
    }

    /// YAML takes an error from kubectl, such as `error: You must be logged in`, for one more field of the list.
    fn check_has_no_stray_field(&self) -> anyhow::Result<()> {
        let stray = self.node.entries().iter().find(|entry| !LIST_FIELDS.contains(&entry.key.as_str()));
        let Some(stray) = stray else { return Ok(()) };
        let written = format!("{}: {}", stray.key, self.node.text(&stray.key).unwrap_or_default());
        bail!(
            "{}: this is no field of a list, so kubectl may have failed to get every object: {}",
            self.place(stray.line),
            excerpt(&written)
        )
    }

    fn check_is_not_one_page(&self) -> anyhow::Result<()> {
        let Some(metadata) = self.node.entry("metadata") else { return Ok(()) };
        ensure!(
            metadata.node.text("continue").is_none_or(str::is_empty),
            "{}: `metadata.continue` is set, so this is only one page of a list; get it without a limit",
            self.place(metadata.line)
        );
        Ok(())
    }

    /// Checks a document that has `items`, but not the kind of a list. kubectl writes a list's `kind` last.
    fn check_kind_beside_items(&self) -> anyhow::Result<()> {
        let place = self.place(self.node.line);
        let kind = self.node.text("kind").unwrap_or_default();
        let ends_inside_the_word_list = self.was_taken_for_a_list && "List".starts_with(kind);
        if kind.is_empty() || ends_inside_the_word_list {
            bail!("{place}: these items are not followed by `kind: List`, so the file may be cut short");
        }
        ensure!(
            !self.was_taken_for_a_list,
            "{place}: these items are followed by `kind: {}`, which is not a list; to judge it as one object, put its \
             `kind` before its `items`",
            excerpt(kind)
        );
        Ok(())
    }

    fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.file_name)
    }
}
