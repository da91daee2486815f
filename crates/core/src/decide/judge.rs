//! From one member object to its report and its verdict.

use std::sync::Arc;

use serde_json::Value;

use super::{
    Answer, Failure, Notice, Object, Presence, Reason, Run, Served,
    attempt::{Attempt, Halt},
    examine::{Examined, Ruling},
    plan::Stamps,
    snapshot::Manifest,
    uptake,
};
use crate::{
    Collected, Health, ManifestStatus, Operation, Reference, State, StatusItem, Verdict, Version, Work,
    outage::{History, Subject, Surroundings},
    settle::Moving,
};

/// What one manifest should have stored.
pub(super) struct Judgement<'a> {
    pub(super) status: &'a Value,
    pub(super) health: Option<Health>,
    pub(super) verdict: Option<NewVerdict>,
    /// The version of the member object that says so, if there is one.
    pub(super) seen: Option<&'a Version>,
    pub(super) problems: Vec<Notice>,
    pub(super) observed: Option<bool>,
    /// Whether the health has just been decided, and is not merely the stored one.
    pub(super) has_new_health: bool,
}

/// A verdict that has just been reached.
pub(super) enum NewVerdict {
    /// By a rule, on an object that is there. Its pods and time have yet to be considered.
    Ruled(Arc<Ruling>),
    /// On an object that is gone.
    Gone(Verdict),
    /// On an object that cannot be seen or read. It says nothing of which generation the member has.
    Unseen(Verdict),
}

impl NewVerdict {
    pub(super) fn verdict(&self) -> &Verdict {
        match self {
            Self::Ruled(ruling) => ruling.subject.ruled(),
            Self::Gone(verdict) | Self::Unseen(verdict) => verdict,
        }
    }

    fn subject(&self) -> Option<Arc<Subject>> {
        if let Self::Ruled(ruling) = self { Some(ruling.subject.clone()) } else { None }
    }

    /// Whether it is about the Work's generation.
    pub(super) fn is_current(&self) -> bool {
        !matches!(self, Self::Ruled(ruling) if !ruling.current)
    }
}

/// One member object, as a preview leaves it.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Judged {
    /// Its cluster.
    pub cluster: Arc<str>,
    /// Its kind and name.
    pub object: Reference,
    /// What its Work has now.
    pub stored: ManifestStatus,
    /// What the rules give, if the member could be read.
    pub computed: Option<ManifestStatus>,
    /// The health that Karmada acts on, before and after. Under a policy with failover, it is not the Work's.
    pub health: [Option<Health>; 2],
    /// Its verdict, if one was wanted and could be had.
    pub verdict: Option<Verdict>,
    /// With a rule's verdict, what it takes to assess the object again.
    pub subject: Option<Arc<Subject>>,
    /// With a verdict, the pods and Events behind it, if they were read.
    pub surroundings: Option<Arc<Surroundings>>,
    /// With a verdict, the history that its Work would store.
    pub history: Option<History>,
    /// With a verdict, whether its own controller has observed its generation; `None` if it reports none.
    pub observed: Option<bool>,
    /// Whether the member does not have it.
    pub missing: bool,
    /// Whether its health rule failed.
    pub health_failed: bool,
    /// Whether its binding has application failover.
    pub fails_over: bool,
    /// Whether it would be Unhealthy, if the binding's other copies were not failing too.
    pub fails_with_all: bool,
    /// Whether a hold keeps its change of health back.
    pub held: bool,
}

impl Judged {
    pub(super) fn new(work: &Work, manifest: &Manifest, judgement: Option<&Judgement<'_>>, fails_over: bool) -> Self {
        let stored = manifest.stored(work).clone();
        let mut problems = judgement.iter().flat_map(|judgement| &judgement.problems);
        Self {
            cluster: work.cluster.clone(),
            object: manifest.object.clone(),
            computed: judgement.map(Judgement::report),
            health: [stored.health, judgement.map_or(stored.health, |judgement| judgement.health)],
            verdict: judgement.and_then(|judgement| Some(judgement.verdict.as_ref()?.verdict().clone())),
            subject: judgement.and_then(|judgement| judgement.verdict.as_ref()?.subject()),
            surroundings: None,
            history: None,
            observed: judgement.and_then(|judgement| judgement.observed),
            missing: matches!(manifest.presence, Presence::Absent),
            health_failed: problems.any(|notice| notice.reason == Reason::InterpretHealthFailed),
            stored,
            fails_over,
            fails_with_all: false,
            held: false,
        }
    }

    pub(super) fn take_verdict_from(&mut self, examined: &Examined) {
        self.verdict = Some(examined.verdict.clone());
        self.surroundings.clone_from(&examined.surroundings);
        self.history.clone_from(&examined.history);
    }

    pub(super) fn take_health_from(&mut self, Collected { stored, items, .. }: &Collected) {
        let health = |items: &Vec<StatusItem>| items.iter().find(|item| *item.cluster_name == *self.cluster)?.health;
        self.health = [stored, items].map(health);
    }
}

impl<'a> Judgement<'a> {
    /// One that changes nothing of what is `stored`.
    pub(super) fn keeping(stored: &'a ManifestStatus, seen: Option<&'a Version>) -> Self {
        Self {
            status: &stored.status,
            health: stored.health,
            verdict: None,
            seen,
            problems: Vec::new(),
            observed: None,
            has_new_health: false,
        }
    }

