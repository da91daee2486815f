//! The Work stage as the controller runs it: only what has changed is computed, and the result is stored.

use std::{sync::Arc, time::Instant};

use super::{
    conditions::NewConditions,
    examine::Examined,
    follow_up::{self, FollowUp},
    inputs::{ByResult, Inputs, digest_of_each},
    judge::{Due, Judgement, NewVerdict, worst_verdict},
    judged_work::JudgedWork,
    patience::Patience,
    second_opinion::SecondOpinion,
    steps::{Findings, judge_present, report_missing, report_rule_problems, report_unserved},
    store::{WorkStore, WorkStoreMemo, check_member_is_latest},
    update::WorkUpdate,
    uptake::UptakeMemo,
};
use crate::{
    Health, State, Work,
    condition::Condition,
    decide::{
        io::Writer,
        pass::Pass,
        plan::Owned,
        problems::Problems,
        snapshot::{Manifest, Presence, WatchedWork},
        step::{Progress, Stop},
        swept::Swept,
        write::check_work_is_latest,
    },
    evaluation::Served,
    json::digest_of,
    notice::Reason,
};

/// What is remembered of one Work.
#[derive(Clone, Default)]
pub(in crate::decide) struct WorkMemo {
    /// A digest of the Work's UID.
    pub(in crate::decide) uid: u64,
    pub(in crate::decide) problems: Problems,
    swept: Swept,
    /// The inputs for which the Work's status is known to be right.
    settled: Option<Inputs>,
    /// When that knowledge expires, if a rule has read the clock.
    recheck_at: Option<Instant>,
    patience: Patience,
    uptake: UptakeMemo,
    second_opinion: Option<Box<SecondOpinion>>,
    follow_up: Option<Box<FollowUp>>,
    store: WorkStoreMemo,
}

impl WorkMemo {
    pub(in crate::decide) fn new(uid: u64) -> Self {
        Self { uid, ..Self::default() }
    }
}

/// One Work on its way through the stage.
pub(in crate::decide) struct WorkStage<'a, Io> {
    pub(in crate::decide) pass: Pass<'a, Io>,
    watched: &'a WatchedWork,
    memo: &'a mut WorkMemo,
    is_sweep_due: bool,
    /// See [`JudgedWork`].
    is_ours: bool,
    is_unjudged: bool,
    /// The Work as it is stored afterwards, if it has changed.
    written: Option<Arc<Work>>,
}

impl<'a, Io: Writer> WorkStage<'a, Io> {
    pub(in crate::decide) fn new(pass: Pass<'a, Io>, watched: &'a WatchedWork, memo: &'a mut WorkMemo) -> Self {
        Self { pass, watched, memo, is_sweep_due: false, is_ours: false, is_unjudged: false, written: None }
    }

    /// Brings the Work up to date, as far as it can.
    pub(in crate::decide) async fn run(&mut self) {
        let result = self.reconcile().await;
        self.pass.end(result);
    }

    /// The Work as the stage has left it.
    pub(in crate::decide) fn judged(&self) -> JudgedWork {
        JudgedWork {
            work: self.written.clone().unwrap_or_else(|| self.watched.work.clone()),
            was_written: self.written.is_some(),
            is_ours: self.is_ours,
            is_unjudged: self.is_unjudged,
            second_opinion: self.memo.second_opinion.clone(),
            refused_verdict: if self.memo.problems.is_refused() { self.memo.store.unwritten.clone() } else { None },
        }
    }

