//! From a path to text: the size limit and line ends.

use std::{
    fs,
    io::{self, Read},
    iter,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, bail, ensure};

use super::{
    encoding::{self, Blocks},
    json,
};

/// The path that stands for standard input.
pub(super) const STDIN: &str = "-";
const LARGEST_MIB: u64 = 16;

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
        let text = whole_text(path).with_context(|| format!("cannot read {name}"))?;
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

/// Opens a file, or standard input, that may have up to `largest_mib`.
pub(super) fn open(path: &Path, largest_mib: u64) -> anyhow::Result<Blocks> {
    let source: Box<dyn Read> = if path == Path::new(STDIN) {
        ensure!(!STDIN_TAKEN.swap(true, Ordering::Relaxed), "only one argument can be -; put the other in a file");
        Box::new(io::stdin())
    } else if path.starts_with("http:") || path.starts_with("https:") {
        bail!("URLs are not fetched; download the file, or pipe it in and pass -");
    } else {
        let file = fs::File::open(path)?;
        encoding::check_size(file.metadata()?.len(), largest_mib)?;
        Box::new(file)
    };
    Ok(Blocks::new(source, name(path), largest_mib))
}

fn whole_text(path: &Path) -> anyhow::Result<String> {
    let mut blocks = open(path, LARGEST_MIB)?;
    let mut text = String::new();
    while blocks.append_to(&mut text)? {}
    Ok(text)
}
