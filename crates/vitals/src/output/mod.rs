//! What the commands write to a terminal or a pipe.

use std::io::{self, ErrorKind, Write};

use anyhow::Context;
use vitals_core::text::printable;

/// Writes text to stdout as it is. A reader that has left is no error, so the exit code still tells the outcome.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes one line to stderr, with its control characters escaped.
pub(crate) fn note(line: &str) {
    // There is nowhere left to report a broken stderr.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Writes an error and its causes to stderr, as one line.
pub(crate) fn report(error: &anyhow::Error) {
    note(&format!("error: {error:#}"));
}
