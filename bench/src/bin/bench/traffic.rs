//! The writes that the control plane has served, by its own count.

use std::{fmt, thread, time::Duration};

use serde_json::Value;
use vitals_e2e::Fleet;

const QUIET: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Traffic {
    statuses: u64,
    dry_runs: u64,
    events: u64,
}

impl Traffic {
    /// Waits until the counts stand still.
    pub(crate) fn once_quiet(fleet: &Fleet) -> Self {
        let mut last = Self::read(fleet);
        loop {
            thread::sleep(QUIET);
            let now = Self::read(fleet);
            if now == last {
                return now;
            }
            last = now;
        }
    }

    pub(crate) fn since(self, earlier: Self) -> Self {
        Self {
            statuses: self.statuses - earlier.statuses,
            dry_runs: self.dry_runs - earlier.dry_runs,
            events: self.events - earlier.events,
        }
    }

    fn read(fleet: &Fleet) -> Self {
        let metrics = fleet.control_plane().request("GET", "/metrics", &Value::Null).expect("the API server's metrics");
        let lines = metrics.as_str().unwrap_or_default().lines();
        let mut traffic = Self::default();
        for (labels, count) in lines.filter_map(|line| line.strip_prefix("apiserver_request_total{")?.split_once("} "))
        {
            let has = |label: &str, values: &[&str]| {
                values.iter().any(|value| labels.split(',').any(|pair| pair == format!("{label}={value:?}")))
            };
            if !has("verb", &["POST", "PUT", "PATCH"]) {
                continue;
            }
            let counter = if has("dry_run", &["All"]) {
                &mut traffic.dry_runs
            } else if has("resource", &["works", "resourcebindings", "widgets"]) {
                &mut traffic.statuses
            } else if has("resource", &["events"]) {
                &mut traffic.events
            } else {
                continue;
            };
            *counter += parse_count(count);
        }
        traffic
    }
}

/// Prometheus' format has only floats, and writes a million as `1e+06`.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is a counter")]
fn parse_count(text: &str) -> u64 {
    text.parse::<f64>().expect("a count") as u64
}

impl fmt::Display for Traffic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "statuses {}, dry runs {}, Events {}", self.statuses, self.dry_runs, self.events)
    }
}
