//! One reconcile: the order of the stages, and when to come back.
//!
//! It is level-triggered: it compares what is stored with what the inputs give, whatever woke it. Each stage hands
//! its write to the next without waiting for a watch, so a sweep writes every object once.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures::{StreamExt, future::join, stream};
use jiff::Timestamp;

use super::{
    binding::{BindingMemo, BindingStage, Collection, Evidence, HoldReview, Impact, Placing, collect},
    context::{Context, Trigger, remaining},
    io::{Object, Writer},
    key::Key,
    memo::Memo,
    pass::Pass,
    snapshot::{Presence, Snapshot, WatchedBinding, WatchedWork},
    step::{Progress, Step, Stop, Writes},
    template::TemplateStage,
    work::{JudgedWork, WORKS_AT_ONCE, WorkMemo, WorkStage},
};
use crate::{
    InvolvedObject, Kind, Settings,
    json::digest_of,
    notice::{Event, Notice, Reason},
};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// For this many failures in a row, a retry is expected to work: later stages and the sweep's Event wait for it.
const HOPEFUL_RETRIES: u32 = 3;
/// How long a sweep waits for one member's list before it goes on with the others.
const LIST_PATIENCE: Duration = Duration::from_secs(3);

/// All that one reconcile starts from.
pub struct Reconcile {
    /// What it covers.
    pub key: Arc<Key>,
    /// What the watches show of that.
    pub snapshot: Snapshot,
    /// What the last reconcile of the key has left.
    pub memo: Memo,
    /// The flags.
    pub settings: Arc<Settings>,
    /// Why it runs.
    pub trigger: Trigger,
    /// The monotonic clock, for Vitals' own timers.
    pub now: Instant,
    /// The wall clock, for rules and for what is stored.
    pub clock: Timestamp,
}

/// How a reconcile ended.
pub struct Outcome {
    /// For the next reconcile of this key.
    pub memo: Memo,
    /// What there is to tell.
    pub events: Vec<Event>,
    /// How far it got.
    pub(crate) progress: Progress,
    /// What it wrote.
    pub writes: Writes,
    /// When to go on with what is left.
    pub requeue_after: Option<Duration>,
    /// When to compute again what depends on the time. Nothing waits for that.
    pub recheck_after: Option<Duration>,
    /// When to look again at a copy whose verdict pods or time can change. That goes before any sweep.
    pub follow_up_after: Option<Duration>,
    /// Set if the kind's health rule is held.
    pub(crate) held: Option<HeldImpacts>,
}

/// What a held rule would do to one binding.
pub(crate) struct HeldImpacts {
    /// See [`Plan::held_change`](super::Plan::held_change).
    pub(crate) change: u64,
    /// One for each placement that counts.
    pub(crate) impacts: Vec<Impact>,
}

impl Reconcile {
    /// Brings the Works, the binding and the template up to date, as far as it can.
    pub async fn run(self, io: &impl Writer) -> Outcome {
        let Self { key, snapshot, mut memo, settings, trigger, now, clock } = self;
        memo.works = work_memos(&snapshot.works, &memo.works);
        let cx = Context {
            settings,
            trigger,
            now,
            clock,
            fails_over: snapshot.fails_over(),
            failures: memo.failures,
            jitter: f64::from(u16::try_from(digest_of(&key) % 1000).unwrap_or(0)) / 1000.0,
            has_written: false,
        };
        let results = Results { knows_the_past: memo.has_completed, ..Results::default() };
        let mut run = Run { cx, io, snapshot: &snapshot, memo, results };
        match run.wait_for_lists() {
            Some(pause) => run.results.step.note(Stop::WaitFor(pause)),
            None => run.stages().await,
        }
        run.finish()
    }
}

/// One memo for each of the `works`, in their order.
fn work_memos(works: &[WatchedWork], earlier: &[WorkMemo]) -> Vec<WorkMemo> {
    let memo_of = |watched: &WatchedWork| {
        let uid = digest_of(&watched.work.uid);
        earlier.iter().find(|memo| memo.uid == uid).cloned().unwrap_or_else(|| WorkMemo::new(uid))
    };
    works.iter().map(memo_of).collect()
}

/// A reconcile that is under way.
struct Run<'a, Io> {
    cx: Context,
    io: &'a Io,
    snapshot: &'a Snapshot,
    memo: Memo,
    results: Results,
}