    /// Absent is not healthy: the last health and counts go, as far as they are Vitals' to write.
    pub(super) fn of_absence(stored: &'a ManifestStatus, object: &Reference, stamps: Stamps) -> Self {
        let (mut judgement, notice) = (Self::keeping(stored, None), Notice::missing(object));
        if stamps.report() {
            (judgement.status, judgement.health) = (&Value::Null, Some(Health::Unhealthy));
            judgement.has_new_health = true;
        }
        judgement.verdict = stamps.verdict.map(|_| NewVerdict::Gone(Verdict::new(State::Missing, "", &notice.message)));
        judgement
    }

    /// Of an object that is there and cannot be read. Karmada can read it, so its health stays where Karmada gives that.
    pub(super) fn of_unreadable(
        stored: &'a ManifestStatus,
        object: &Reference,
        due: Stamps,
        sets_health: bool,
    ) -> Self {
        let notice = Notice::unreadable(object);
        let mut judgement = Self::keeping(stored, None);
        if sets_health {
            judgement.health = Some(Health::Unknown);
        }
        let verdict = Verdict::new(State::Unknown, "Unreadable", &notice.message);
        judgement.verdict = due.verdict.map(|_| NewVerdict::Unseen(verdict));
        judgement.problems.push(notice);
        judgement
    }

    /// Runs the operations that are `due` on a `member` object. Whatever they do not decide stays as it is stored.
    pub(super) fn of(
        attempt: &mut Attempt<'a>,
        (work, manifest): (&'a Work, &'a Manifest),
        (member, served): (&'a Object, &Arc<Served>),
        due: Stamps,
        uptake_memo: &mut uptake::Memo,
    ) -> Result<Self, Halt> {
        let (stored, clock, rules) = (manifest.stored(work), attempt.cx.clock, manifest.plan.rules());
        let mut this = Self::keeping(stored, Some(&member.version));
        let run = |operation, at| Run::new(&rules.kind, served, operation, &member.value, at);

        if let Some(stamp) = due.reflect {
            let rule = rules.of(Operation::InterpretStatus);
            let first = attempt.run(|| run(Operation::InterpretStatus, clock))?;
            match &first.result {
                Ok(status) if first.read_clock => {
                    let rerun = |_, at| {
                        if at == clock { Ok(first) } else { attempt.run(|| run(Operation::InterpretStatus, at)) }
                    };
                    let moving = Moving::probe(status, clock, 1, rerun)?;
                    this.problems.extend(Notice::moving(rule, stamp, moving.paths()));
                    this.status = if moving.explains(&stored.status, status) { this.status } else { status };
                }
                Ok(status) => this.status = status,
                Err(failure) => this.fail(attempt, Notice::failed(Reason::ReflectStatusFailed, rule, failure), failure),
            }
        }

        // A verdict never contradicts a script or a webhook, so it needs their word even where Karmada stores that.
        let (rule, mut said) = (rules.of(Operation::InterpretHealth), None);
        if due.health.is_some() || (due.verdict.is_some() && rule.author.is_some()) {
            let result = &attempt.run(|| run(Operation::InterpretHealth, clock))?.result;
            if let Err(failure) = result {
                this.fail(attempt, Notice::failed(Reason::InterpretHealthFailed, rule, failure), failure);
            }
            let health = match result {
                Ok(Value::Bool(true)) => Health::Healthy,
                Ok(_) => Health::Unhealthy,
                Err(Failure::Unanswered(_)) => {
                    this.health = this.health.or(due.health.map(|_| Health::Unknown));
                    return Ok(this);
                }
                Err(_) => Health::Unknown,
            };
            if due.health.is_some() {
                this.health = Some(health);
                this.has_new_health = true;
            }
            said = rule
                .author
                .as_ref()
                .map(|_| result.as_ref().map(|_| health == Health::Healthy).map_err(ToString::to_string));
        }

        if due.verdict.is_some() {
            let Answer { result, verdict, .. } =
                attempt.run(|| Run { verdict: true, ruled: said.clone(), ..run(Operation::InterpretHealth, clock) })?;
            if let (Err(failure), None) = (result, &said) {
                let rule = rules.policy.as_ref().map_or(rule, |policy| &policy.rule);
                this.fail(attempt, Notice::failed(Reason::InterpretHealthFailed, rule, failure), failure);
            }
            this.observed = result.as_ref().ok().and_then(Value::as_bool);
            if let Some(verdict) = verdict {
                let subject = Arc::new(Subject::new(&rules.kind, &member.value, verdict.clone()));
                let uptake = uptake::check(attempt, work, manifest, member, served, uptake_memo)?;
                let current = uptake.behind.is_none() && this.observed != Some(false);
                this.verdict = Some(NewVerdict::Ruled(Ruling { subject, current, uptake }.into()));
            }
        }
        Ok(this)
    }

    fn fail(&mut self, attempt: &mut Attempt<'_>, notice: Notice, failure: &Failure) {
        self.problems.push(notice);
        attempt.step += failure.into();
    }

    pub(super) fn report(&self) -> ManifestStatus {
        ManifestStatus { status: self.status.clone(), health: self.health }
    }
}
