//! What the commands write to a terminal or a pipe. Nothing here lets a control character of the input through.

mod diff;
mod table;
mod yaml;

use std::{
    env,
    io::{self, BufWriter, ErrorKind, IsTerminal, Write},
    process::ExitCode,
};

use anyhow::Context;
use clap::builder::styling::AnsiColor;
pub(crate) use diff::diff;
use serde::Serialize;
pub(crate) use table::{table, table_lines};
use vitals_core::text::printable;
pub(crate) use yaml::{Yaml, yaml};

/// The value of `-o`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Json,
    Yaml,
}

impl Format {
    /// Writes a value to stdout.
    pub(crate) fn print(self, value: &impl Serialize) -> anyhow::Result<()> {
        stream(|out| self.write(out, value))
    }

    /// A value in this format.
    pub(crate) fn text(self, value: &impl Serialize) -> anyhow::Result<String> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, value)?;
        Ok(String::from_utf8(bytes)?)
    }

    /// Writes a value to `out`.
    pub(crate) fn write(self, out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
        match self {
            Self::Json => {
                serde_json::to_writer_pretty(InertJson(out), value)?;
                writeln!(out)
            }
            Self::Yaml => write!(out, "{}", Yaml(&serde_json::to_value(value)?)),
        }
    }
}

/// Writes text to stdout as it is.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    stream(|out| out.write_all(text.as_bytes()))
}

/// Has `write` write to stdout. A reader that has left is no error, so the exit code still tells the outcome.
pub(crate) fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes one line to stdout, with its control characters escaped.
pub(crate) fn line(line: &str) -> anyhow::Result<()> {
    print(&format!("{}\n", printable(line)))
}

/// Writes one line to stderr, with its control characters escaped. Tabs stay, since Lua's `print` separates with them.
pub(crate) fn note(line: &str) {
    let cells: Vec<_> = line.split('\t').map(printable).collect();
    // There is nowhere left to report a broken stderr.
    let _ = writeln!(io::stderr(), "{}", cells.join("\t"));
}

/// Writes a warning to stderr.
pub(crate) fn warn(message: &str) {
    note(&format!("warning: {message}"));
}

/// Writes an error and its causes to stderr, as one line.
pub(crate) fn report(error: &anyhow::Error) {
    note(&format!("error: {error:#}"));
}

/// Exit code 0 or 1.
pub(crate) fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The text, made printable, and coloured if stdout is a terminal and `NO_COLOR` is not set.
pub(crate) fn paint(colour: AnsiColor, text: &str) -> String {
    let wanted = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
        && io::stdout().is_terminal();
    let (style, text) = (colour.on_default(), printable(text));
    if wanted { format!("{style}{text}{style:#}") } else { text.into_owned() }
}

/// Whether a terminal would act on the character instead of showing it.
fn acts(c: char) -> bool {
    !matches!(c, ' '..='~') && printable(c.encode_utf8(&mut [0; 4])).len() != c.len_utf8()
}

/// `serde_json` escapes only the characters below U+0020, so this escapes the rest. It is given whole characters.
struct InertJson<'a>(&'a mut dyn Write);

impl Write for InertJson<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for c in str::from_utf8(bytes).map_err(io::Error::other)?.chars() {
            if c != '\n' && acts(c) {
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
