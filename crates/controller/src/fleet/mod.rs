//! The index, the rollouts and the queue, which change together. No I/O happens here, and time is an argument.
//!
//! One lock covers the three, so that a hold is decided before any reconcile sees the rule or the member that it is for.

mod intake;
mod shared;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

pub use intake::Feed;
use jiff::Timestamp;
pub(crate) use shared::Shared;
use vitals_client::Change;
use vitals_core::{
    Kind, Operation, Settings, State,
    decide::{Outcome, Presence, Reconcile, Snapshot, Trigger},
    notice::Event,
    record::Record,
    rollout::FinishedSweep,
    text::printable,
};
use vitals_interpreter::Rule;

use crate::{
    evaluate::Rules,
    index::{Index, Members, Objects, Source, Woken},
    pods,
    queue::{Job, Lane, Queue},
    rollout::{OfKind, Rollouts},
    telemetry::{Figures, KindFigures},
};

/// A timer that is due within this counts as work. That covers Karmada's grace, the first retries and the wait for an
/// absent object, and leaves out the timers that come round for ever, such as that of a rule that reads the clock.
const DUE_SOON: Duration = Duration::from_secs(10);

/// Whether a process may write with no further change to its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// It leads, and has nothing queued, in flight or due.
    Idle,
    /// Its watches are current, and it does not lead.
    Standby,
    /// It has work, which this names.
    Busy(&'static str),
}

pub struct Fleet {
    pub index: Index,
    pub rollouts: Rollouts,
    pub pods: pods::Requests,
    pub now: Instant,
    settings: Arc<Settings>,
    /// `None` while this process is not the leader.
    queue: Option<Queue>,
    /// The control plane's watches that are not current.
    lagging: BTreeSet<Feed>,
    /// Those of them that have failed, and are not merely listing again.
    failing: BTreeSet<Feed>,
    configuration: intake::Configuration,
}

/// What a change asks of the world outside.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each wakes a task of its own")]
pub struct Outbox {
    pub events: Vec<Event>,
    swept: Vec<(Kind, Duration)>,
    /// Other watches may be needed.
    pub demand: bool,
    /// The record of kinds, or a policy's status, may have changed.
    pub record: bool,
    /// There may be a job or a count to start.
    queued: bool,
    /// A member's pods are to be read.
    pods: bool,
}

/// A reconcile that is ready to run.
pub struct Begun {
    /// What [`Fleet::end`] needs back.
    pub claimed: Claimed,
    /// All that it starts from.
    pub reconcile: Reconcile,
    /// The rules that are in force for its kinds.
    pub rules: Vec<Arc<Rules>>,
}

/// A job, with the sweeps that are to hear how it ends.
pub struct Claimed {
    pub(crate) job: Job,
    sweeps: Vec<(Kind, u64)>,
}

impl Fleet {
    /// A fleet of which nothing is known until all its `feeds` have synced.
    pub fn new(settings: Settings, members: Members, feeds: &[Feed], now: Instant) -> Self {
        let (settings, lagging) = (Arc::new(settings), feeds.iter().copied().collect());
        let (index, rollouts, (queue, configuration)) =
            (Index::new(members), Rollouts::new(settings.clone()), Default::default());
        Self {
            index,
            rollouts,
            pods: pods::Requests::default(),
            now,
            settings,
            queue,
            lagging,
            failing: BTreeSet::new(),
            configuration,
        }
    }

    /// Passes on what the index and the rollouts have to say to each other and to the queue.
    pub fn settle(&mut self) -> Outbox {
        self.index.time_agents(self.now);
        let ((demand, losses), changes) = (self.index.members.take_changes(), self.index.take_changes());
        let mut outbox = Outbox {
            demand: demand || !changes.kinds.is_empty(),
            record: !changes.kinds.is_empty() || std::mem::take(&mut self.rollouts.registry_changed),
            pods: self.pods.needs_readers(),
            ..Outbox::default()
        };
        changes.kinds.iter().for_each(|kind| self.rollouts.take_on(kind, &self.index, self.now));
        let mut woken = changes.woken;
        for (kind, effects) in self.rollouts.take_effects() {
            let swept = |key| Woken { key, kind: kind.clone(), lane: Lane::Sweep, cluster: None };
            woken.extend(effects.wake.into_iter().map(swept));
            outbox.events.extend(effects.events);
            outbox.demand |= effects.replanned;
            outbox.record |= effects.replanned;
            if let Some(FinishedSweep { took, summary }) = effects.finished_sweep {
                summary.inspect(|summary| tracing::info!("{}", printable(summary)));
                outbox.swept.push((kind, took));
            }
        }
        if let Some(queue) = &mut self.queue {
            outbox.events.extend(losses);
            outbox.queued = !woken.is_empty();
            for Woken { key, kind, lane, cluster } in woken {
                queue.push(&key, &kind, lane, cluster, self.now);
            }
        }
        outbox
    }

