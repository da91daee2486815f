//! The work queue: one line for each kind and lane, so that no kind and no sweep can hold up another. kube-runtime's
//! scheduler has no priorities and no limit for each kind.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    ops::Bound::{Excluded, Unbounded},
    sync::Arc,
    time::{Duration, Instant},
};

use vitals_core::{
    Kind,
    decide::{Key, remaining},
};

/// For this long after a live change is written, sweeps run at half width. More are likely to follow, and each write
/// of a sweep is one that they wait behind in the API server.
const MAKING_WAY: Duration = Duration::from_secs(1);

const BULK: usize = 64;

/// Why a reconcile is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    /// Something just changed.
    Live,
    /// A rule changed, a list was read, or time has passed.
    Sweep,
}

impl Lane {
    pub const BOTH: [Self; 2] = [Self::Live, Self::Sweep];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Sweep => "sweep",
        }
    }
}

/// A key that has been handed out. It is not handed out again until it is [`Queue::finish`]ed.
#[derive(Clone, Debug)]
pub struct Job {
    pub key: Arc<Key>,
    pub kind: Kind,
    pub(crate) lane: Lane,
    pub since: Instant,
    /// Whether many more wait in its line, so that their objects are best read by pages.
    pub(crate) in_bulk: bool,
    /// Whether it is a live change, but one of very many in its member or on the control plane. Those have places of
    /// their own.
    pub(crate) in_flood: bool,
    weight: usize,
}

#[derive(Default)]
pub(crate) struct Queue {
    width: usize,
    last_live_write: Option<Instant>,
    slots: HashMap<Arc<Key>, Slot>,
    lines: [BTreeMap<Kind, Line>; 2],
    timers: BTreeSet<(Instant, Arc<Key>)>,
}

/// The member in which something has changed; `None` for the control plane.
type Origin = Option<Arc<str>>;

/// May hold keys that have since moved to the other lane; their slots tell.
#[derive(Default)]
struct Line {
    /// Live changes, by the member that they come from. The members take turns, so that the failure of a whole member
    /// does not hold up a change in another.
    in_turn: VecDeque<(Origin, VecDeque<Arc<Key>>)>,
    /// A sweep, which goes round in the order of its keys, and the key that it has reached.
    in_order: BTreeSet<Arc<Key>>,
    reached: Option<Arc<Key>>,
    running: usize,
    running_in_floods: usize,
}

impl Line {
    fn push(&mut self, key: Arc<Key>, lane: Lane, origin: Origin) {
        match lane {
            Lane::Live => match self.in_turn.iter_mut().find(|(known, _)| *known == origin) {
                Some((_, keys)) => keys.push_back(key),
                None => self.in_turn.push_back((origin, [key].into())),
            },
            Lane::Sweep => _ = self.in_order.insert(key),
        }
    }

    /// The next key for which there is a place, and whether it is one of a flood.
    fn pop(&mut self, width: usize) -> Option<(Arc<Key>, bool)> {
        let has_place = |keys: &VecDeque<Arc<Key>>| {
            if keys.len() >= BULK { self.running_in_floods < width } else { self.running < width }
        };
        if let Some(turn) = self.in_turn.iter().position(|(_, keys)| has_place(keys)) {
            let (origin, mut keys) = self.in_turn.remove(turn)?;
            let in_flood = keys.len() >= BULK;
            let key = keys.pop_front()?;
            if !keys.is_empty() {
                self.in_turn.push_back((origin, keys));
            }
            return Some((key, in_flood));
        }
        if self.running >= width {
            return None;
        }
        let ahead = self.reached.take().and_then(|reached| self.in_order.range((Excluded(reached), Unbounded)).next());
        let next = ahead.or(self.in_order.first())?.clone();
        self.in_order.remove(&next);
        self.reached = Some(next.clone()).filter(|_| !self.in_order.is_empty());
        Some((next, false))
    }

    fn places_taken(&mut self, in_flood: bool) -> &mut usize {
        if in_flood { &mut self.running_in_floods } else { &mut self.running }
    }
}

struct Slot {
    kind: Kind,
    /// Where its last live change came from.
    origin: Origin,
    wanted: Option<(Lane, Instant)>,
    timer: Option<(Lane, Instant)>,
    running: bool,
}

impl Queue {
    /// A queue that runs `width` jobs of each kind in each lane, and as many again of its floods.
    pub(crate) fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Has the sweeps leave room for live changes, the last of which was `written` then.
    pub(crate) fn make_way(&mut self, written: Instant) {
        self.last_live_write = Some(written);
    }

