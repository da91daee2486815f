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

/// Only the blocking threads of this runtime are used. They are apart from the main runtime's, which a dead name server
/// can tie up.
static POOL: LazyLock<Option<Runtime>> =
    LazyLock::new(|| Builder::new_current_thread().max_blocking_threads(*THREADS).thread_name("script").build().ok());

type Task = Box<dyn FnOnce() + Send>;

/// One kind's share: all threads but one, so that a script that loops on every object never takes another kind's turn.
#[derive(Default)]
pub(super) struct Share(Mutex<Tasks>);

#[derive(Default)]
struct Tasks {
    waiting: VecDeque<Task>,
    /// How many threads run these tasks, or are queued for in the pool.
    threads: usize,
}

impl Share {
    /// Runs `work`, unless its result is no longer wanted by then. `None` if it crashed.
    pub(super) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let pool = POOL.as_ref()?;
        let (sender, result) = oneshot::channel();
        let task = move || {
            if !sender.is_closed() {
                // The caller may have gone meanwhile, and then no one needs the result.
                _ = sender.send(work());
            }
        };
        self.submit(Box::new(task), pool);
        result.await.ok()
    }

    fn submit(self: &Arc<Self>, task: Task, pool: &'static Runtime) {
        let mut tasks = self.0.lock();
        tasks.waiting.push_back(task);
        if tasks.threads + 1 < *THREADS {
            tasks.threads += 1;
            // The reconciles that are ready go first, so that the thread is woken once for all their scripts.
            let share = self.clone();
            tokio::spawn(async move { share.queue_for_turn(pool) });
        }
    }

    fn queue_for_turn(self: Arc<Self>, pool: &'static Runtime) {
        pool.spawn_blocking(move || self.take_turn(pool));
    }

    /// Runs tasks until none is left, or the turn is over and the share goes to the back of the pool's queue.
    fn take_turn(self: Arc<Self>, pool: &'static Runtime) {
        let started = Instant::now();
        while let Some(task) = self.next_task() {
            // A task that panics drops its sender, which tells its caller.
            _ = catch_unwind(AssertUnwindSafe(task));
            if started.elapsed() >= TURN {
                self.queue_for_turn(pool);
                return;
            }
        }
    }

    /// With no task left, the calling thread is given back under the same lock, so that no new task can be missed.
    fn next_task(&self) -> Option<Task> {
        let mut tasks = self.0.lock();
        let task = tasks.waiting.pop_front();
        if task.is_none() {
            tasks.threads -= 1;
        }
        task
    }
}
