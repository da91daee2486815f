//! What can go wrong with a single request.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Request, Requests};
use crate::wait::eventually;

/// What a [`Proxy`](super::Proxy) does to a request.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Passes it on after a while.
    Delay(Duration),
    /// Passes it on once the fault is lifted. A watch that is already open has its events held back in the same way.
    Hold,
    /// Answers with this status, such as 403, 409, 429 or 500, in the API server's format.
    Status(u16),
    /// Ends it with no answer.
    Disconnect,
    /// Passes it on, and then ends it with no answer.
    LoseReply,
}

/// A fault, and the requests that it strikes.
pub(super) struct Rule {
    pub(super) fault: Fault,
    pub(super) lifted: CancellationToken,
    requests: Requests,
    hits: AtomicUsize,
}

impl Rule {
    /// Counts a hit, unless the rule does not cover `request` or has had all its hits.
    fn strikes(&self, request: &Request) -> bool {
        let one_more = |hits| if hits < self.requests.limit { Some(hits + 1) } else { None };
        self.requests.matches(request) && self.hits.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_ok()
    }
}

#[derive(Default)]
pub(super) struct Rules(Mutex<Vec<Arc<Rule>>>);

impl Rules {
    pub(super) fn add(&self, requests: Requests, fault: Fault) -> Injected {
        let lifted = CancellationToken::new();
        let rule = Arc::new(Rule { fault, lifted: lifted.clone(), requests, hits: AtomicUsize::new(0) });
        self.0.lock().push(rule.clone());
        Injected { rule, _lift: lifted.drop_guard() }
    }

    /// The rules that strike `request`, oldest first, among those whose fault is `relevant`.
    pub(super) fn strike(&self, request: &Request, relevant: fn(Fault) -> bool) -> Vec<Arc<Rule>> {
        let mut rules = self.0.lock();
        rules.retain(|rule| !rule.lifted.is_cancelled());
        rules.iter().filter(|rule| relevant(rule.fault) && rule.strikes(request)).cloned().collect()
    }
}

/// A fault that lasts until this is dropped.
#[must_use = "dropping it lifts the fault"]
pub struct Injected {
    rule: Arc<Rule>,
    _lift: DropGuard,
}

impl Injected {
    /// How often it has struck.
    pub fn hits(&self) -> usize {
        self.rule.hits.load(Ordering::Relaxed)
    }

    /// Waits until it has struck.
    #[track_caller]
    pub fn wait_for_hit(&self) {
        eventually(&format!("a request to meet the fault {:?}", self.rule.fault), || self.hits() > 0);
    }
}