impl<Io: Writer> Run<'_, Io> {
    /// How long a sweep is to wait for a member's list, so that it writes the binding only once.
    fn wait_for_lists(&self) -> Option<Duration> {
        if self.cx.trigger.is_live {
            return None;
        }
        let manifests = self.snapshot.works.iter().flat_map(|watched| &watched.manifests);
        let waits = manifests.filter_map(|manifest| match manifest.presence {
            Presence::Listing(since) => remaining(since, LIST_PATIENCE, self.cx.now),
            _ => None,
        });
        waits.max()
    }

    async fn stages(&mut self) {
        let (works, template) = self.run_works_and_check_template().await;
        let Some(watched) = &self.snapshot.binding else {
            self.memo.binding = BindingMemo::default();
            self.memo.hold = HoldReview::default();
            return;
        };
        self.cx.has_written = self.results.step.writes.any();
        if !self.results.may_go_on(&self.cx) {
            return;
        }
        if let Some(collection) = self.collect(watched, &works) {
            self.run_binding_and_template(watched, &works, &collection, template).await;
        }
    }

    /// Runs the Work stage for each Work. Meanwhile checks the template, and returns it if that took a read.
    async fn run_works_and_check_template(&mut self) -> (Vec<JudgedWork>, Option<Object>) {
        let Self { cx, io, snapshot, memo, results } = self;
        let mut stages: Vec<_> = (snapshot.works.iter().zip(&mut memo.works))
            .map(|(watched, memo)| WorkStage::new(Pass::new(cx, *io), watched, memo))
            .collect();
        let run_works = stream::iter(&mut stages).for_each_concurrent(WORKS_AT_ONCE, WorkStage::run);
        let check_template = memo.template_check.refresh(*io, snapshot);
        let ((), checked) = join(run_works, check_template).await;

        let mut works = Vec::new();
        for (stage, watched) in stages.into_iter().zip(&snapshot.works) {
            works.push(stage.judged());
            results.add_work(stage.pass, watched);
        }
        let template = checked.unwrap_or_else(|stop| {
            results.step.note(stop);
            None
        });
        (works, template)
    }

    /// Reviews the hold, and collects what the Works say. `None` if the reconcile ends here.
    fn collect(&mut self, watched: &WatchedBinding, works: &[JudgedWork]) -> Option<Collection> {
        let Self { cx, memo, results, .. } = self;
        let WatchedBinding { binding, plan, .. } = watched;
        let markers = &memo.template_check.markers(binding, works);
        let evidence =
            Evidence { binding, plan, template: memo.template_check.found, markers, works, judges_later: true };
        let impacts = memo.hold.review(&cx.settings, evidence);
        results.held = plan.held_change().map(|change| HeldImpacts { change, impacts });
        if !memo.hold.held.is_empty() {
            results.step.note(Stop::Blocked);
        }

        // While Karmada writes the binding, it copies each Work's health, and only the Work stage can hold that back.
        let no_hold = HoldReview::default();
        let hold = if cx.settings.replaces_binding_status { &memo.hold } else { &no_hold };
        let placing = Placing::new(binding, works, plan.rules().waits(), cx.clock);
        let Some(collection) = collect(cx, evidence, hold, placing) else {
            memo.binding = BindingMemo::default();
            return None;
        };
        if let Some(pause) = memo.binding.gathering_left(cx, watched, &collection) {
            results.step.note(Stop::WaitFor(pause));
            return None;
        }
        Some(collection)
    }

    async fn run_binding_and_template(
        &mut self,
        watched: &WatchedBinding,
        works: &[JudgedWork],
        collection: &Collection,
        already_read: Option<Object>,
    ) {
        let Self { cx, io, snapshot, memo, results } = self;
        let binding_stage = BindingStage { watched, works, collection, memo: &mut memo.binding };
        let template_stage =
            TemplateStage { watched, works: &snapshot.works, collection, already_read, memo: &mut memo.template };
        // A Job's end cannot be taken back, so it waits for the binding's write. That fails if the scheduler has added
        // a cluster meanwhile.
        let kind = &watched.binding.template.kind;
        let is_job = kind.group() == "batch" && kind.name() == "Job";

        // Both come from the Works as they are stored, so a live change need not wait for one write to start the other.
        if cx.trigger.is_live && cx.settings.replaces_binding_status && cx.failures == 0 && !is_job {
            let mut on_binding = Pass::new(cx, *io);
            let mut on_template = Pass::new(cx, *io);
            let (stored, ()) = join(binding_stage.run(&mut on_binding), template_stage.run(&mut on_template)).await;
            on_binding.end(stored);
            results.add_binding(on_binding, watched);
            results.add_template(on_template, watched);
            return;
        }

        let mut on_binding = Pass::new(cx, *io);
        let stored = binding_stage.run(&mut on_binding).await;
        on_binding.end(stored);
        results.add_binding(on_binding, watched);
        cx.has_written = results.step.writes.any();
        if results.may_go_on(cx) && (stored.is_ok() || !is_job) {
            let mut on_template = Pass::new(cx, *io);
            template_stage.run(&mut on_template).await;
            results.add_template(on_template, watched);
        }
    }

    fn finish(self) -> Outcome {
        let Self { cx, mut memo, results, .. } = self;
        let Results { mut step, events, held, .. } = results;
        memo.has_completed |= step.progress == Progress::Done;
        memo.failures = if step.needs_retry { cx.failures.saturating_add(1) } else { 0 };
        if step.needs_retry {
            let is_first_conflict = step.had_conflict && cx.failures == 0;
            step.requeue(Some(if is_first_conflict { Duration::ZERO } else { backoff(&cx) }));
            step.note(if cx.failures < HOPEFUL_RETRIES { Stop::Waiting } else { Stop::Blocked });
        }
        let Step { progress, writes, requeue_after, recheck_after, follow_up_after, .. } = step;
        Outcome { memo, events, progress, writes, requeue_after, recheck_after, follow_up_after, held }
    }
}

