//! The work queue. Each kind has a line in each lane, so that no kind and no sweep can hold up another.
//!
//! ```text
//! Wakeup --> keys: is it news? --+--> live line of its kind  --+--> Job --> finish --> a Timer, or nothing
//!                                '--> sweep line of its kind --'
//! ```
//!
//! A key has a place in a line while it waits. Its job takes some of that line's slots while it runs.
//!
//! kube-runtime's scheduler does not serve, since it has no priorities and no limit for each kind.

mod job;
mod keys;
mod lines;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use vitals_core::{
    Kind,
    decide::{Key, remaining},
};

pub use self::job::Lane;
pub(crate) use self::{
    job::{Job, Timer, Wakeup},
    keys::Backlog,
};
use self::{
    keys::Keys,
    lines::{LiveLine, LiveTurn, SweepLine},
};

/// For this long after a live change is written, sweeps run at half width. More changes are likely to follow, and each
/// write of a sweep is one that they wait behind in the API server.
const MAKING_WAY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Queue {
    width: usize,
    keys: Keys,
    live: BTreeMap<Kind, LiveLine>,
    sweeps: BTreeMap<Kind, SweepLine>,
    last_live_write: Option<Instant>,
}

impl Queue {
    /// A queue that runs `width` jobs of each kind in each lane, and as many again of its floods.
    pub(crate) fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub(crate) fn push(&mut self, wakeup: Wakeup, now: Instant) {
        if self.keys.wake(&wakeup, now) {
            self.join_line(wakeup);
        }
    }

    fn join_line(&mut self, wakeup: Wakeup) {
        let Wakeup { key, kind, lane, cluster } = wakeup;
        match lane {
            Lane::Live => self.live.entry(kind).or_default().push(key, cluster),
            Lane::Sweep => self.sweeps.entry(kind).or_default().push(key),
        }
    }

    /// The next job, live ones first. `works_of` counts the Works of a key. The sweep of a kind does not go on while
    /// that `is_paused`.
    pub(crate) fn pop(
        &mut self,
        now: Instant,
        works_of: impl Fn(&Key) -> usize,
        is_paused: impl Fn(&Kind) -> bool,
    ) -> Option<Job> {
        while let Some(wakeup) = self.keys.take_due_timer(now) {
            self.push(wakeup, now);
        }
        self.keys.shrink_if_empty();
        self.pop_live().or_else(|| self.pop_sweep(now, works_of, is_paused))
    }

    fn pop_live(&mut self) -> Option<Job> {
        let lane = Lane::Live;
        for (kind, line) in &mut self.live {
            while let Some(LiveTurn { key, in_flood }) = line.pop(self.width) {
                let Some(since) = self.keys.start(&key, lane) else { continue };
                *line.slots_taken(in_flood) += 1;
                return Some(Job { key, kind: kind.clone(), lane, since, in_bulk: false, in_flood, slots: 1 });
            }
        }
        None
    }

    fn pop_sweep(
        &mut self,
        now: Instant,
        works_of: impl Fn(&Key) -> usize,
        is_paused: impl Fn(&Kind) -> bool,
    ) -> Option<Job> {
        let lane = Lane::Sweep;
        let makes_way = self.last_live_write.is_some_and(|written| remaining(written, MAKING_WAY, now).is_some());
        let width = if makes_way { self.width.div_ceil(2) } else { self.width };
        for (kind, line) in self.sweeps.iter_mut().filter(|(kind, _)| !is_paused(kind)) {
            while let Some(key) = line.pop(width) {
                let Some(since) = self.keys.start(&key, lane) else { continue };
                // A job takes a slot for every two of its Works. So a binding in many clusters is soon through, and a
                // live change to it does not wait behind the writes of many more.
                let slots = (works_of(&key) / 2).min(self.width / 2).max(1);
                line.slots_taken += slots;
                let in_bulk = line.is_in_bulk();
                return Some(Job { key, kind: kind.clone(), lane, since, in_bulk, in_flood: false, slots });
            }
        }
        None
    }

    /// Frees the slots of a job. Its key runs again when the `timer` is due, or sooner if it is woken.
    pub(crate) fn finish(&mut self, job: &Job, timer: Option<Timer>) {
        let kind = job.kind.clone();
        let slots_taken = match job.lane {
            Lane::Live => self.live.entry(kind).or_default().slots_taken(job.in_flood),
            Lane::Sweep => &mut self.sweeps.entry(kind).or_default().slots_taken,
        };
        *slots_taken -= job.slots;
        if let Some(wakeup) = self.keys.finish(&job.key, timer) {
            self.join_line(wakeup);
        }
    }

    /// Has the sweeps make way for a while, since a live change has just been written.
    pub(crate) fn note_live_write(&mut self, now: Instant) {
        self.last_live_write = Some(now);
    }

    pub(crate) fn next_timer(&self) -> Option<Instant> {
        self.keys.next_timer()
    }

    /// Whether any key waits or runs.
    pub(crate) fn is_busy(&self) -> bool {
        self.keys.any_waits_or_runs()
    }

    pub(crate) fn backlog(&self, lane: Lane, now: Instant) -> Backlog {
        self.keys.backlog(lane, now)
    }
}
