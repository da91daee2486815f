//! One reconcile: the order of the stages, and when to come back.
//!
//! It is level-triggered: it compares what is stored with what the inputs give, whatever woke it. Each stage hands
//! its write to the next without waiting for a watch, so a sweep writes every object once.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;

use super::{
    Aggregated, Event, Judged, Key, Memo, Notice, Object, Presence, Progress, Reason, Reply, Request, Settings,
    Snapshot, Stay, Writes, asked,
    attempt::{Attempt, Halt},
    binding::{self, Placed},
    copy_verdict::Evidence,
    hold::{self, Stake},
    remaining,
    step::{Retry, Step},
    template, work,
};
use crate::{Collected, TemplateVerdicts, json::digest_of};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// For this many failures in a row, a retry is expected to work: later stages and the sweep's Event wait for it.
const HOPEFUL_RETRIES: u32 = 3;
/// How long a sweep waits for one member's list before it goes on with the others.
const LIST_PATIENCE: Duration = Duration::from_secs(3);
/// A result that read the clock is computed again after between one and three times this, by its key.
const RECHECK: Duration = Duration::from_secs(15);

/// Why a reconcile runs.
#[derive(Clone, Copy, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Occasion {
    /// Something has just changed.
    pub live: bool,
    /// A change of rule has yet to reach this key.
    pub unswept: bool,
    /// With that, a number that tells one sweep from the next.
    pub epoch: u64,
    /// A sweep is waiting for this very reconcile, so Karmada is not waited for.
    pub awaited: bool,
    /// Nothing is written or waited for, and the outcome shows what would be.
    pub preview: bool,
    /// The rules are an edit of the ones in force, which the former result is asked of.
    pub edited: bool,
}

/// What every stage knows.
pub(super) struct Context {
    pub(super) settings: Arc<Settings>,
    pub(super) occasion: Occasion,
    pub(super) now: Instant,
    pub(super) clock: Timestamp,
    pub(super) recheck_after: Duration,
    pub(super) failures: u32,
    pub(super) fails_over: bool,
    /// Whether a stage before was stale after Karmada's turn.
    hurried: bool,
}

impl Context {
    /// How long Karmada goes first on a stage that is `replaced` or not.
    pub(super) fn grace(&self, replaced: bool) -> Duration {
        if replaced || self.hurried || self.occasion.awaited { Duration::ZERO } else { self.settings.grace }
    }
}

/// Names a request, for its reply.
#[derive(Clone, Copy, Debug)]
pub struct Ticket(usize);

/// The parts of a reconcile are numbered: one for each Work, and then these, counted from there.
const BINDING: usize = 0;
const TEMPLATE: usize = 1;
const ASKED: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Works,
    Binding,
    Last,
}

/// How a reconcile ended.
#[derive(Default)]
pub struct Outcome {
    /// For the next reconcile of this key.
    pub memo: Memo,
    /// What there is to tell.
    pub events: Vec<Event>,
    /// How far it got.
    pub progress: Progress,
    /// What it wrote.
    pub writes: Writes,
    /// When to go on with what is left.
    pub again: Option<Duration>,
    /// When to compute again what depends on the time.
    pub recheck: Option<Duration>,
    /// When to look at a copy again whose verdict pods or time can change.
    pub look: Option<Duration>,
    /// If the kind's health rule is held, [`Plan::held_change`](super::Plan::held_change) and the placements that count.
    pub stakes: Option<(u64, Vec<Stake>)>,
    /// From a preview, each member object.
    pub judged: Vec<Judged>,
    /// From a preview, the binding's items, if it is scheduled.
    pub collected: Option<Collected>,
    /// From a preview with verdicts, how the template fares.
    pub copy_verdicts: TemplateVerdicts,
    /// With those, the clusters whose copies have failed and that Karmada is not told to move, each with why.
    pub stays: Vec<(Arc<str>, Stay)>,
    /// From a preview, the template, if a rule aggregates it and it is there.
    pub aggregated: Option<Aggregated>,
}

/// A reconcile that is under way. Call [`Self::poll`] and [`Self::reply`] until no request is open.
pub struct Reconcile {
    cx: Context,
    snapshot: Snapshot,
    /// The template, if it has been read beside the Works.
    template: Option<Object>,
    placed: Option<Placed>,
    /// Whether the binding has been found up to date, or has been brought so.
    is_binding_stored: bool,
    outcome: Outcome,
    step: Step,
    phase: Phase,
    /// For each part, the replies so far.
    replies: Vec<Vec<Reply>>,
    written: Vec<bool>,
    runnable: VecDeque<usize>,
    open: usize,
    spread: f64,
}

