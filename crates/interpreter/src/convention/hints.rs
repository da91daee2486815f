//! What a load balancer's address and a schedule's last run say. Both count only when nothing else is said.

use serde_json::Value;

use super::signal::{Says, Signal, Weight};
use crate::status::read;

pub(super) fn signals(status: &Value) -> Vec<Signal<'static>> {
    [address(status), last_run(status)].into_iter().flatten().collect()
}

fn address(status: &Value) -> Option<Signal<'static>> {
    let has_address = !read::load_balancer_entries(status).is_empty();
    has_address.then(|| Signal::well(Weight::Hint))
}

/// A kind that records no successes says nothing here.
fn last_run(status: &Value) -> Option<Signal<'static>> {
    let scheduled = read::time(&status["lastScheduleTime"]).or_else(|| read::time(&status["lastScheduledTime"]))?;
    let is_running = !read::list(&status["active"]).is_empty();
    if is_running || read::time(&status["lastSuccessfulTime"])? >= scheduled {
        Some(Signal::well(Weight::Hint))
    } else {
        Some(Signal::new(Says::Failure.weighing(Weight::Hint), "LastRunFailed", "its last run did not succeed"))
    }
}
