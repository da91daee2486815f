//! The threads that run scripts: one for each core, whatever the number of kinds.

use std::sync::{Arc, LazyLock};

use tokio::{
    runtime::{Builder, Runtime},
    sync::Semaphore,
};

static THREADS: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(2, usize::from).max(2));

/// Only its blocking threads are used. They are apart from the main runtime's, which a dead name server can tie up.
static POOL: LazyLock<Option<Runtime>> =
    LazyLock::new(|| Builder::new_current_thread().max_blocking_threads(*THREADS).thread_name("script").build().ok());

/// One kind's share: all threads but one, so that a script that loops on every object never takes another kind's turn.
pub(super) fn share() -> Arc<Semaphore> {
    Arc::new(Semaphore::new(*THREADS - 1))
}

/// Runs `work` within a kind's `share`. `None` if it crashed.
pub(super) async fn run<T: Send + 'static>(
    share: &Arc<Semaphore>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let permit = share.clone().acquire_owned().await.ok()?;
    POOL.as_ref()?.spawn_blocking(move || (work(), drop(permit)).0).await.ok()
}