    async fn reconcile(&mut self) -> Result<(), Stop> {
        let cx = self.pass.cx;
        let watched = self.watched;
        let rules = digest_of_each(watched, |manifest| manifest.plan.rules().digest());
        self.is_sweep_due = self.memo.swept.is_due(cx, rules);
        if !watched.manifests.iter().any(|manifest| self.owned(manifest).work()) {
            *self.memo = WorkMemo { swept: self.memo.swept, ..WorkMemo::new(self.memo.uid) };
            return Ok(());
        }
        self.is_ours = true;
        self.is_unjudged = true;
        self.follow_the_hold();
        self.observe_members();

        let inputs = self.inputs(&watched.work);
        let settled = self.still_settled(inputs);
        // An edit of one rule runs only that rule.
        let changed = settled.map_or(ByResult::ALL, |settled| inputs.rules_changed_since(settled));
        let is_follow_up_due = self.memo.follow_up.as_ref().is_some_and(|follow_up| follow_up.is_due(cx.now));
        if !changed.any() && !is_follow_up_due {
            let next_look = self.memo.follow_up.as_ref().map(|follow_up| follow_up.time_to_next_look(cx.now));
            self.pass.step.follow_up(next_look);
            self.await_second_opinion();
            self.is_unjudged = !watched.is_seen();
            return Ok(());
        }

        let judgements = self.judge_all(changed).await?;
        self.await_second_opinion();
        let conditions = self.conditions(&judgements, changed).await;
        self.store(&WorkUpdate::new(watched, &judgements, conditions), inputs).await?;
        if !watched.is_seen() {
            return Ok(());
        }
        if self.is_sweep_due {
            self.reread_before_handing_back(&judgements).await?;
        }
        self.is_unjudged = false;
        report_missing(&mut self.pass, &mut self.memo.problems, &judgements);

        // A rule that has not run this time may have read the clock the last time.
        let earlier_recheck = settled.and(self.memo.recheck_at);
        self.memo.recheck_at = self.pass.schedule_recheck().or(earlier_recheck);
        if self.pass.step.progress == Progress::Done {
            self.memo.settled = Some(self.inputs(self.written.as_ref().unwrap_or(&watched.work)));
            self.memo.swept = Swept::by(cx, rules);
        }
        Ok(())
    }

    fn owned(&self, manifest: &Manifest) -> Owned {
        manifest.plan.owned_now(self.is_sweep_due)
    }

    /// Starts, keeps or drops the second opinion, which belongs to one held change of rule.
    fn follow_the_hold(&mut self) {
        let needed = SecondOpinion::needed_for(self.pass.cx, self.watched);
        if needed.as_ref().map(|needed| needed.change) != self.held_change() {
            self.memo.second_opinion = needed;
        }
    }

    fn held_change(&self) -> Option<u64> {
        self.memo.second_opinion.as_ref().map(|second_opinion| second_opinion.change)
    }

    fn second_opinion_deadline(&self) -> Option<Instant> {
        self.memo.second_opinion.as_ref()?.deadline
    }

    /// Has the copy looked at again when a wait of the accepted rule ends.
    fn await_second_opinion(&mut self) {
        self.pass.step.follow_up(self.pass.cx.time_until(self.second_opinion_deadline()));
    }

    /// Notes what the watches show. A member that is not synced or not reachable holds the stage up.
    fn observe_members(&mut self) {
        for manifest in self.watched.manifests.iter().filter(|manifest| !manifest.is_seen()) {
            let is_listing = matches!(manifest.presence, Presence::Listing(_));
            self.pass.step.note(if is_listing { Stop::Waiting } else { Stop::Blocked });
        }
        self.memo.patience.observe(self.watched, self.pass.cx.now);
        report_unserved(&mut self.pass, &mut self.memo.problems, self.watched);
    }

    /// The inputs, with the Work's own status as `work` has it.
    fn inputs(&self, work: &Work) -> Inputs {
        Inputs::new(self.watched, work, self.held_change(), self.is_sweep_due)
    }

    /// The inputs for which the Work is known to be right, if neither the objects nor the time have changed that since.
    fn still_settled(&mut self, inputs: Inputs) -> Option<Inputs> {
        let cx = self.pass.cx;
        if cx.has_passed(self.second_opinion_deadline()) {
            self.memo.settled = None;
        }
        let settled = self.memo.settled?;
        if !inputs.has_same_objects_as(settled) || cx.has_passed(self.memo.recheck_at) {
            return None;
        }
        self.pass.step.recheck(cx.time_until(self.memo.recheck_at));
        Some(settled)
    }

