//! From one member object to its reflected status, its health and a first verdict.

use std::sync::Arc;

use serde_json::Value;

use super::{
    member::MemberObject,
    uptake::{self, Uptake, UptakeMemo},
};
use crate::{
    Health, ManifestStatus, State, Verdict, Version,
    decide::{io::Reader, pass::Pass, plan::Owned, snapshot::Manifest, step::Stop},
    evaluation::{Failure, Question},
    notice::{Notice, Reason},
    outage::Subject,
    revision::Revision,
    rules::RuleSummary,
    settle::Moving,
};

/// What is to be computed of one member object.
#[derive(Clone, Copy)]
pub(in crate::decide) struct Due {
    /// The digest of the rule for reflection, if that is to run.
    pub(super) reflect: Option<u64>,
    pub(super) health: bool,
    pub(super) verdict: bool,
    /// Whether to find how the member has changed the manifest, even if it is known to have taken that up.
    pub(super) mutations: bool,
}

impl Due {
    /// Every result of `manifest` that is `owned`.
    pub(in crate::decide) fn all(manifest: &Manifest, owned: Owned) -> Self {
        Self {
            reflect: owned.reflect,
            health: owned.health.is_some(),
            verdict: owned.verdict.is_some() && manifest.plan.judges,
            mutations: false,
        }
    }

    pub(in crate::decide) fn runs_any_rule(self) -> bool {
        self.reflect.is_some() || self.health || self.verdict
    }
}

/// What one manifest should have stored.
pub(in crate::decide) struct Judgement<'a> {
    pub(in crate::decide) manifest: &'a Manifest,
    pub(in crate::decide) wanted: ManifestStatus,
    /// Whether the health in that has just been decided, and is not merely the stored one.
    pub(super) has_new_health: bool,
    pub(in crate::decide) verdict: Option<NewVerdict>,
    /// With a rule's verdict, whether the object's own controller has observed its generation, if it says.
    pub(in crate::decide) has_observed_generation: Option<bool>,
    /// The version of the member object that this was found from, if there is one.
    pub(super) member_version: Option<Version>,
    pub(in crate::decide) problems: Vec<Notice>,
}

/// A verdict that has just been reached.
#[derive(Clone)]
pub(in crate::decide) enum NewVerdict {
    /// By a rule, on an object that is there. Its pods and time have yet to be considered.
    Ruled(Arc<Ruling>),
    /// On an object that is gone.
    Gone(Verdict),
    /// On an object that cannot be seen or read. It says nothing of which generation the member has.
    Unseen(Verdict),
}

/// A rule's verdict on one member object.
#[derive(Debug)]
pub(in crate::decide) struct Ruling {
    pub(in crate::decide) subject: Arc<Subject>,
    /// Whether it is about the Work's generation.
    pub(super) is_current: bool,
    pub(super) uptake: Uptake,
    /// The revision that the object has.
    pub(super) running: Option<Revision>,
}

impl NewVerdict {
    pub(in crate::decide) fn verdict(&self) -> &Verdict {
        match self {
            Self::Ruled(ruling) => ruling.subject.ruled(),
            Self::Gone(verdict) | Self::Unseen(verdict) => verdict,
        }
    }

    /// Whether it is known to be about an earlier generation of the Work.
    pub(super) fn is_behind(&self) -> bool {
        matches!(self, Self::Ruled(ruling) if !ruling.is_current)
    }
}

/// The worst new verdict among `judgements`, with its manifest. A Work stores only that one.
pub(in crate::decide) fn worst_verdict<'a>(judgements: &[Judgement<'a>]) -> Option<(&'a Manifest, NewVerdict)> {
    let verdicts = judgements.iter().filter_map(|judgement| Some((judgement.manifest, judgement.verdict.as_ref()?)));
    let (manifest, worst) = verdicts.min_by_key(|(_, new)| new.verdict().state)?;
    Some((manifest, worst.clone()))
}

impl<'a> Judgement<'a> {
    /// One that changes nothing of what is `stored`.
    pub(in crate::decide) fn keeping(manifest: &'a Manifest, stored: &ManifestStatus) -> Self {
        Self {
            manifest,
            wanted: stored.clone(),
            has_new_health: false,
            verdict: None,
            has_observed_generation: None,
            member_version: None,
            problems: Vec::new(),
        }
    }

    /// Absent is not healthy: the last health and counts go, as far as they are Vitals' to write.
    pub(in crate::decide) fn of_absence(manifest: &'a Manifest, stored: &ManifestStatus, due: Due) -> Self {
        let mut judgement = Self::keeping(manifest, stored);
        if due.reflect.is_some() || due.health {
            judgement.wanted = ManifestStatus { status: Value::Null, health: Some(Health::Unhealthy) };
            judgement.has_new_health = true;
        }
        if due.verdict {
            let message = Notice::missing(&manifest.object).message;
            judgement.verdict = Some(NewVerdict::Gone(Verdict::new(State::Missing, "", &message)));
        }
        judgement
    }

