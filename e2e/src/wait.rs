//! Waiting for things to happen, and for things not to.

use std::{
    fmt::Debug,
    sync::mpsc::{self, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::failure::failure_of;

/// Only a failing test waits this long, so it is sized for an overloaded machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(90);
const PAUSE: Duration = Duration::from_millis(100);

/// Retries until `attempt` succeeds, and panics with its last error when `patience` runs out.
#[track_caller]
pub(crate) fn retry<T>(patience: Duration, mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        let attempted = Instant::now();
        let problem = match attempt() {
            Ok(value) => return value,
            Err(problem) => problem,
        };
        assert!(start.elapsed() <= patience, "gave up after {patience:?}: {problem}");
        // A long wait or a slow attempt means a busy machine, which polling would only make busier.
        let pause = (start.elapsed() / 10).max(2 * attempted.elapsed());
        thread::sleep(pause.clamp(PAUSE / 2, PAUSE * 10));
    }
}

/// Waits until `find` gives something.
#[track_caller]
pub fn eventually_some<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    retry(PATIENCE, || find().ok_or_else(|| format!("still waiting for {what}")))
}

/// Waits until `holds` does.
#[track_caller]
pub fn eventually(what: &str, holds: impl FnMut() -> bool) {
    eventually_within(PATIENCE, what, holds);
}

/// Waits until `holds` does, for something unusually slow.
#[track_caller]
pub fn eventually_within(patience: Duration, what: &str, mut holds: impl FnMut() -> bool) {
    retry(patience, || if holds() { Ok(()) } else { Err(format!("still waiting for {what}")) });
}

/// Waits until `observe` gives `expected`.
#[track_caller]
pub fn eventually_eq<T: PartialEq<E> + Debug, E: Debug>(mut observe: impl FnMut() -> T, expected: E) {
    retry(PATIENCE, || match observe() {
        seen if seen == expected => Ok(()),
        seen => Err(format!("expected {expected:?}, last saw {seen:?}")),
    });
}

/// Checks that `holds` does, throughout `period`.
#[track_caller]
pub fn stays(what: &str, period: Duration, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while start.elapsed() < period {
        assert!(holds(), "no longer true after {:?}: {what}", start.elapsed());
        thread::sleep(PAUSE);
    }
}

/// Repeats `action` on another thread, ten times a second.
pub fn keep_doing(mut action: impl FnMut() + Send + 'static) -> Background {
    let (stop, stopped) = mpsc::channel();
    let thread = thread::spawn(move || {
        failure_of(|| {
            while stopped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                action();
            }
        })
    });
    Background { stop, thread: Some(thread) }
}

/// Work that goes on until this is dropped. If it panicked, so does the drop.
#[must_use = "dropping it stops the work"]
pub struct Background {
    stop: mpsc::Sender<()>,
    /// Ends with the reason for its panic, if it had one.
    thread: Option<JoinHandle<Option<String>>>,
}

impl Drop for Background {
    fn drop(&mut self) {
        self.stop.send(()).ok();
        let Some(thread) = self.thread.take() else { return };
        if let Ok(Some(reason)) = thread.join() {
            assert!(thread::panicking(), "background work {reason}");
        }
    }
}