impl Reconcile {
    /// Starts from a snapshot of `key` and its last memo, at one reading of the two clocks.
    pub fn new(
        key: &Key,
        snapshot: Snapshot,
        mut memo: Memo,
        (settings, occasion): (Arc<Settings>, Occasion),
        (now, clock): (Instant, Timestamp),
    ) -> Self {
        let earlier = std::mem::take(&mut memo.works);
        let remembered = |work: u64| {
            let mut memo = earlier.iter().find(|memo| memo.work == work).cloned().unwrap_or_default();
            memo.work = work;
            memo
        };
        memo.works = snapshot.works.iter().map(|work| remembered(digest_of(&work.uid))).collect();
        let spread = f64::from(u16::try_from(digest_of(key) % 1000).unwrap_or(0)) / 1000.0;
        let cx = Context {
            settings,
            occasion,
            now,
            clock,
            recheck_after: RECHECK.mul_f64(1.0 + 2.0 * spread),
            failures: memo.failures,
            fails_over: snapshot.binding.as_ref().is_some_and(|(binding, ..)| binding.fails_over),
            hurried: false,
        };
        let (works, postponed) = (snapshot.works.len(), postponed(&cx, &snapshot));
        Self {
            cx,
            snapshot,
            template: None,
            placed: None,
            is_binding_stored: false,
            outcome: Outcome { memo, ..Outcome::default() },
            step: postponed.map(Step::wait).unwrap_or_default(),
            phase: if postponed.is_some() { Phase::Last } else { Phase::Works },
            replies: (0..=works + ASKED).map(|_| Vec::new()).collect(),
            written: vec![false; works],
            runnable: (0..works).chain([works + ASKED]).filter(|_| postponed.is_none()).collect(),
            open: 0,
            spread,
        }
    }

    /// The next request, if there can be one before more replies come. Requests that are open together are independent.
    pub fn poll(&mut self) -> Option<(Ticket, Request)> {
        loop {
            while let Some(part) = self.runnable.pop_front() {
                if let Err(request) = self.attempt(part) {
                    self.open += 1;
                    return Some((Ticket(part), *request));
                }
            }
            if self.open > 0 || self.phase == Phase::Last {
                return None;
            }
            self.advance();
        }
    }

    /// Takes the reply to a request.
    pub fn reply(&mut self, Ticket(part): Ticket, reply: Reply) {
        if let Some(replies) = self.replies.get_mut(part) {
            replies.push(reply);
            self.open -= 1;
            self.runnable.push_front(part);
        }
    }

    /// What came of it.
    pub fn finish(self) -> Outcome {
        let Self { mut step, mut outcome, .. } = self;
        // The Works end in the order in which their members answer.
        outcome.judged.sort_by(|a, b| a.cluster.cmp(&b.cluster));
        if let Some(((_, plan, _), placed)) =
            self.snapshot.binding.as_ref().zip(self.placed.as_ref()).filter(|_| self.cx.occasion.preview)
        {
            let by_item = self.cx.settings.binding_status && plan.stamps(true).verdict.is_some();
            for judged in &mut outcome.judged {
                judged.held = outcome.memo.hold.held.contains(&judged.cluster);
                judged.fails_with_all =
                    placed.stays.iter().any(|(cluster, stay)| *cluster == judged.cluster && stay.depends_on_others());
                by_item.then(|| judged.take_health_from(&placed.collected));
            }
            outcome.copy_verdicts = placed.staying();
            outcome.stays.clone_from(&placed.stays);
        }
        let memo = &mut outcome.memo;
        memo.evaluated |= step.progress == Progress::Done;
        if let Some(retry) = step.retry {
            let backoff = (Duration::from_millis(100) * (1 << memo.failures.min(16))).min(LONGEST_BACKOFF);
            let at_once = retry == Retry::Conflict && memo.failures == 0;
            let again = Some(if at_once { Duration::ZERO } else { backoff.mul_f64(0.75 + self.spread / 4.0) });
            let progress = if memo.failures < HOPEFUL_RETRIES { Progress::Waiting } else { Progress::Blocked };
            step += Step { again, ..Step::at(progress) };
        }
        memo.failures = if step.retry.is_some() { memo.failures.saturating_add(1) } else { 0 };
        let Step { progress, writes, again, recheck, look, .. } = step;
        Outcome {
            progress,
            writes,
            again,
            recheck,
            look,
            collected: self.placed.map(|placed| placed.collected),
            ..outcome
        }
    }

    /// Starts the next stage.
    fn advance(&mut self) {
        let (phase, works) = (std::mem::replace(&mut self.phase, Phase::Last), self.snapshot.works.len());
        let Some((binding, plan, template)) = &self.snapshot.binding else {
            self.outcome.memo.binding = binding::Memo::default();
            self.outcome.memo.hold = hold::Memo::default();
            return;
        };
        if self.step.retry == Some(Retry::Conflict) && self.cx.failures < HOPEFUL_RETRIES {
            return;
        }
        self.cx.hurried |= self.step.writes.any();
        // A Job's end cannot be taken back. The binding's write fails if the scheduler has added a cluster meanwhile.
        let can_end = (binding.template.kind.group(), binding.template.kind.name()) == ("batch", "Job");
        if phase == Phase::Binding {
            if self.is_binding_stored || !can_end {
                self.runnable.push_back(works + TEMPLATE);
            }
            return;
        }
        let memo = &mut self.outcome.memo;
        let stakes = hold::review(&self.cx, binding, plan, &self.snapshot.works, &memo.works, &mut memo.hold);
        self.outcome.stakes = plan.held_change().map(|change| (change, stakes));
        if !memo.hold.held.is_empty() {
            self.step += Step::at(Progress::Blocked);
        }
        let evidence = Evidence {
            binding,
            rules: plan.rules(),
            asked: memo.asked.asked,
            works: &self.snapshot.works,
            work_memos: &memo.works,
            judges_later: !self.cx.occasion.preview,
        };
        match binding::collect(&self.cx, &evidence, (plan, template), &memo.hold, &mut memo.binding) {
            Ok(placed) => self.placed = Some(placed),
            Err(step) => return self.step += step,
        }
        self.runnable.push_back(works + BINDING);
        // Both come from the Works as they are stored, so a live change need not wait for one write to start the other.
        if self.cx.occasion.live && self.cx.settings.binding_status && self.cx.failures == 0 && !can_end {
            self.runnable.push_back(works + TEMPLATE);
        } else {
            self.phase = Phase::Binding;
        }
    }

