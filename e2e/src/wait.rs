//! Waiting for things to happen, and for things not to.

use std::{
    fmt::Debug,
    sync::mpsc::{self, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

/// Only a failing test waits this long, so it is sized for an overloaded machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(90);
const PAUSE: Duration = Duration::from_millis(100);

/// Retries until `attempt` succeeds, and panics with its last error when `patience` runs out.
#[track_caller]
pub(crate) fn retry<T>(patience: Duration, mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(problem) if start.elapsed() > patience => panic!("gave up after {patience:?}: {problem}"),
            // A long wait means a busy machine, which polling would only make busier.
            Err(_) => thread::sleep((start.elapsed() / 10).clamp(PAUSE / 2, PAUSE * 10)),
        }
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
    retry(patience, || holds().then_some(()).ok_or_else(|| format!("still waiting for {what}")));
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
        while stopped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
            action();
        }
    });
    Background { stop, thread: Some(thread) }
}

/// Work that goes on until this is dropped. If it panicked, so does the drop.
#[must_use = "dropping it stops the work"]
pub struct Background {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Background {
    fn drop(&mut self) {
        self.stop.send(()).ok();
        let failed = self.thread.take().is_some_and(|thread| thread.join().is_err());
        assert!(!failed || thread::panicking(), "background work panicked");
    }
}
