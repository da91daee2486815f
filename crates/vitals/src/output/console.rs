//! Standard output, standard error and the exit code.

use std::{
    env,
    io::{self, BufWriter, ErrorKind, IsTerminal, Write},
    process::ExitCode,
};

use anyhow::Context;
use clap::builder::styling::AnsiColor;
use vitals_core::text::printable;

/// Writes text to stdout as it is, so the caller must have made it printable.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    stream(|out| out.write_all(text.as_bytes()))
}

/// Lets `write` write to stdout. A closed pipe is no error, so that the exit code still tells the outcome.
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

/// Writes what a script has passed to `print` to stderr.
pub(crate) fn script_output(printed: &[String]) {
    for line in printed.iter().flat_map(|text| text.split('\n')) {
        note(line);
    }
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

/// The exit code after an error, for the commands whose code 1 is an answer.
pub(crate) const ERROR_CODE: u8 = 2;

/// The exit code of such a command. An error is reported first.
pub(crate) fn code_or_error(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        report(&error);
        ERROR_CODE.into()
    })
}

/// The text, made printable, and coloured if stdout is a terminal and `NO_COLOR` is not set.
pub(crate) fn paint(colour: AnsiColor, text: &str) -> String {
    let text = printable(text);
    if !is_colour_wanted() {
        return text.into_owned();
    }
    let style = colour.on_default();
    format!("{style}{text}{style:#}")
}

fn is_colour_wanted() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
        && io::stdout().is_terminal()
}
