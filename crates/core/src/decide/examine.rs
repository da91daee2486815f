//! From a rule's verdict to the one that a Work stores: reading the copy's pods when that is due, and timing its waits.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Reply, Request,
    attempt::{Attempt, Halt},
    step::Step,
    uptake::{Behind, Uptake},
};
use crate::{
    State, Verdict, Work,
    outage::{History, PodRead, Subject, Surroundings, Waits},
};

/// A rule's verdict on one member object.
#[derive(Debug)]
pub(super) struct Ruling {
    pub(super) subject: Arc<Subject>,
    /// Whether it is about the Work's generation.
    pub(super) current: bool,
    pub(super) uptake: Uptake,
}

/// What is remembered of a copy while pods or time can change its verdict.
#[derive(Clone)]
pub(super) struct FollowUp {
    pub(super) ruling: Arc<Ruling>,
    /// When its pods were last asked for.
    asked: Option<Instant>,
    /// Whether that read is still under way.
    awaits_pods: bool,
    next_look: Instant,
}

/// The verdict that a Work is to store.
pub(super) struct Examined {
    pub(super) verdict: Verdict,
    pub(super) current: bool,
    /// `None` leaves the stored one as it is.
    pub(super) history: Option<History>,
    pub(super) surroundings: Option<Arc<Surroundings>>,
}

impl FollowUp {
    pub(super) fn is_due(&self, now: Instant) -> bool {
        self.awaits_pods || self.next_look <= now
    }

    /// Until when its pods are not read again merely because it has changed, as it does all the time in a rollout.
    fn rests_until(&self, now: Instant, waits: Waits) -> Option<Instant> {
        let until = self.asked?.checked_add(waits.shortest_pause())?;
        (now < until && !self.is_due(now)).then_some(until)
    }

    /// Has the copy looked at again in time.
    pub(super) fn step(&self, now: Instant) -> Step {
        Step::look_after(Some(self.next_look.duration_since(now)))
    }
}

/// What to say in place of a sound `verdict` on a copy that is behind. An earlier generation shows in the condition's own.
fn of_lag(behind: &Behind, work: &Work, verdict: &Verdict) -> Option<Verdict> {
    match behind {
        _ if verdict.state < State::Suspended => None,
        Behind::Generation(Some(generation)) if work.suspended => {
            Some(Verdict::dispatch_suspended(&format!("the cluster is held at generation {generation}")))
        }
        Behind::Generation(_) => None,
        Behind::Field(field) if work.suspended => {
            Some(Verdict::dispatch_suspended(&format!("the cluster is held at an earlier {field}")))
        }
        Behind::Field(field) => Some(Verdict::behind(&format!("the member has yet to take up its Work's {field}"))),
    }
}

/// Examines the copy that a rule has just judged, or that the `follow_up` is due for.
pub(super) fn examine(
    attempt: &mut Attempt<'_>,
    work: &Work,
    ruling: Arc<Ruling>,
    waits: Waits,
    follow_up: &mut Option<Box<FollowUp>>,
) -> Result<Examined, Halt> {
    let cx = attempt.cx;
    let subject = &ruling.subject;
    let stored_history = work.history();
    let mutations = ruling.uptake.mutations.as_ref().unwrap_or(&stored_history.mutations).clone();
    let history = subject.history(stored_history);
    let query = subject.query(&history, waits);
    let last = follow_up.take();

    let mut asked = last.as_ref().and_then(|last| last.asked);
    let put_off = last.and_then(|last| last.rests_until(cx.now, waits));
    let mut evidence = PodRead::None;
    let mut awaits_pods = false;
    if (query.is_needed && put_off.is_none()) || cx.occasion.preview {
        if let Reply::Pods(found) = attempt.ask(|| Request::Pods(work.cluster.clone(), query.clone()))? {
            evidence = found.clone();
        }
        awaits_pods = matches!(evidence, PodRead::None);
        asked = Some(cx.now);
    }

    let stored = work.verdict();
    let assessment = subject.assess(history, work.unhealthy_since(cx.clock), &evidence, waits, cx.clock);
    let mut verdict = assessment.verdict;
    if let Some(lagging) = ruling.uptake.behind.as_ref().and_then(|behind| of_lag(behind, work, &verdict)) {
        verdict = Verdict { serving: verdict.serving, ..lagging.by(&verdict.rule) };
    }
    verdict.since = stored.filter(|stored| stored.state == verdict.state).and_then(|stored| stored.since);

    let age = verdict.since.and_then(|since| cx.clock.duration_since(since).try_into().ok()).unwrap_or(Duration::ZERO);
    let pause = subject.query(&assessment.history, waits).is_needed.then(|| subject.pause(verdict.state, age, waits));
    let next_look = pause.into_iter().chain(assessment.next_deadline).min().and_then(|pause| cx.now.checked_add(pause));
    let current = ruling.current;
    if let Some(next_look) = next_look {
        let next_look = put_off.map_or(next_look, |earliest| earliest.min(next_look));
        let next = FollowUp { ruling, asked, awaits_pods, next_look };
        attempt.step += next.step(cx.now);
        *follow_up = Some(next.into());
    }
    let surroundings = if let PodRead::Found(found) = evidence { Some(found) } else { None };
    let mut history = assessment.history;
    history.mutations = mutations;
    Ok(Examined { verdict, current, history: Some(history), surroundings })
}
