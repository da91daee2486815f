//! The threads that run scripts: one for each core, whatever the number of kinds.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{
    runtime::{Builder, Runtime},
    sync::oneshot,
};

/// A thread stays with one kind for this long, since most scripts take less time than waking a thread does.
const TURN: Duration = Duration::from_millis(2);

static THREADS: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(2, usize::from).max(2));

/// Only its blocking threads are used. They are apart from the main runtime's, which a dead name server can tie up.
static POOL: LazyLock<Option<Runtime>> =
    LazyLock::new(|| Builder::new_current_thread().max_blocking_threads(*THREADS).thread_name("script").build().ok());

/// One kind's share: all threads but one, so that a script that loops on every object never takes another kind's turn.
#[derive(Default)]
pub(super) struct Share(Mutex<Line>);

#[derive(Default)]
struct Line {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
}

impl Share {
    /// Runs `work`, unless its result is no longer wanted by then. `None` if it crashed.
    pub(super) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let ((result, awaited), pool) = (oneshot::channel(), POOL.as_ref()?);
        {
            let mut line = self.0.lock();
            line.waiting.push_back(Box::new(move || drop((!result.is_closed()).then(|| result.send(work())))));
            if line.threads + 1 < *THREADS {
                line.threads += 1;
                // The tasks that are ready go first, so that the thread is woken once for all their scripts.
                let share = self.clone();
                tokio::spawn(async move { share.queue_for(pool) });
            }
        }
        awaited.await.ok()
    }

    /// Takes a turn on a thread, and goes to the back of the pool's queue if anything is left then.
    fn queue_for(self: Arc<Self>, pool: &'static Runtime) {
        pool.spawn_blocking(move || {
            let started = Instant::now();
            while let Some(work) = self.next() {
                _ = catch_unwind(AssertUnwindSafe(work));
                if started.elapsed() >= TURN {
                    return self.queue_for(pool);
                }
            }
        });
    }

    /// With nothing waiting, the thread is given back.
    fn next(&self) -> Option<Box<dyn FnOnce() + Send>> {
        let mut line = self.0.lock();
        let next = line.waiting.pop_front();
        line.threads -= usize::from(next.is_none());
        next
    }
}
