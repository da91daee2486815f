//! From bytes to text, a block at a time: UTF-8, or UTF-16 with a byte-order mark.

use std::io::Read;

use anyhow::{Context, ensure};
use encoding_rs::{Decoder, UTF_8};

use crate::output;

const BLOCK: u64 = 64 << 10;

/// The text of a file.
pub(super) struct Blocks {
    source: Box<dyn Read>,
    name: String,
    largest_mib: u64,
    decoder: Decoder,
    bytes_read: u64,
    has_ended: bool,
    has_warned: bool,
}

impl Blocks {
    /// The text of the file with this `name`, which is refused once it passes `largest_mib`.
    pub(super) fn new(source: Box<dyn Read>, name: String, largest_mib: u64) -> Self {
        let decoder = UTF_8.new_decoder();
        Self { source, name, largest_mib, decoder, bytes_read: 0, has_ended: false, has_warned: false }
    }

    /// Adds the next block to `text`. Returns false if there is none.
    pub(super) fn append_to(&mut self, text: &mut String) -> anyhow::Result<bool> {
        if self.has_ended {
            return Ok(false);
        }
        let mut bytes = Vec::new();
        self.source.by_ref().take(BLOCK).read_to_end(&mut bytes)?;
        self.has_ended = (bytes.len() as u64) < BLOCK;
        self.bytes_read += bytes.len() as u64;
        check_size(self.bytes_read, self.largest_mib)?;

        let room = self.decoder.max_utf8_buffer_length(bytes.len()).context("it is too large")?;
        let mut block = String::with_capacity(room);
        let (_, _, is_damaged) = self.decoder.decode_to_string(&bytes, &mut block, self.has_ended);
        ensure!(
            !block.contains('\0'),
            "it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8"
        );
        if is_damaged && !self.has_warned {
            let is_utf8 = self.decoder.encoding() == UTF_8;
            ensure!(is_utf8, "it starts as UTF-16 but is cut short or damaged; save it as UTF-8");
            let name = &self.name;
            output::warn(&format!("{name} is not valid UTF-8; like kubectl, Vitals reads the bad bytes as U+FFFD"));
            self.has_warned = true;
        }
        text.push_str(&block);
        Ok(true)
    }
}

pub(super) fn check_size(bytes: u64, largest_mib: u64) -> anyhow::Result<()> {
    ensure!(bytes <= largest_mib << 20, "it is larger than the limit of {largest_mib} MiB; split it");
    Ok(())
}
