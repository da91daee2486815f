//! A running `vitals`: its probes, its metrics and its log.

use std::{
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use crate::{
    net::{self, Address, Response},
    process::Process,
    replicas::Replica,
    wait::{eventually, eventually_some},
};

/// How every `ServiceAccount` token starts.
const TOKEN_PREFIX: &str = "eyJhbGciOi";

/// A running `vitals`. Dropping it kills it, and fails the test if it panicked, logged a token or ended unnoticed.
/// A failing test prints the end of its log.
#[must_use = "dropping it kills the process"]
pub struct Vitals {
    replica: Arc<Replica>,
    metrics: Address,
    exit_seen: AtomicBool,
}

impl Vitals {
    pub(crate) fn new(replica: Arc<Replica>, metrics: Address) -> Self {
        Self { replica, metrics, exit_seen: AtomicBool::new(false) }
    }

    /// The status code of `/healthz` or `/readyz`, or 0 if nothing answers.
    pub fn probe(&self, path: &str) -> u16 {
        net::get(&format!("http://{}{path}", self.replica.probes)).map_or(0, |response| response.code)
    }

    /// Waits until `/readyz` passes.
    #[track_caller]
    pub fn wait_until_ready(&self) {
        self.wait_while_running("to be ready", || self.probe("/readyz") == 200);
    }

    /// Waits until it holds the Lease.
    #[track_caller]
    pub fn wait_until_leading(&self) {
        self.wait_until_ready();
        self.wait_while_running("to lead", || self.metric("vitals_leader", &[]) > 0.0);
    }

    /// Waits for a log line that contains `text`, and gives it.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        eventually_some(&format!("{text:?} in the log"), || self.log_lines(text).into_iter().next())
    }

    /// The log lines that contain `text`.
    pub fn log_lines(&self, text: &str) -> Vec<String> {
        self.log().lines().filter(|line| line.contains(text)).map(str::to_owned).collect()
    }

    /// Where `/metrics` is served.
    pub fn metrics_address(&self) -> &Address {
        &self.metrics
    }

    /// The text of `/metrics`.
    #[track_caller]
    pub fn metrics(&self) -> String {
        match net::get(&format!("http://{}/metrics", self.metrics)) {
            Ok(Response { code: 200, body }) => body,
            failure => panic!("/metrics: {failure:?}"),
        }
    }

    /// The sum of a metric's series that have these labels, which is 0 if there are none.
    #[track_caller]
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        self.metrics().lines().filter_map(|line| sample(line, name, labels)).sum()
    }

    /// How many statuses, of any kind, have a problem such as `failed` now.
    #[track_caller]
    pub fn problems(&self, problem: &str) -> f64 {
        self.metric("vitals_status_problems", &[("problem", problem)])
    }

    /// Waits for it to end, and gives the exit code, or -1 after a signal.
    #[track_caller]
    pub fn wait_for_exit(&self) -> i32 {
        self.exit_seen.store(true, Ordering::Relaxed);
        self.wait().code().unwrap_or(-1)
    }

    /// Ends it with SIGTERM, which must give a clean exit.
    #[track_caller]
    pub fn stop(self) {
        self.signal("TERM");
        assert_eq!(self.wait_for_exit(), 0, "the exit code after SIGTERM");
    }

    #[track_caller]
    fn wait_while_running(&self, what: &str, holds: impl Fn() -> bool) {
        eventually(&format!("vitals {what}"), || {
            assert!(self.exit_status().is_none(), "vitals ended while it was expected {what}");
            holds()
        });
    }
}

impl Deref for Vitals {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.replica.process
    }
}

impl Drop for Vitals {
    fn drop(&mut self) {
        let ending = || format!("the log of vitals ({}) ends:\n{}", self.id(), self.last_words());
        if thread::panicking() {
            eprintln!("{}", ending());
        } else {
            assert!(!self.log().contains(TOKEN_PREFIX), "vitals logged a token");
            assert!(!self.log().contains("panicked at"), "vitals panicked; {}", ending());
            let died = self.exit_status().is_some() && !self.exit_seen.load(Ordering::Relaxed);
            assert!(!died, "vitals died; {}", ending());
        }
    }
}

/// The value on a line of `/metrics`, if that line is a series of this metric with these labels.
fn sample(line: &str, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
    let (series, value) = line.rsplit_once(' ')?;
    let parts: Vec<_> = series.split(['{', ',', '}']).collect();
    let is_labelled = labels.iter().all(|(key, value)| parts.contains(&format!("{key}={value:?}").as_str()));
    if parts[0] == name && is_labelled { value.parse().ok() } else { None }
}
