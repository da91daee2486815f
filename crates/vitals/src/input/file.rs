//! A file that is held whole, and the line on which each of its bytes stands.

use std::path::Path;

use anyhow::Context;

use super::{decoder::Decoder, json, path};

const LARGEST_MIB: u64 = 16;

/// The text of a file, such as a script.
pub(crate) fn text(path: &Path) -> anyhow::Result<String> {
    Ok(File::read(path)?.text)
}

/// A file's text, with a line feed for each of its line ends.
pub(super) struct File {
    pub(super) name: String,
    pub(super) text: String,
    /// The byte at which each line starts.
    line_starts: Vec<usize>,
}

impl File {
    pub(super) fn read(path: &Path) -> anyhow::Result<Self> {
        let name = path::name(path);
        let text = decode_whole(path).with_context(|| format!("cannot read {name}"))?;
        Ok(Self::new(name, &text))
    }

    pub(super) fn new(name: String, text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // Files joined with `cat` keep their byte-order marks.
        let text = text.replace("\n\u{feff}", "\n");
        let text = json::escape_for_yaml(text);
        let mut line_starts = vec![0];
        line_starts.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
        Self { name, text, line_starts }
    }

    /// The line, from 1, of a byte of the text.
    pub(super) fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }
}

fn decode_whole(path: &Path) -> anyhow::Result<String> {
    let mut decoder = Decoder::open(path, LARGEST_MIB)?;
    let mut text = String::new();
    while let Some(block) = decoder.next_block()? {
        text.push_str(&block);
    }
    Ok(text)
}
