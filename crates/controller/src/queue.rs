//! The work queue: one line for each kind and lane, so that no kind and no sweep can hold up another.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::Notify;
use vitals_core::{Kind, Name, pace::remaining};

/// For this long after a live change is written, sweeps run at half width. More are likely to follow, and each write
/// of a sweep is one that they wait behind in the API server.
const MAKING_WAY: Duration = Duration::from_secs(1);

/// What one pass works on: a binding with its Works and template, or a Work that has no binding.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    Binding(Name),
    Work(Name),
}

/// Why a pass is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// Something just changed.
    Live,
    /// A rule changed, or a list was read.
    Sweep,
}

impl Lane {
    pub(crate) const BOTH: [Self; 2] = [Self::Live, Self::Sweep];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Sweep => "sweep",
        }
    }
}

/// A key that has been handed out. It is not handed out again until it is [`Queue::finish`]ed.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) key: Key,
    pub(crate) kind: Kind,
    pub(crate) lane: Lane,
    pub(crate) since: Instant,
}

pub(crate) struct Queue {
    /// `None` while this process is not the leader.
    lines: Mutex<Option<Lines>>,
    changed: Notify,
    concurrency: usize,
}

#[derive(Default)]
struct Lines {
    paused: bool,
    last_live_write: Option<Instant>,
    slots: HashMap<Key, Slot>,
    by_kind: [HashMap<Kind, Line>; 2],
    timers: BTreeSet<(Instant, Key)>,
}

#[derive(Default)]
struct Line {
    /// May hold keys that have since moved to the other lane; their slots tell.
    waiting: VecDeque<Key>,
    running: usize,
}

struct Slot {
    kind: Kind,
    wanted: Option<(Lane, Instant)>,
    timer: Option<(Lane, Instant)>,
    running: bool,
}

impl Queue {
    pub(crate) fn new(concurrency: usize) -> Self {
        Self { lines: Mutex::new(None), changed: Notify::new(), concurrency }
    }

    /// Starts empty, and takes keys from now on.
    pub(crate) fn open(&self) {
        *self.lines.lock() = Some(Lines::default());
    }

    /// Forgets every key, and ignores new ones.
    pub(crate) fn close(&self) {
        *self.lines.lock() = None;
    }

    /// While paused, keys are taken but none is handed out.
    pub(crate) fn pause(&self, paused: bool) {
        self.change(|lines| lines.paused = paused);
    }

    /// Has the sweeps leave room for live changes, the last of which was `written` then.
    pub(crate) fn make_way(&self, written: Instant) {
        self.change(|lines| lines.last_live_write = Some(written));
    }

    pub(crate) fn push(&self, key: &Key, kind: &Kind, lane: Lane) {
        self.change(|lines| lines.push(key, kind, lane));
    }

    /// Returns a job, to be run `again` after a while if that is given.
    pub(crate) fn finish(&self, job: &Job, again: Option<Duration>) {
        self.change(|lines| {
            lines.line(&job.kind, job.lane).running -= 1;
            let Some(slot) = lines.slots.get_mut(&job.key) else { return };
            slot.running = false;
            slot.timer = again.map(|after| (job.lane, Instant::now() + after));
            if let Some((_, due)) = slot.timer {
                lines.timers.insert((due, job.key.clone()));
            }
            match slot.wanted.map(|(lane, _)| (slot.kind.clone(), lane)) {
                Some((kind, lane)) => lines.line(&kind, lane).waiting.push_back(job.key.clone()),
                None if again.is_none() => _ = lines.slots.remove(&job.key),
                None => {}
            }
        });
    }

    /// The next job, live ones first. For one consumer.
    pub(crate) async fn next(&self) -> Job {
        loop {
            let due = match self.lines.lock().as_mut() {
                Some(lines) => match lines.pop(self.concurrency) {
                    Some(job) => return job,
                    None => lines.timers.first().map(|(due, _)| *due),
                },
                None => None,
            };
            match due {
                Some(due) => _ = tokio::time::timeout_at(due.into(), self.changed.notified()).await,
                None => self.changed.notified().await,
            }
        }
    }

    /// How many keys wait in a lane, and for how long the oldest has.
    pub(crate) fn backlog(&self, lane: Lane) -> (usize, Duration) {
        let lines = self.lines.lock();
        let wanted = lines.iter().flat_map(|lines| lines.slots.values()).filter_map(|slot| slot.wanted);
        let waits = wanted.filter(|wanted| wanted.0 == lane).map(|(_, since)| since.elapsed());
        waits.fold((0, Duration::ZERO), |(count, oldest), wait| (count + 1, oldest.max(wait)))
    }

    fn change(&self, change: impl FnOnce(&mut Lines)) {
        if self.lines.lock().as_mut().map(change).is_some() {
            self.changed.notify_one();
        }
    }
}