    /// Of an object that is there and cannot be read. Its health stays as it is stored.
    pub(super) fn of_unreadable(manifest: &'a Manifest, stored: &ManifestStatus, due: Due) -> Self {
        let mut judgement = Self::keeping(manifest, stored);
        let notice = Notice::unreadable(&manifest.object);
        if due.verdict {
            let verdict = Verdict::new(State::Unknown, "Unreadable", &notice.message);
            judgement.verdict = Some(NewVerdict::Unseen(verdict));
        }
        judgement.problems.push(notice);
        judgement
    }

    /// Runs the rules that are `due` on a `member` object. Whatever they do not decide stays as it is stored.
    pub(super) async fn by_rules(
        pass: &mut Pass<'_, impl Reader>,
        member: &MemberObject<'a>,
        due: Due,
        uptake_memo: &mut UptakeMemo,
    ) -> Result<Self, Stop> {
        let mut judgement = Self::keeping(member.manifest, member.stored);
        judgement.member_version = Some(member.object.version.clone());
        if let Some(rule_digest) = due.reflect {
            judgement.reflect(pass, member, rule_digest).await?;
        }

        // A verdict never contradicts a script or a webhook, so it needs their word even where Karmada stores that.
        let has_users_rule = member.manifest.plan.rules().health.author.is_some();
        let mut users_health = None;
        if due.health || (due.verdict && has_users_rule) {
            let is_healthy = judgement.ask_health(pass, member).await?;
            if due.health {
                judgement.set_health(&is_healthy);
            }
            if matches!(is_healthy, Err(Failure::Unanswered(_))) {
                return Ok(judgement);
            }
            if has_users_rule {
                users_health = Some(is_healthy.map_err(|failure| failure.to_string()));
            }
        }

        if due.verdict
            && let Some(verdict) = judgement.ask_verdict(pass, member, users_health).await?
        {
            let subject = Arc::new(Subject::new(&member.manifest.object.kind, &member.object.value, verdict));
            let uptake = uptake::check(pass, member, due.mutations, uptake_memo).await?;
            let is_current = uptake.behind.is_none() && judgement.has_observed_generation != Some(false);
            let running = Revision::of_copy(&member.object.value, member.served.has_status);
            judgement.verdict = Some(NewVerdict::Ruled(Arc::new(Ruling { subject, is_current, uptake, running })));
        }
        Ok(judgement)
    }

    /// Takes the reflected status, unless it differs from the stored one only in fields that run with the clock.
    async fn reflect(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        member: &MemberObject<'_>,
        rule_digest: u64,
    ) -> Result<(), Stop> {
        let rule = &member.manifest.plan.rules().reflect;
        let evaluation = member.ask(Question::Reflect, pass.cx.clock);
        let answer = pass.evaluate(evaluation.clone()).await?;
        let status = match answer.result {
            Ok(status) => status,
            Err(failure) => {
                self.note_failure(pass, Reason::ReflectStatusFailed, rule, &failure);
                return Ok(());
            }
        };
        if answer.read_clock {
            let mut moving = Moving::default();
            moving.add_clock_fields(Some(status.clone()), pass.evaluate_later(&evaluation).await?);
            self.problems.extend(Notice::moving(rule, rule_digest, moving.paths()));
            if moving.explains(&member.stored.status, &status) {
                return Ok(());
            }
        }
        self.wanted.status = status;
        Ok(())
    }

    async fn ask_health(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        member: &MemberObject<'_>,
    ) -> Result<Result<bool, Failure>, Stop> {
        let answer = pass.evaluate(member.ask(Question::Health, pass.cx.clock)).await?;
        if let Err(failure) = &answer.result {
            self.note_failure(pass, Reason::InterpretHealthFailed, &member.manifest.plan.rules().health, failure);
        }
        Ok(answer.result.map(|is_healthy| is_healthy == true))
    }

    fn set_health(&mut self, is_healthy: &Result<bool, Failure>) {
        let health = match is_healthy {
            Ok(true) => Health::Healthy,
            Ok(false) => Health::Unhealthy,
            Err(Failure::Final(_) | Failure::Rejected(_)) => Health::Unknown,
            Err(Failure::Unanswered(_)) => {
                // Silence says nothing of the object, and a passing Unknown would reset Karmada's failover timer.
                self.wanted.health.get_or_insert(Health::Unknown);
                return;
            }
        };
        self.wanted.health = Some(health);
        self.has_new_health = true;
    }

    async fn ask_verdict(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        member: &MemberObject<'_>,
        users_health: Option<Result<bool, String>>,
    ) -> Result<Option<Verdict>, Stop> {
        // The failure of a script or a webhook has been noted already.
        let is_by_users_rule = users_health.is_some();
        let answer = pass.evaluate(member.ask(Question::Verdict { users_health }, pass.cx.clock)).await?;
        match &answer.result {
            Ok(has_observed) => self.has_observed_generation = has_observed.as_bool(),
            Err(_) if is_by_users_rule => {}
            Err(failure) => {
                let rules = member.manifest.plan.rules();
                let rule = rules.policy.as_ref().map_or(&rules.health, |policy| &policy.rule);
                self.note_failure(pass, Reason::InterpretHealthFailed, rule, failure);
            }
        }
        Ok(answer.verdict)
    }

    fn note_failure(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        reason: Reason,
        rule: &RuleSummary,
        failure: &Failure,
    ) {
        self.problems.push(Notice::failed(reason, rule, failure));
        pass.step.note(failure.into());
    }
}
