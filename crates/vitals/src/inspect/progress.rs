//! A line on a terminal that shows how far an inspection is.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    env,
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

use vitals_inspect::Observer;

use crate::output;

const REDRAW: Duration = Duration::from_millis(100);

/// Writes each warning to stderr, once. If that is a terminal, it also keeps a line of progress there.
pub(super) struct Progress {
    on_terminal: bool,
    last_drawn: Cell<Instant>,
    warned: RefCell<HashSet<String>>,
}

impl Progress {
    pub(super) fn new() -> Self {
        let on_terminal = io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { on_terminal, ..Self::warnings_only() }
    }

    /// Draws no line of progress, even on a terminal.
    pub(super) fn warnings_only() -> Self {
        Self { on_terminal: false, last_drawn: Cell::new(Instant::now()), warned: RefCell::default() }
    }

    pub(super) fn clear(&self) {
        self.draw("");
    }

    fn draw(&self, text: &str) {
        if self.on_terminal {
            // There is nowhere left to report a broken stderr.
            let _ = write!(io::stderr(), "\r\x1b[K{text}");
            self.last_drawn.set(Instant::now());
        }
    }
}

impl Observer for Progress {
    fn reading(&self, what: &str) {
        self.draw(&format!("Reading {what}"));
    }

    fn evaluated(&self, done: usize, total: usize) {
        if done == 1 || self.last_drawn.get().elapsed() >= REDRAW {
            self.draw(&format!("Evaluated {done} of {total}"));
        }
    }

    fn warn(&self, warning: &str) {
        if self.warned.borrow_mut().insert(warning.into()) {
            self.clear();
            output::warn(warning);
        }
    }
}