impl Lines {
    fn line(&mut self, kind: &Kind, lane: Lane) -> &mut Line {
        self.by_kind[lane as usize].entry(kind.clone()).or_default()
    }

    fn push(&mut self, key: &Key, kind: &Kind, lane: Lane) {
        let fresh = || Slot { kind: kind.clone(), wanted: None, timer: None, running: false };
        let slot = self.slots.entry(key.clone()).or_insert_with(fresh);
        if slot.wanted.is_some_and(|(queued, _)| queued <= lane) {
            return;
        }
        slot.kind = kind.clone();
        slot.wanted = Some((lane, Instant::now()));
        if !slot.running {
            self.line(kind, lane).waiting.push_back(key.clone());
        }
    }

    fn pop(&mut self, concurrency: usize) -> Option<Job> {
        while self.timers.first().is_some_and(|(due, _)| *due <= Instant::now()) {
            let (_, key) = self.timers.pop_first()?;
            if let Some(slot) = self.slots.get_mut(&key)
                && let Some((lane, _)) = slot.timer.take()
            {
                let kind = slot.kind.clone();
                self.push(&key, &kind, lane);
            }
        }
        let making_way =
            self.last_live_write.and_then(|written| remaining(written, MAKING_WAY, Instant::now())).is_some();
        for lane in Lane::BOTH.into_iter().filter(|_| !self.paused) {
            let width = if making_way && lane == Lane::Sweep { concurrency.div_ceil(2) } else { concurrency };
            for (kind, line) in self.by_kind[lane as usize].iter_mut().filter(|(_, line)| line.running < width) {
                while let Some(key) = line.waiting.pop_front() {
                    let Some(slot) = self.slots.get_mut(&key).filter(|slot| !slot.running) else { continue };
                    let Some((_, since)) = slot.wanted.take_if(|wanted| wanted.0 == lane) else { continue };
                    if let Some((_, due)) = slot.timer.take() {
                        self.timers.remove(&(due, key.clone()));
                    }
                    slot.running = true;
                    line.running += 1;
                    return Some(Job { key, kind: kind.clone(), lane, since });
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn queue() -> Queue {
        let queue = Queue::new(1);
        queue.open();
        queue
    }

    fn push(queue: &Queue, name: &str, kind: &str, lane: Lane) {
        queue.push(&Key::Work(Name::new("", name)), &Kind::new("v1", kind), lane);
    }

    fn take(queue: &Queue, name: &str) -> Job {
        let job = queue.next().now_or_never().unwrap();
        assert_eq!(job.key, Key::Work(Name::new("", name)));
        job
    }

    #[test]
    fn a_live_change_overtakes_the_sweep_and_is_not_run_twice() {
        let queue = queue();
        push(&queue, "a", "K", Lane::Sweep);
        push(&queue, "b", "K", Lane::Sweep);
        push(&queue, "b", "K", Lane::Live);
        queue.finish(&take(&queue, "b"), None);
        queue.finish(&take(&queue, "a"), None);
        assert!(queue.next().now_or_never().is_none());
    }

    #[test]
    fn a_key_that_changes_while_it_runs_runs_again_afterwards() {
        let queue = queue();
        push(&queue, "a", "K", Lane::Sweep);
        let job = take(&queue, "a");
        push(&queue, "a", "K", Lane::Live);
        assert!(queue.next().now_or_never().is_none());
        queue.finish(&job, None);
        queue.finish(&take(&queue, "a"), Some(Duration::ZERO));
        take(&queue, "a");
    }

    #[test]
    fn a_sweep_runs_at_half_width_only_while_live_changes_are_written() {
        let queue = Queue::new(3);
        queue.open();
        for name in ["a", "b", "c", "d"] {
            push(&queue, name, "Swept", Lane::Sweep);
            push(&queue, &name.to_uppercase(), "Busy", Lane::Live);
        }
        let started = || std::iter::from_fn(|| queue.next().now_or_never()).map(|job| job.lane).collect::<Vec<_>>();

        queue.make_way(Instant::now() + Duration::from_hours(1));
        assert_eq!(started(), [Lane::Live, Lane::Live, Lane::Live, Lane::Sweep, Lane::Sweep]);
        queue.make_way(Instant::now().checked_sub(MAKING_WAY).unwrap());
        assert_eq!(started(), [Lane::Sweep]);
    }

    #[test]
    fn a_stuck_kind_holds_up_only_itself() {
        let queue = queue();
        push(&queue, "a", "Slow", Lane::Live);
        take(&queue, "a");
        push(&queue, "b", "Slow", Lane::Live);
        push(&queue, "c", "Quick", Lane::Live);
        take(&queue, "c");
        assert_eq!(queue.backlog(Lane::Live).0, 1);
    }
}