    /// Takes in what the watch of `source` reports.
    pub fn observe(&mut self, source: &Source, change: Change<'_>) {
        self.index.observe(source, change, self.now);
    }

    /// Whether only their status matters of the objects of `source`: no user's rule reads them.
    pub fn is_unscripted(&self, source: &Source) -> bool {
        let reads: &[_] = if source.cluster.is_some() {
            &[Operation::InterpretStatus, Operation::InterpretHealth]
        } else {
            &[Operation::AggregateStatus]
        };
        self.rollouts.get(&source.kind).is_some_and(|(rules, _)| {
            let checked =
                source.cluster.is_some() && rules.coverage.as_ref().is_some_and(|coverage| coverage.check.is_some());
            !checked && reads.iter().all(|operation| matches!(rules.of(*operation), Rule::Default))
        })
    }

    /// The sources that reconciles need to read.
    pub fn wanted_sources(&self) -> impl Iterator<Item = Source> {
        self.rollouts.iter().flat_map(|(kind, rollout)| {
            self.index.sources(kind).filter(|source| match &source.cluster {
                Some(cluster) => rollout.plan().reads_members() && self.index.members.serves(cluster),
                None => rollout.plan().reads_templates(),
            })
        })
    }

    /// Begins to lead: looks at every object once, in order, so that each start spends its Events on the same ones.
    pub fn lead(&mut self, record: &Record, concurrency: usize) {
        self.queue = Some(Queue::new(concurrency));
        self.index.retell_members();
        self.rollouts.lead(record, &self.index, self.now);
        let mut keys: Vec<_> = self.index.groups().map(|(key, _)| key.clone()).collect();
        keys.sort_unstable();
        for key in &keys {
            self.index.wake(key, Some(Lane::Sweep));
        }
    }

    /// Stops leading. Another leader may write meanwhile, so nothing that reconciles have learnt is kept.
    pub(crate) fn stand_by(&mut self) {
        self.queue = None;
        self.pods = pods::Requests::default();
        self.rollouts.stand_by();
        self.index.forget_memos();
    }

    /// Begins the next reconcile, or tells when one is due if nothing changes.
    pub fn begin(&mut self, clock: Timestamp) -> Result<Begun, Option<Instant>> {
        let queue = self.queue.as_mut().filter(|_| !self.lagging.iter().any(|feed| feed.is_vital())).ok_or(None)?;
        let (index, now) = (&self.index, self.now);
        let job = queue.pop(
            now,
            |key| index.group(key).map_or(0, |group| group.works),
            |kind| index.lists_hold(kind, now).is_some(),
        );
        let job = job.ok_or_else(|| {
            let lists = self.rollouts.iter().filter_map(|(kind, _)| Some(now + index.lists_hold(kind, now)?));
            lists.chain(queue.next_timer()).min()
        })?;
        let mut trigger = Trigger { is_live: job.lane == Lane::Live, sweep: None };
        let mut sweeps = Vec::new();
        for (kind, rollout) in self.rollouts.iter() {
            if let Some(visit) = rollout.claim(&job.key, trigger.is_live) {
                // A Work with manifests of several kinds can be part of several sweeps.
                let all = trigger.sweep.get_or_insert_default();
                all.is_awaited |= visit.is_awaited;
                all.epoch += visit.epoch;
                sweeps.push((kind.clone(), visit.epoch));
            }
        }
        let memo = self.index.group(&job.key).and_then(|group| group.memo.as_deref()).cloned().unwrap_or_default();
        let objects = self.index.objects(&job.key).ok_or(None)?;
        let rules = self.rules_for(&objects);
        let reconcile = Reconcile {
            key: job.key.clone(),
            snapshot: self.snapshot(objects),
            memo,
            settings: self.settings.clone(),
            trigger,
            now,
            clock,
        };
        Ok(Begun { claimed: Claimed { job, sweeps }, reconcile, rules })
    }

    /// The rules of each kind among the `objects`.
    fn rules_for(&self, (binding, works): &Objects) -> Vec<Arc<Rules>> {
        let member_objects = works.iter().flat_map(|work| work.member_objects());
        let objects = member_objects.chain(binding.iter().map(|binding| &binding.template));
        let kinds: BTreeSet<_> = objects.map(|object| &object.kind).collect();
        kinds.into_iter().filter_map(|kind| Some(self.rollouts.get(kind)?.0.clone())).collect()
    }

