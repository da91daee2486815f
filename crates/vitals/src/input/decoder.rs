//! From a path to text, a block at a time and up to a limit. The text is UTF-8, or UTF-16 with a byte-order mark.

use std::{
    fs,
    io::{self, Read},
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, bail, ensure};
use encoding_rs::UTF_8;

use super::path::{is_stdin, name};
use crate::output;

const BLOCK_BYTES: u64 = 64 << 10;

/// Standard input can be read only once, and a second reader would take it for empty.
static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);

/// The text of a file, or of standard input.
pub(super) struct Decoder {
    source: Box<dyn Read>,
    name: String,
    /// It starts as a decoder of UTF-8, and a byte-order mark switches it to UTF-16.
    inner: encoding_rs::Decoder,
    largest_mib: u64,
    bytes_read: u64,
    has_ended: bool,
    has_warned: bool,
}

impl Decoder {
    /// Opens a file, or standard input, that is refused once it passes `largest_mib`.
    pub(super) fn open(path: &Path, largest_mib: u64) -> anyhow::Result<Self> {
        let source: Box<dyn Read> = if is_stdin(path) {
            let was_taken = STDIN_TAKEN.swap(true, Ordering::Relaxed);
            ensure!(!was_taken, "only one argument can be -; put the other in a file");
            Box::new(io::stdin())
        } else if path.starts_with("http:") || path.starts_with("https:") {
            bail!("URLs are not fetched; download the file, or pipe it in and pass -");
        } else {
            let file = fs::File::open(path)?;
            check_size(file.metadata()?.len(), largest_mib)?;
            Box::new(file)
        };
        Ok(Self {
            source,
            name: name(path),
            inner: UTF_8.new_decoder(),
            largest_mib,
            bytes_read: 0,
            has_ended: false,
            has_warned: false,
        })
    }

    /// The next block of the text, or none after the last.
    pub(super) fn next_block(&mut self) -> anyhow::Result<Option<String>> {
        if self.has_ended {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let count = self.source.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes)? as u64;
        self.has_ended = count < BLOCK_BYTES;
        self.bytes_read += count;
        check_size(self.bytes_read, self.largest_mib)?;
        self.decode(&bytes).map(Some)
    }

    fn decode(&mut self, bytes: &[u8]) -> anyhow::Result<String> {
        let room = self.inner.max_utf8_buffer_length(bytes.len()).context("it is too large")?;
        let mut text = String::with_capacity(room);
        let (_, _, is_damaged) = self.inner.decode_to_string(bytes, &mut text, self.has_ended);
        // UTF-16 without its mark is valid UTF-8, with a NUL beside each letter.
        ensure!(!text.contains('\0'), "it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8");
        if is_damaged && !self.has_warned {
            let is_utf8 = self.inner.encoding() == UTF_8;
            ensure!(is_utf8, "it starts as UTF-16 but is cut short or damaged; save it as UTF-8");
            let name = &self.name;
            output::warn(&format!("{name} is not valid UTF-8; like kubectl, Vitals reads the bad bytes as U+FFFD"));
            self.has_warned = true;
        }
        Ok(text)
    }
}

fn check_size(bytes: u64, largest_mib: u64) -> anyhow::Result<()> {
    ensure!(bytes <= largest_mib << 20, "it is larger than the limit of {largest_mib} MiB; split it");
    Ok(())
}