    pub(crate) fn push(&mut self, key: &Arc<Key>, kind: &Kind, lane: Lane, origin: Origin, now: Instant) {
        let fresh = || Slot { kind: kind.clone(), origin: None, wanted: None, timer: None, running: false };
        let slot = self.slots.entry(key.clone()).or_insert_with(fresh);
        let queued = slot.wanted.filter(|(queued, _)| *queued <= lane);
        // One that waits behind a member's many changes also gets a place in the line of another that it changes in.
        if queued.is_some() && (lane == Lane::Sweep || origin.is_none() || origin == slot.origin) {
            return;
        }
        slot.kind = kind.clone();
        slot.wanted = queued.or(Some((lane, now)));
        if origin.is_some() {
            slot.origin.clone_from(&origin);
        }
        if !slot.running {
            self.line(kind, lane).push(key.clone(), lane, origin);
        }
    }

    /// Returns a job, to be run `again` in a lane at a time if that is given.
    pub(crate) fn finish(&mut self, job: &Job, again: Option<(Lane, Instant)>) {
        *self.line(&job.kind, job.lane).places_taken(job.in_flood) -= job.weight;
        let Some(slot) = self.slots.get_mut(&job.key) else { return };
        (slot.running, slot.timer) = (false, again);
        self.timers.extend(again.map(|(_, due)| (due, job.key.clone())));
        match slot.wanted.map(|(lane, _)| (slot.kind.clone(), lane, slot.origin.clone())) {
            Some((kind, lane, origin)) => self.line(&kind, lane).push(job.key.clone(), lane, origin),
            None if again.is_none() => _ = self.slots.remove(&job.key),
            None => {}
        }
    }

    /// The next job, live ones first. In a sweep a job takes a place for every two of its `works`, so that a binding
    /// in many clusters is soon through, and a live change to it does not wait behind the writes of many more.
    /// No sweep goes on for a kind that `waits`.
    pub(crate) fn pop(
        &mut self,
        now: Instant,
        works: impl Fn(&Key) -> usize,
        waits: impl Fn(&Kind) -> bool,
    ) -> Option<Job> {
        while self.next_timer().is_some_and(|due| due <= now) {
            let (_, key) = self.timers.pop_first()?;
            if let Some(slot) = self.slots.get_mut(&key)
                && let Some((lane, _)) = slot.timer.take()
            {
                let kind = slot.kind.clone();
                let origin = slot.origin.clone();
                self.push(&key, &kind, lane, origin, now);
            }
        }
        let making_way = self.last_live_write.and_then(|written| remaining(written, MAKING_WAY, now)).is_some();
        for lane in Lane::BOTH {
            let width = if making_way && lane == Lane::Sweep { self.width.div_ceil(2) } else { self.width };
            for (kind, line) in &mut self.lines[lane as usize] {
                while (lane == Lane::Live || !waits(kind))
                    && let Some((key, in_flood)) = line.pop(width)
                {
                    let Some(slot) = self.slots.get_mut(&key).filter(|slot| !slot.running) else { continue };
                    let Some((_, since)) = slot.wanted.take_if(|wanted| wanted.0 == lane) else { continue };
                    if let Some((_, due)) = slot.timer.take() {
                        self.timers.remove(&(due, key.clone()));
                    }
                    let weight = if lane == Lane::Sweep { (works(&key) / 2).min(self.width / 2).max(1) } else { 1 };
                    slot.running = true;
                    *line.places_taken(in_flood) += weight;
                    return Some(Job {
                        key,
                        kind: kind.clone(),
                        lane,
                        since,
                        in_bulk: line.in_order.len() >= BULK,
                        in_flood,
                        weight,
                    });
                }
            }
        }
        // A sweep leaves room for every key, which is not needed until the next.
        self.slots.is_empty().then(|| self.slots.shrink_to(BULK));
        None
    }

    pub(crate) fn next_timer(&self) -> Option<Instant> {
        self.timers.first().map(|(due, _)| *due)
    }

    /// Whether any key waits or runs.
    pub(crate) fn is_busy(&self) -> bool {
        self.slots.values().any(|slot| slot.running || slot.wanted.is_some())
    }

    /// How many keys wait in a lane, and for how long the oldest has.
    pub(crate) fn backlog(&self, lane: Lane, now: Instant) -> (usize, Duration) {
        let wanted = self.slots.values().filter_map(|slot| slot.wanted).filter(|wanted| wanted.0 == lane);
        wanted.fold((0, Duration::ZERO), |(count, oldest), (_, since)| (count + 1, oldest.max(now - since)))
    }

    fn line(&mut self, kind: &Kind, lane: Lane) -> &mut Line {
        self.lines[lane as usize].entry(kind.clone()).or_default()
    }
}

#[cfg(test)]
mod tests {
    use vitals_core::Name;

    use super::*;

    fn push(queue: &mut Queue, name: &str, kind: &str, lane: Lane) {
        queue.push(&Key::Work(Name::new("", name)).into(), &Kind::new("v1", kind), lane, None, Instant::now());
    }

    fn pop(queue: &mut Queue) -> Option<Job> {
        queue.pop(Instant::now(), |_| 1, |_| false)
    }