    /// Runs one part over its replies so far, on a copy of its memo that is kept only if it gets to an end.
    fn attempt(&mut self, part: usize) -> Result<(), Box<Request>> {
        let Self { cx, snapshot, outcome, .. } = self;
        let mut attempt = Attempt::new(cx, self.replies.get(part).map_or(&[], Vec::as_slice));
        let ended = |result| if let Err(Halt::Ask(request)) = result { Err(request) } else { Ok(()) };
        let news = outcome.memo.evaluated;
        let event = |notice: Notice, subject, kind| {
            let news = notice.cause.is_none() || (news && notice.reason != Reason::StatusDoesNotSettle);
            notice.about(subject, kind, news)
        };
        let mut updated = None;

        if let Some((work, manifests)) = snapshot.works.get(part).zip(snapshot.manifests.get(part)) {
            let (mut memo, mut judged) = (outcome.memo.works[part].clone(), Vec::new());
            let (attempt, result) = (&mut attempt, &mut updated);
            ended(work::Stage { attempt, memo: &mut memo, work, manifests, result, judged: &mut judged }.decide())?;
            outcome.memo.works[part] = memo;
            outcome.judged.append(&mut judged);
            for (notice, manifest) in attempt.notices.drain(..).zip(manifests.first().into_iter().cycle()) {
                let event = event(notice, (work.reference(), work.uid.clone()), &manifest.object.kind);
                outcome.events.push(Event { cluster: Some(work.cluster.clone()), ..event });
            }
        } else if part == snapshot.works.len() + ASKED {
            let mut asked = outcome.memo.asked.clone();
            match asked::read(&mut attempt, snapshot, &mut asked) {
                Err(Halt::Ask(request)) => return Err(request),
                read => self.template = read.ok().flatten(),
            }
            outcome.memo.asked = asked;
        } else if let Some(((binding, plan, _), placed)) = snapshot.binding.as_ref().zip(self.placed.as_ref()) {
            let of_template = part == snapshot.works.len() + TEMPLATE;
            if of_template {
                let (mut memo, mut preview) = (outcome.memo.template.clone(), None);
                ended(template::decide(
                    &mut attempt,
                    snapshot,
                    placed,
                    self.template.as_ref(),
                    &mut memo,
                    &mut preview,
                ))?;
                (outcome.memo.template, outcome.aggregated) = (memo, preview);
            } else {
                let mut memo = outcome.memo.binding.clone();
                let works: Vec<_> =
                    snapshot.works.iter().map(AsRef::as_ref).zip(self.written.iter().copied()).collect();
                let result = binding::decide(&mut attempt, (binding, plan), placed, &works, &mut memo);
                self.is_binding_stored = result.is_ok();
                ended(result)?;
                outcome.memo.binding = memo;
            }
            for notice in attempt.notices.drain(..) {
                let kind = &binding.template.kind;
                let failed = notice.reason == Reason::AggregateStatusFailed && !cx.occasion.preview;
                // News of a placement is no problem of the binding's status, and goes where its owner looks.
                let to_template = of_template || notice.cause.is_none();
                if to_template {
                    let subject = (binding.template.clone(), binding.template_uid.clone());
                    outcome.events.push(event(notice.clone(), subject, kind));
                }
                if !to_template || failed {
                    outcome.events.push(event(notice, (binding.reference(), binding.uid.clone()), kind));
                }
            }
        }
        self.step += attempt.step;
        if let Some(work) = updated {
            (self.snapshot.works[part], self.written[part]) = (Arc::new(work), true);
        }
        self.replies[part] = Vec::new();
        Ok(())
    }
}

/// A reason for a sweep to wait, so that the binding is written once: a member's list.
fn postponed(cx: &Context, snapshot: &Snapshot) -> Option<Duration> {
    if cx.occasion.live || cx.occasion.preview {
        return None;
    }
    let lists = snapshot.manifests.iter().flatten().filter_map(|manifest| match manifest.presence {
        Presence::Listing(since) => remaining(since, LIST_PATIENCE, cx.now),
        _ => None,
    });
    lists.max()
}