    /// Judges each manifest of which anything is known, by the rules that have `changed`.
    async fn judge_all(&mut self, changed: ByResult<bool>) -> Result<Vec<Judgement<'a>>, Stop> {
        let watched = self.watched;
        if watched.is_seen() {
            self.memo.settled = None;
            self.memo.patience.has_gone_stale = false;
        }
        let mut judgements = Vec::new();
        for manifest in &watched.manifests {
            if let Some(mut judgement) = self.judge(manifest, changed).await? {
                self.apply_the_hold(&mut judgement);
                judgements.push(judgement);
            }
        }

        // A problem ends only when its rule has run again without it.
        let mut reasons = Vec::new();
        if watched.is_seen() && changed.reflect {
            reasons.extend([Reason::ReflectStatusFailed, Reason::StatusDoesNotSettle]);
        }
        if watched.is_seen() && (changed.health || changed.verdict) {
            reasons.push(Reason::InterpretHealthFailed);
        }
        report_rule_problems(&mut self.pass, &mut self.memo.problems, &judgements, &reasons);
        Ok(judgements)
    }

    async fn judge(&mut self, manifest: &'a Manifest, changed: ByResult<bool>) -> Result<Option<Judgement<'a>>, Stop> {
        let work = &self.watched.work;
        let stored = self.watched.stored(manifest);
        let owned = Due::all(manifest, self.owned(manifest));
        match &manifest.presence {
            Presence::Present { version, served, .. } => {
                let due = Due {
                    reflect: if changed.reflect { owned.reflect } else { None },
                    health: owned.health && changed.health,
                    verdict: owned.verdict && changed.verdict,
                    // One edit of a workload can render its Work twice in a second. Only the mutations on record can
                    // then show that the member has the second render, so the first verdict records them.
                    mutations: work.template_generation().is_some() && !work.has_verdict(),
                };
                if due.runs_any_rule() {
                    return self.judge_present(manifest, served, due).await.map(Some);
                }
                Ok(Some(Judgement { member_version: Some(version.clone()), ..Judgement::keeping(manifest, stored) }))
            }
            Presence::Absent => Ok(self.once_believed(Judgement::of_absence(manifest, stored, owned))),
            Presence::Unreachable(since) | Presence::Unserved(since) => {
                let stale = self.memo.patience.verdict_if_stale(&mut self.pass, work, manifest, *since);
                let verdict = stale.map(NewVerdict::Unseen);
                Ok(verdict.is_some().then(|| Judgement { verdict, ..Judgement::keeping(manifest, stored) }))
            }
            Presence::Listing(_) | Presence::Forbidden(_) | Presence::Unwatched => Ok(None),
        }
    }

    async fn judge_present(
        &mut self,
        manifest: &'a Manifest,
        served: &'a Arc<Served>,
        due: Due,
    ) -> Result<Judgement<'a>, Stop> {
        let findings =
            Findings { uptake: &mut self.memo.uptake, second_opinion: self.memo.second_opinion.as_deref_mut() };
        let mut judgement = judge_present(&mut self.pass, self.watched, manifest, served, due, findings).await?;
        if judgement.verdict.is_some() {
            self.memo.patience.note_answer();
        } else if due.verdict {
            let unanswered = self.memo.patience.verdict_if_unanswered(&mut self.pass, &self.watched.work, manifest);
            judgement.verdict = unanswered.map(NewVerdict::Unseen);
        }
        Ok(judgement)
    }

    /// The judgement of an absent object, once that has stayed away or is known as gone already.
    fn once_believed(&mut self, absence: Judgement<'a>) -> Option<Judgement<'a>> {
        let is_missing_by_verdict = self.watched.work.verdict().is_some_and(|stored| stored.state == State::Missing);
        let is_stored = absence.wanted == *self.watched.stored(absence.manifest)
            && (absence.verdict.is_none() || is_missing_by_verdict);
        let is_known = is_stored || self.memo.problems.has(Reason::MemberObjectMissing);
        if !is_known && let Some(left) = self.memo.patience.absence_left(self.pass.cx.now) {
            self.pass.step.note(Stop::WaitFor(left));
            return None;
        }
        Some(absence)
    }

    /// Keeps the stored health where only a held rule says Unhealthy.
    fn apply_the_hold(&mut self, judgement: &mut Judgement<'_>) {
        let Some(second_opinion) = &mut self.memo.second_opinion else { return };
        let stored = self.watched.stored(judgement.manifest);
        second_opinion.note_judgement(judgement, stored);
        if second_opinion.objects_to(judgement) {
            judgement.wanted.health = stored.health.or(Some(Health::Unknown));
            self.pass.step.note(Stop::Blocked);
        }
    }

    /// The conditions that the Work is to have.
    async fn conditions(&mut self, judgements: &[Judgement<'a>], changed: ByResult<bool>) -> Vec<Condition> {
        let mut manifests = self.watched.manifests.iter();
        let is_withdrawn = manifests.any(|manifest| self.owned(manifest).verdict.is_some() && !manifest.plan.judges);
        // No wait ends for a copy that cannot be seen or judged. It is judged afresh once it can be.
        let got_no_verdict = changed.verdict && judgements.iter().all(|judgement| judgement.verdict.is_none());
        if (is_withdrawn || got_no_verdict) && self.memo.follow_up.is_some() {
            self.drop_follow_up();
        }
        let examined = if is_withdrawn { None } else { self.examine(judgements).await };
        let conditions = NewConditions {
            cx: self.pass.cx,
            watched: self.watched,
            judgements,
            examined: examined.as_ref(),
            is_withdrawn,
            is_held: self.memo.second_opinion.is_some(),
        };
        conditions.build()
    }

    fn drop_follow_up(&mut self) {
        self.memo.follow_up = None;
        self.memo.settled = None;
    }

    /// The worst of the new verdicts, or with none, the last one as pods and time have left it.
    async fn examine(&mut self, judgements: &[Judgement<'a>]) -> Option<Examined> {
        let last_ruling = || {
            let ruling = self.memo.follow_up.as_ref()?.ruling.clone();
            Some((self.watched.manifests.first()?, NewVerdict::Ruled(ruling)))
        };
        let (manifest, verdict) = worst_verdict(judgements).or_else(last_ruling)?;
        let examined = if let NewVerdict::Ruled(ruling) = &verdict {
            let waits = manifest.plan.rules().waits();
            follow_up::examine(&mut self.pass, &self.watched.work, ruling, waits, &mut self.memo.follow_up).await
        } else {
            self.drop_follow_up();
            Examined::without_object(&verdict)
        };
        if let Some(second_opinion) = &mut self.memo.second_opinion {
            second_opinion.note_verdict(&manifest.plan, &examined);
        }
        Some(examined)
    }

    async fn store(&mut self, update: &WorkUpdate<'_>, inputs: Inputs) -> Result<(), Stop> {
        let Some(first) = self.watched.manifests.first() else { return Ok(()) };
        let store = WorkStore {
            update,
            kind: &first.object.kind,
            rules: digest_of(&inputs.rules),
            memo: &mut self.memo.store,
            problems: &mut self.memo.problems,
            written: &mut self.written,
        };
        store.run(&mut self.pass).await?;
        if let Some(written) = &self.written {
            let says_stale = written.verdict().is_some_and(|verdict| verdict.is_stale());
            self.memo.patience.has_gone_stale = says_stale && update.changes_conditions() && !update.is_seen();
        }
        Ok(())
    }

    /// Where Karmada takes over after a sweep, nothing would mend what it wrote by the earlier rule and a watch has yet
    /// to bring. So the Work and the member object are read again.
    async fn reread_before_handing_back(&self, judgements: &[Judgement<'_>]) -> Result<(), Stop> {
        let work = &self.watched.work;
        for judgement in judgements {
            if !judgement.manifest.plan.hands_works_back || judgement.member_version.is_none() {
                continue;
            }
            check_member_is_latest(self.pass.io, work, judgement).await?;
            // A write has checked the Work's version already.
            if self.written.is_none() {
                check_work_is_latest(self.pass.io, work).await?;
            }
        }
        Ok(())
    }
}
