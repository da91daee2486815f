//! Lines on a terminal that show how far an inspection is.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    env,
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

use vitals_core::text::printable;
use vitals_inspect::Observer;

use crate::output;

const REDRAW: Duration = Duration::from_millis(100);
const CURSOR_UP: &str = "\x1b[A";
const ERASE_BELOW: &str = "\x1b[J";
const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";

/// Writes each warning to stderr, once. If that is a terminal, it also keeps its progress there.
pub(super) struct Progress {
    on_terminal: bool,
    last_drawn: Cell<Instant>,
    /// How many line breaks lie between the start of what is drawn and the cursor.
    breaks_drawn: Cell<usize>,
    /// Whether the caller draws its own lines, in place of those on reading and evaluating.
    is_drawn_by_caller: bool,
    warned: RefCell<HashSet<String>>,
}

impl Progress {
    pub(super) fn new() -> Self {
        Self {
            on_terminal: io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb"),
            last_drawn: Cell::new(Instant::now()),
            breaks_drawn: Cell::new(0),
            is_drawn_by_caller: false,
            warned: RefCell::default(),
        }
    }

    /// Draws nothing but what is given to [`Self::draw`].
    pub(super) fn drawn_by_caller() -> Self {
        Self { is_drawn_by_caller: true, ..Self::new() }
    }

    pub(super) fn is_on_terminal(&self) -> bool {
        self.on_terminal
    }

    pub(super) fn clear(&self) {
        self.draw(&[]);
    }

    /// Puts these lines in place of the last. A long one is cut at the terminal's edge, so that each takes one row.
    pub(super) fn draw(&self, lines: &[String]) {
        if !self.on_terminal {
            return;
        }
        let up = CURSOR_UP.repeat(self.breaks_drawn.replace(lines.len().saturating_sub(1)));
        let text = lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n");
        // There is nowhere left to report a broken stderr.
        let _ = io::stderr().write_all(format!("\r{up}{ERASE_BELOW}{WRAP_OFF}{text}{WRAP_ON}").as_bytes());
        self.last_drawn.set(Instant::now());
    }

    fn draw_own(&self, line: String) {
        if !self.is_drawn_by_caller {
            self.draw(&[line]);
        }
    }
}

impl Observer for Progress {
    fn reading(&self, what: &str) {
        self.draw_own(format!("Reading {what}"));
    }

    fn evaluated(&self, done: usize, total: usize) {
        if done == 1 || self.last_drawn.get().elapsed() >= REDRAW {
            self.draw_own(format!("Evaluated {done} of {total}"));
        }
    }

    fn warn(&self, warning: &str) {
        if self.warned.borrow_mut().insert(warning.into()) {
            self.clear();
            output::warn(warning);
        }
    }
}
