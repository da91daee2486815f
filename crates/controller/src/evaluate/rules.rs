//! One kind's rules at one moment.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use vitals_core::{Kind, Operation};
use vitals_interpreter::{Registry, Rule};

use super::Superseded;

/// How many threads one kind's scripts may occupy. A script that loops on every object then costs the other kinds
/// some CPU, and never their turn.
const THREADS_PER_KIND: usize = 2;

/// The operations that bear on status.
pub(crate) const OPERATIONS: [Operation; 4] =
    [Operation::InterpretStatus, Operation::InterpretHealth, Operation::AggregateStatus, Operation::Retain];

pub(crate) struct Rules {
    pub(crate) kind: Kind,
    by_operation: [Rule; 4],
    threads: Arc<Semaphore>,
    superseded: CancellationToken,
}

impl Rules {
    pub(crate) fn new(registry: &Registry, kind: &Kind) -> Self {
        Self {
            kind: kind.clone(),
            by_operation: OPERATIONS.map(|operation| registry.rule(kind, operation)),
            threads: Arc::new(Semaphore::new(THREADS_PER_KIND)),
            superseded: CancellationToken::new(),
        }
    }

    /// The kind's rules in a newer registry. If they differ, evaluations that still wait on these are called off.
    pub(crate) fn successor(&self, registry: &Registry) -> Self {
        let next = Self { threads: self.threads.clone(), ..Self::new(registry, &self.kind) };
        if next.by_operation.iter().map(Rule::digest).eq(self.by_operation.iter().map(Rule::digest)) {
            return Self { superseded: self.superseded.clone(), ..next };
        }
        self.superseded.cancel();
        next
    }

    /// The rule for a status operation or for Retain.
    pub(crate) fn of(&self, operation: Operation) -> &Rule {
        let found = OPERATIONS.iter().zip(&self.by_operation).find(|(known, _)| **known == operation);
        found.map_or(&Rule::Default, |(_, rule)| rule)
    }

    pub(crate) fn are_superseded(&self) -> bool {
        self.superseded.is_cancelled()
    }

    pub(crate) async fn unless_superseded<T>(&self, work: impl Future<Output = T>) -> Result<T, Superseded> {
        self.superseded.run_until_cancelled(work).await.ok_or(Superseded)
    }

    /// Runs Lua off the async thread. `None` if it crashed.
    pub(super) async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Option<T>, Superseded> {
        self.unless_superseded(async {
            let _permit = self.threads.acquire().await;
            tokio::task::spawn_blocking(work).await.ok()
        })
        .await
    }
}
