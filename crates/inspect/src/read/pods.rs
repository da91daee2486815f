//! Reading the pods and Events behind the copies that a preview finds unsound.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::OnceCell;
use vitals_client::Client;
use vitals_controller::pods::{JobPods, Listed, MOST_NAMESPACES, PodLister, namespace_of};
use vitals_core::outage::{PodRead, Query, Reach};

/// When a wait that is in no copy's history is taken to have begun.
#[derive(Clone, Copy)]
pub(crate) enum WaitStart {
    /// At the time that the member reports. A command that looks once has nothing better.
    AsReported,
    /// Now, as in the controller. That is for a command that has looked before, and so would have seen the wait.
    Now,
}

/// One member's pods, read as they are needed.
pub(crate) struct MemberPods {
    member: Client,
    patience: Duration,
    /// The copies that need the same read share it.
    reads: Mutex<HashMap<PodScope, Arc<OnceCell<Listed>>>>,
}

/// What one read covers.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PodScope {
    /// Empty for the whole member.
    namespace: String,
    reach: Reach,
}

impl MemberPods {
    pub(super) fn new(member: Client, patience: Duration) -> Self {
        Self { member, patience, reads: Mutex::default() }
    }

    /// What the member shows of one copy.
    pub(crate) async fn of_copy(&self, query: &Query, wait_start: WaitStart) -> PodRead {
        if !query.is_needed {
            return PodRead::None;
        }
        let scope = self.scope_for(query);
        let shared = self.reads.lock().entry(scope.clone()).or_default().clone();
        let listed = shared.get_or_init(|| self.read(&scope.namespace, query)).await;
        let member_time = match wait_start {
            WaitStart::AsReported => self.member.clock(),
            WaitStart::Now => None,
        };
        listed.evidence(query, member_time)
    }

    /// After many namespaces, one read of the whole member takes fewer requests.
    fn scope_for(&self, query: &Query) -> PodScope {
        let namespace = if self.reads.lock().len() < MOST_NAMESPACES { namespace_of(query) } else { "" };
        PodScope { namespace: namespace.into(), reach: query.reach }
    }

    async fn read(&self, namespace: &str, query: &Query) -> Listed {
        // The read must also serve the copies that ask later, whatever their Jobs say.
        PodLister::new(&self.member, Duration::ZERO, self.patience).read(namespace, &[query], JobPods::Always).await
    }
}
