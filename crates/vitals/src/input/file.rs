//! From a path to text: the size limit, encodings and line ends.

use std::{
    borrow::Cow,
    fs,
    io::{self, Read},
    iter,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, bail, ensure};

use super::json;
use crate::output;

/// The path that stands for standard input.
pub(super) const STDIN: &str = "-";
const LARGEST_MIB: usize = 16;

static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);

/// A file's text, with every line ending in a line feed.
pub(super) struct File {
    pub(super) name: String,
    pub(super) text: String,
    line_starts: Vec<usize>,
}

impl File {
    pub(super) fn read(path: &Path) -> anyhow::Result<Self> {
        let name = name(path);
        let text =
            bytes(path).and_then(|bytes| decode(&bytes, &name)).with_context(|| format!("cannot read {name}"))?;
        Ok(Self::of(name, &text))
    }

    pub(super) fn of(name: String, text: &str) -> Self {
        // Files joined with `cat` keep their byte-order marks.
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n");
        let text = json::escape_unprintable(text);
        let line_starts = iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name, text, line_starts }
    }

    /// The line, from 1, of a byte of the text.
    pub(super) fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }
}

/// What messages call a path.
pub(crate) fn name(path: &Path) -> String {
    if path == Path::new(STDIN) { "<stdin>".to_owned() } else { path.display().to_string() }
}

fn bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == Path::new(STDIN) {
        ensure!(!STDIN_TAKEN.swap(true, Ordering::Relaxed), "only one argument can be -; put the other in a file");
        Box::new(io::stdin())
    } else if path.starts_with("http:") || path.starts_with("https:") {
        bail!("URLs are not fetched; download the file, or pipe it in and pass -");
    } else {
        Box::new(fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    source.take((LARGEST_MIB << 20) as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= LARGEST_MIB << 20, "it is larger than the limit of {LARGEST_MIB} MiB; split it");
    Ok(bytes)
}

fn decode(bytes: &[u8], name: &str) -> anyhow::Result<String> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match String::from_utf8_lossy(rest) {
            Cow::Owned(text) if !text.contains('\0') => {
                output::warn(&format!("{name} is not valid UTF-8; like kubectl, Vitals reads the bad bytes as U+FFFD"));
                text
            }
            text => text.into_owned(),
        },
    };
    ensure!(!text.contains('\0'), "it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8");
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> anyhow::Result<String> {
    let (pairs, rest) = bytes.as_chunks();
    let text: Option<String> = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect();
    text.filter(|_| rest.is_empty()).context("it starts as UTF-16 but is cut short or damaged; save it as UTF-8")
}
