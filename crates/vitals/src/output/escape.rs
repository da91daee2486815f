//! Escapes the characters that the JSON and YAML serializers leave raw, but that a terminal would act on.

use std::io::{self, Write};

use vitals_core::text::printable;

/// Whether a terminal would act on a character instead of showing it. A line feed is safe in JSON and in YAML.
pub(super) fn needs_escape(c: char) -> bool {
    if matches!(c, '\n' | ' '..='~') {
        return false;
    }
    let mut buffer = [0; 4];
    let raw: &str = c.encode_utf8(&mut buffer);
    printable(raw) != raw
}

/// A writer that spells each such character as `\uXXXX`, which both formats read back between double quotes.
///
/// Each write must hold whole characters, as those of both serializers do.
pub(super) struct Escaping<'a>(pub(super) &'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = str::from_utf8(bytes).map_err(io::Error::other)?;
        for c in text.chars() {
            if needs_escape(c) {
                write!(self.0, "\\u{:04x}", u32::from(c))?;
            } else {
                self.0.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