    fn take(queue: &mut Queue, name: &str) -> Job {
        let job = pop(queue).unwrap();
        assert_eq!(*job.key, Key::Work(Name::new("", name)));
        job
    }

    #[test]
    fn a_live_change_overtakes_the_sweep_and_is_not_run_twice() {
        let queue = &mut Queue::new(1);
        push(queue, "a", "K", Lane::Sweep);
        push(queue, "b", "K", Lane::Sweep);
        push(queue, "b", "K", Lane::Live);
        for name in ["b", "a"] {
            let job = take(queue, name);
            queue.finish(&job, None);
        }
        assert!(pop(queue).is_none());
    }

    #[test]
    fn a_key_that_changes_while_it_runs_runs_again_afterwards() {
        let queue = &mut Queue::new(1);
        push(queue, "a", "K", Lane::Sweep);
        let job = take(queue, "a");
        push(queue, "a", "K", Lane::Live);
        assert!(pop(queue).is_none());
        queue.finish(&job, None);
        let job = take(queue, "a");
        queue.finish(&job, Some((Lane::Live, job.since)));
        take(queue, "a");
    }

    #[test]
    fn a_sweep_runs_at_half_width_only_while_live_changes_are_written() {
        let (mut queue, now) = (Queue::new(3), Instant::now());
        for name in ["a", "b", "c", "d"] {
            push(&mut queue, name, "Swept", Lane::Sweep);
            push(&mut queue, &name.to_uppercase(), "Busy", Lane::Live);
        }
        queue.make_way(now);
        let mut started =
            |at| std::iter::from_fn(|| queue.pop(at, |_| 1, |_| false)).map(|job| job.lane).collect::<Vec<_>>();
        assert_eq!(started(now), [Lane::Live, Lane::Live, Lane::Live, Lane::Sweep, Lane::Sweep]);
        assert_eq!(started(now + MAKING_WAY), [Lane::Sweep]);
    }

    #[test]
    fn a_sweep_takes_few_wide_bindings_at_once() {
        let mut queue = Queue::new(16);
        (0..16).for_each(|number| push(&mut queue, &number.to_string(), "K", Lane::Sweep));
        assert_eq!(std::iter::from_fn(|| queue.pop(Instant::now(), |_| 100, |_| false)).count(), 2);
    }

    #[test]
    fn a_sweep_goes_round_in_order_and_no_key_can_keep_it_back() {
        let queue = &mut Queue::new(1);
        for name in ["c", "a", "b"] {
            push(queue, name, "K", Lane::Sweep);
        }
        for name in ["a", "b", "c", "a"] {
            let job = take(queue, name);
            queue.finish(&job, None);
            push(queue, "a", "K", Lane::Sweep);
        }
    }

    #[test]
    fn many_changes_in_one_member_do_not_hold_up_one_in_another() {
        let queue = &mut Queue::new(1);
        for (name, cluster) in
            [("a", "east"), ("b", "east"), ("c", "east"), ("d", "east"), ("e", "west"), ("d", "north")]
        {
            let key = Key::Work(Name::new("", name)).into();
            queue.push(&key, &Kind::new("v1", "K"), Lane::Live, Some(cluster.into()), Instant::now());
        }
        for name in ["a", "e", "d", "b", "c"] {
            let job = take(queue, name);
            queue.finish(&job, None);
        }
        assert!(pop(queue).is_none());
    }

    #[test]
    fn a_flood_in_one_member_takes_no_place_from_a_change_in_another() {
        let queue = &mut Queue::new(1);
        let mut change = |name: &str, cluster: &str| {
            let key = Key::Work(Name::new("", name)).into();
            queue.push(&key, &Kind::new("v1", "K"), Lane::Live, Some(cluster.into()), Instant::now());
        };
        (0..2 * BULK).for_each(|number| change(&number.to_string(), "east"));
        change("elsewhere", "west");
        assert_eq!([take(queue, "0").in_flood, take(queue, "elsewhere").in_flood], [true, false]);
        assert!(pop(queue).is_none());
    }

    #[test]
    fn it_is_busy_from_a_push_until_that_job_is_finished() {
        let queue = &mut Queue::new(1);
        assert!(!queue.is_busy());
        push(queue, "a", "K", Lane::Live);
        assert!(queue.is_busy());
        let job = take(queue, "a");
        assert!(queue.is_busy());
        queue.finish(&job, None);
        assert!(!queue.is_busy());
    }

    #[test]
    fn a_stuck_kind_holds_up_only_itself() {
        let queue = &mut Queue::new(1);
        push(queue, "a", "Slow", Lane::Live);
        take(queue, "a");
        push(queue, "b", "Slow", Lane::Live);
        push(queue, "c", "Quick", Lane::Live);
        take(queue, "c");
        assert_eq!(queue.backlog(Lane::Live, Instant::now()).0, 1);
    }
}