    fn snapshot(&self, (binding, works): Objects) -> Snapshot {
        let plan = |kind: &Kind| Some(self.rollouts.get(kind)?.1.plan().clone());
        Snapshot::new(binding, works, plan, |work, object| {
            let is_read = plan(&object.kind)
                .is_some_and(|plan| if work.is_some() { plan.reads_members() } else { plan.reads_templates() });
            if is_read { self.index.presence(work, object, self.now) } else { Presence::Unwatched }
        })
    }

    /// Takes the outcome of a job, and returns what it has to tell.
    pub fn end(&mut self, Claimed { job, sweeps }: &Claimed, outcome: Outcome) -> Vec<Event> {
        let Some(queue) = &mut self.queue else { return Vec::new() };
        if job.lane == Lane::Live && outcome.writes.any() {
            queue.make_way(self.now);
        }
        // Only the first timer is kept, so one that comes before a look must not wait behind a sweep.
        let recheck_lane = if outcome.follow_up_after.is_some() { Lane::Live } else { Lane::Sweep };
        let timers = [
            (outcome.requeue_after, job.lane),
            (outcome.recheck_after, recheck_lane),
            (outcome.follow_up_after, Lane::Live),
        ];
        let timers = timers.into_iter().filter_map(|(after, lane)| Some((lane, self.now.checked_add(after?)?)));
        queue.finish(job, timers.min_by_key(|(_, due)| *due));
        for kind in self.rollouts.held() {
            let objects = OfKind(&self.index, &kind);
            self.rollouts.update(&kind, |rollout| rollout.counted(&job.key, &outcome, &objects, self.now));
        }
        for (kind, epoch) in sweeps {
            self.rollouts.update(kind, |rollout| rollout.reconciled(&job.key, *epoch, &outcome, self.now));
        }
        self.index.remember(&job.key, outcome.memo);
        outcome.events
    }

    /// The first work that is left, if there is any.
    fn activity(&self) -> Activity {
        if !self.is_current() || self.wanted_sources().any(|source| self.index.is_catching_up(&source)) {
            return Activity::Busy("a watch is not current");
        }
        let Some(queue) = &self.queue else { return Activity::Standby };
        if queue.is_busy() {
            Activity::Busy("a reconcile is queued or running")
        } else if queue.next_timer().is_some_and(|due| due <= self.now + DUE_SOON) {
            Activity::Busy("a reconcile is due")
        } else if self.pods.is_busy() {
            Activity::Busy("pods are being read")
        } else if !self.rollouts.held().is_empty() {
            Activity::Busy("a hold is polled for its confirmation")
        } else if self.index.members.awaits_an_agent() {
            Activity::Busy("a member is polled for its agent")
        } else if !self.settings.is_agent && !self.stale_policies(Timestamp::now()).is_empty() {
            Activity::Busy("a policy's status is to be written")
        } else {
            Activity::Idle
        }
    }

    /// The state for the metrics.
    pub(crate) fn figures(&self) -> Figures {
        let mut figures = Figures {
            reachable: self
                .index
                .reachability()
                .into_iter()
                .map(|(name, trouble)| (name.clone(), trouble.is_none()))
                .collect(),
            agents: self.index.members.agents().clone(),
            current: self.is_current(),
            backlog: Lane::BOTH
                .map(|lane| self.queue.as_ref().map(|queue| queue.backlog(lane, self.now)).unwrap_or_default()),
            kinds: HashMap::new(),
            worst: Vec::new(),
            central: !self.settings.is_agent,
        };
        for (kind, placements) in self.index.placements() {
            let Some((rules, rollout)) = self.rollouts.get(kind) else { continue };
            let mut placements = placements.clone();
            placements.states.retain(|_, count| *count > 0 && rules.coverage.is_some());
            placements.down.retain(|_, count| *count > 0 && rules.coverage.is_some());
            figures.kinds.insert(kind.clone(), KindFigures { stale: rollout.stale(), placements, memos: Vec::new() });
        }
        let mut unwell = Vec::new();
        for (key, group) in self.index.groups() {
            let Some(of_kind) = group.kind.as_ref().and_then(|kind| figures.kinds.get_mut(kind)) else { continue };
            of_kind.memos.extend(group.memo.as_ref().filter(|memo| memo.has_problems()).cloned());
            let worst =
                group.worst.filter(|worst| worst.state != State::Healthy && !of_kind.placements.states.is_empty());
            unwell.extend(worst.map(|worst| ((worst, key), group)));
        }
        if unwell.len() > Figures::NAMED {
            unwell.select_nth_unstable_by_key(Figures::NAMED, |(rank, _)| *rank);
        }
        figures.worst = unwell.iter().take(Figures::NAMED).filter_map(|(_, group)| group.objects().ok()?.0).collect();
        figures
    }
}
