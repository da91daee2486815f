//! The formats that `-o` chooses between.

use std::io::{self, Write};

use serde::Serialize;

use super::{console, escape::Escaping, yaml};

/// The value of `-o`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Json,
    Yaml,
}

impl Format {
    /// Writes a value to stdout.
    pub(crate) fn print(self, value: &impl Serialize) -> anyhow::Result<()> {
        console::stream(|out| self.write(out, value))
    }

    /// A value in this format.
    pub(crate) fn text(self, value: &impl Serialize) -> anyhow::Result<String> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, value)?;
        Ok(String::from_utf8(bytes)?)
    }

    /// Writes a value to `out` piece by piece, since indentation can make the text many times larger than the value.
    pub(crate) fn write(self, out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
        match self {
            Self::Json => {
                serde_json::to_writer_pretty(Escaping(out), value)?;
                writeln!(out)
            }
            // As a JSON value it has its keys sorted, as kubectl prints them.
            Self::Yaml => yaml::write(out, &serde_json::to_value(value)?),
        }
    }
}
