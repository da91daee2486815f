//! Printing an answer once, or again whenever it changes.

use std::io::{self, IsTerminal, Write};

use super::view::Answer;
use crate::output::{self, Format};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

pub(super) struct Screen {
    format: Option<Format>,
    last: Last,
}

/// What was printed last.
#[derive(PartialEq)]
enum Last {
    Nothing,
    Answer(Answer),
    Failure(String),
}

impl Screen {
    pub(super) fn new(format: Option<Format>) -> Self {
        Self { format, last: Last::Nothing }
    }

    /// Prints the answer, unless it is the last thing that was printed.
    pub(super) fn show(&mut self, answer: Answer) -> anyhow::Result<()> {
        match (&self.last, &answer) {
            (Last::Nothing, Answer::Text(text)) => output::print(text)?,
            // Standard output stays empty, for the scripts that test that.
            (Last::Nothing, Answer::NoRows(why)) => output::note(why),
            (Last::Answer(shown), _) if *shown == answer => {}
            _ => self.redraw(&answer)?,
        }
        self.last = Last::Answer(answer);
        Ok(())
    }

    /// Says that what is shown is no longer known to be true. The next answer is printed even if it is the same.
    pub(super) fn show_failure(&mut self, cause: &str) {
        let failure = Last::Failure(cause.into());
        if self.last != failure {
            output::warn(&format!("{cause}. Still trying"));
        }
        self.last = failure;
    }

    fn redraw(&self, answer: &Answer) -> io::Result<()> {
        let mut stdout = io::stdout();
        let separator = match self.format {
            Some(Format::Json) => "",
            Some(Format::Yaml) => "---\n",
            None if stdout.is_terminal() => CLEAR_SCREEN,
            None => "\n",
        };
        match answer {
            Answer::Text(text) => write!(stdout, "{separator}{text}")?,
            Answer::NoRows(why) => writeln!(stdout, "{separator}{why}")?,
        }
        stdout.flush()
    }
}
