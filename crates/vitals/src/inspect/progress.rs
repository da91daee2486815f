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

/// It writes to stderr, and only warnings unless that is a terminal.
pub(super) struct Progress {
    on_terminal: bool,
    drawn: Cell<Instant>,
    /// A watch makes many inspections, and gives each warning once.
    warned: RefCell<HashSet<String>>,
}

impl Progress {
    pub(super) fn new() -> Self {
        let on_terminal = io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { on_terminal, ..Self::silent() }
    }

    /// One that gives only warnings.
    pub(super) fn silent() -> Self {
        Self { on_terminal: false, drawn: Cell::new(Instant::now()), warned: RefCell::default() }
    }

    pub(super) fn clear(&self) {
        self.draw("");
    }

    fn draw(&self, text: &str) {
        if self.on_terminal {
            // There is nowhere left to report a broken stderr.
            _ = write!(io::stderr(), "\r\x1b[K{text}");
            self.drawn.set(Instant::now());
        }
    }
}

impl Observer for Progress {
    fn reading(&self, what: &str) {
        self.draw(&format!("Reading {what}"));
    }

    fn evaluated(&self, done: usize, total: usize) {
        if done == 1 || self.drawn.get().elapsed() >= REDRAW {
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