/// The pause before a retry, which doubles with each failure in a row.
fn backoff(cx: &Context) -> Duration {
    let doubled = FIRST_BACKOFF * (1 << cx.failures.min(16));
    doubled.min(LONGEST_BACKOFF).mul_f64(0.75 + cx.jitter / 4.0)
}

/// What the stages have come to so far.
#[derive(Default)]
struct Results {
    step: Step,
    events: Vec<Event>,
    held: Option<HeldImpacts>,
    /// Whether an earlier reconcile has gone all the way, so that any new problem is a transition.
    knows_the_past: bool,
}

impl Results {
    /// False after a conflict, since the next stage would start from a wrong result.
    fn may_go_on(&self, cx: &Context) -> bool {
        !self.step.had_conflict || cx.failures >= HOPEFUL_RETRIES
    }

    fn add_work<Io>(&mut self, pass: Pass<'_, Io>, watched: &WatchedWork) {
        self.step += pass.step;
        let Some(first) = watched.manifests.first() else { return };
        let work = &watched.work;
        for notice in pass.notices {
            let object = InvolvedObject { reference: work.reference(), uid: work.uid.clone() };
            let event = self.event(notice, object, &first.object.kind);
            self.events.push(Event { cluster: Some(work.cluster.clone()), ..event });
        }
    }

    fn add_binding<Io>(&mut self, pass: Pass<'_, Io>, watched: &WatchedBinding) {
        self.step += pass.step;
        for notice in pass.notices {
            // That a copy has failed or recovered is no problem of the binding's status, and goes where its owner looks.
            if notice.is_problem() {
                self.tell_binding(notice, watched);
            } else {
                self.tell_template(notice, watched);
            }
        }
    }

    fn add_template<Io>(&mut self, pass: Pass<'_, Io>, watched: &WatchedBinding) {
        self.step += pass.step;
        for notice in pass.notices {
            self.tell_template(notice.clone(), watched);
            // Karmada puts this one on both.
            if notice.reason == Reason::AggregateStatusFailed {
                self.tell_binding(notice, watched);
            }
        }
    }

    fn tell_binding(&mut self, notice: Notice, watched: &WatchedBinding) {
        let binding = &watched.binding;
        let object = InvolvedObject { reference: binding.reference(), uid: binding.uid.clone() };
        self.events.push(self.event(notice, object, &binding.template.kind));
    }

    fn tell_template(&mut self, notice: Notice, watched: &WatchedBinding) {
        let binding = &watched.binding;
        let object = InvolvedObject { reference: binding.template.clone(), uid: binding.template_uid.clone() };
        self.events.push(self.event(notice, object, &binding.template.kind));
    }

    fn event(&self, notice: Notice, object: InvolvedObject, kind: &Kind) -> Event {
        // A field that moves is found only now and then, so finding it is no sign that it has just begun to.
        let is_new_problem = self.knows_the_past && notice.reason != Reason::StatusDoesNotSettle;
        let is_transition = !notice.is_problem() || is_new_problem;
        Event { is_transition, ..notice.about(object, kind) }
    }
}
