//! The Work stage: from each member object to its Work's `manifestStatuses` and `Healthy` condition.

mod conditions;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::SignedDuration;
use serde_json::Value;

use super::{
    Judged, Notice, Presence, Progress, Reason, Reply, Request, Served, Target, Write,
    attempt::{Attempt, Halt},
    dispute::Turns,
    examine::FollowUp,
    judge::{Judgement, NewVerdict},
    memo::{Swept, Told},
    plan::Stamps,
    remaining,
    snapshot::Manifest,
    step::Step,
    uptake,
    witness::{Finding, Witness},
    write::patch,
};
use crate::{
    Health, State, Verdict, Work,
    condition::{self, Condition},
    healthy,
    json::{self, digest_of},
};

/// How long an object may be absent before that is believed: its Work may be ahead of the member's watch, or it may be
/// about to be created again.
const ABSENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(super) struct Memo {
    /// A digest of the Work's UID.
    pub(super) work: u64,
    /// Whether this process is the one to judge it, and so will.
    pub(super) ours: bool,
    /// Whether it is, but has not got as far as that, as when it cannot see the member.
    pub(super) is_unjudged: bool,
    /// Only while the health rule is held.
    pub(super) witness: Option<Box<Witness>>,
    pub(super) told: Told,
    /// A verdict that is worse than the one that the Work has, until it is stored.
    unwritten: Option<Box<Verdict>>,
    /// Whether its verdict has been turned Unknown since its member was last seen.
    has_gone_stale: bool,
    known: Option<Inputs>,
    recheck: Option<Instant>,
    /// A digest of the stored reports when Vitals last wrote them or agreed with them.
    agreed: Option<u64>,
    swept: Swept,
    absent_since: Option<Instant>,
    /// Since when the member object has been there to judge, and its rule has given no answer.
    unanswered_since: Option<Instant>,
    turns: Turns,
    follow_up: Option<Box<FollowUp>>,
    uptake: uptake::Memo,
}

impl Memo {
    /// A verdict that is worse than the Work's, and that the API server does not take.
    pub(super) fn refused_verdict(&self) -> Option<&Verdict> {
        self.unwritten.as_deref().filter(|_| self.told.is_refused())
    }
}

/// What a Work's status was last known to be right for.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Inputs {
    /// A digest of its member objects, of what it has stored, and of any hold.
    objects: u64,
    /// Digests of the rules for reflection, health and the verdict.
    stamps: [u64; 3],
}

/// One Work on its way through the stage.
pub(super) struct Stage<'a, 'b> {
    pub(super) attempt: &'b mut Attempt<'a>,
    pub(super) memo: &'b mut Memo,
    pub(super) work: &'a Arc<Work>,
    pub(super) manifests: &'a [Manifest],
    /// The Work as it is stored afterwards, if it has changed.
    pub(super) result: &'b mut Option<Work>,
    pub(super) judged: &'b mut Vec<Judged>,
}

impl<'a> Stage<'a, '_> {
    pub(super) fn decide(&mut self) -> Result<(), Halt> {
        let (cx, work, manifests) = (self.attempt.cx, self.work, self.manifests);
        let rules = sum(manifests.iter().map(|manifest| manifest.plan.rules().digest()));
        let rules = digest_of(&(rules, cx.occasion.epoch));
        let unswept = self.memo.swept.awaits(rules) && cx.occasion.unswept;
        let stamps = |manifest: &Manifest| Stamps { aggregate: None, ..manifest.plan.stamps(unswept) };
        if manifests.iter().all(|manifest| stamps(manifest) == Stamps::default()) {
            *self.memo = Memo { work: self.memo.work, swept: self.memo.swept, ..Memo::default() };
            return Ok(());
        }
        self.memo.ours = true;
        self.memo.is_unjudged = true;
        let held_change = manifests.first().and_then(|manifest| manifest.plan.held_change()).filter(|_| cx.fails_over);
        if self.memo.witness.as_ref().map(|witness| witness.change) != held_change {
            self.memo.witness = held_change.map(|change| Witness::new(change).into());
        }
        let members = self.survey();
        let each = |stamp: fn(Stamps) -> Option<u64>| {
            sum(manifests.iter().map(|manifest| digest_of(&stamp(stamps(manifest)))))
        };
        // Turning failover on or off changes which rule a Work is to name, even if no result changes.
        let by_verdict = manifests.iter().any(|manifest| manifest.plan.health_rule.is_verdict());
        let inputs = |work: &Work| {
            let judged = Some(work.conditions()).filter(|conditions| !conditions.is_empty());
            let healthy = judged.map(|conditions| (condition::digest(conditions), work.generation));
            let stamps = [each(|stamps| stamps.reflect), each(|stamps| stamps.health), each(|stamps| stamps.verdict)];
            Inputs {
                objects: digest_of(&(members, work.manifest_statuses(), healthy, held_change, by_verdict)),
                stamps,
            }
        };
        let now = inputs(work);
        if self.memo.witness.as_ref().is_some_and(|witness| witness.is_due(cx.now)) {
            self.memo.known = None;
        }
        let known =
            self.memo.known.filter(|known| known.objects == now.objects && self.attempt.awaits(self.memo.recheck));
        // An edit runs only its own operation.
        let [reflect, health, verdict] =
            [0, 1, 2].map(|index| known.is_none_or(|known| known.stamps[index] != now.stamps[index]));
        let follow_up = self.memo.follow_up.as_deref();
        if !(reflect || health || verdict || follow_up.is_some_and(|follow_up| follow_up.is_due(cx.now))) {
            self.attempt.step += follow_up.map(|follow_up| follow_up.step(cx.now)).unwrap_or_default();
            self.await_witness();
            self.memo.is_unjudged = members.is_none();
            return Ok(());
        }

        let mut judgements = Vec::new();
        if members.is_some() {
            self.memo.known = None;
            self.memo.has_gone_stale = false;
        }
        for manifest in manifests {
            let all = stamps(manifest);
            let due = Stamps {
                reflect: all.reflect.filter(|_| reflect),
                health: all.health.filter(|_| health),
                verdict: all.verdict.filter(|_| verdict && manifest.plan.judges),
                aggregate: None,
            };
            judgements.extend(self.judge(manifest, all, due)?.map(|judgement| (manifest, judgement)));
        }
        let problems = || judgements.iter().flat_map(|(_, judgement)| &judgement.problems);
        for (reason, evaluated) in [
            (Reason::ReflectStatusFailed, reflect),
            (Reason::StatusDoesNotSettle, reflect),
            (Reason::InterpretHealthFailed, health || verdict),
        ] {
            if evaluated && members.is_some() {
                self.attempt.tell(
                    &mut self.memo.told,
                    reason,
                    problems().find(|notice| notice.reason == reason).cloned(),
                );
            }
        }
        let withdrawn = manifests.iter().any(|manifest| stamps(manifest).verdict.is_some() && !manifest.plan.judges);
        // True too when the member is unseen.
        let has_no_verdict = verdict && judgements.iter().all(|(_, judgement)| judgement.verdict.is_none());
        // No wait ends for a copy that cannot be seen. It is judged afresh once it can be.
        if (withdrawn || has_no_verdict) && self.memo.follow_up.take().is_some() {
            self.memo.known = None;
        }
        self.await_witness();
        let conditions = self.conditions(&judgements, withdrawn)?;
        self.store(&judgements, &conditions, now)?;
        if members.is_none() {
            return Ok(());
        }
        if unswept && !cx.occasion.preview {
            self.reread_before_handing_back(&judgements)?;
        }
        self.memo.is_unjudged = false;
        let missing = judgements.iter().find(|(manifest, _)| matches!(manifest.presence, Presence::Absent));
        let missing = missing.map(|(manifest, _)| Notice::missing(&manifest.object));
        self.attempt.tell(&mut self.memo.told, Reason::MemberObjectMissing, missing);

        self.memo.recheck = self.attempt.next_recheck().or(self.memo.recheck.filter(|_| known.is_some()));
        if self.attempt.step.progress == Progress::Done {
            (self.memo.known, self.memo.swept) = (Some(inputs(self.result.as_ref().unwrap_or(work))), Swept::by(rules));
        }
        Ok(())
    }

    /// Where Karmada takes over after a sweep, nothing would mend what it wrote by the earlier rule and a watch has yet
    /// to bring. So the Work and the member object are read again.
    fn reread_before_handing_back(&mut self, judgements: &[(&Manifest, Judgement<'_>)]) -> Result<(), Halt> {
        let is_handed_back = |(manifest, judgement): &&(&Manifest, Judgement<'_>)| {
            manifest.plan.hands_report_back && judgement.seen.is_some()
        };
        for (manifest, judgement) in judgements.iter().filter(is_handed_back) {
            self.check_member_is_latest(manifest, judgement)?;
            // A write has checked the Work's version already.
            if self.result.is_none() {
                self.attempt.check_is_latest(self.work)?;
            }
        }
        Ok(())
    }

    /// Reads a member object again, and has the stage retried if it is not as it was judged.
    fn check_member_is_latest(&mut self, manifest: &Manifest, judgement: &Judgement<'_>) -> Result<(), Halt> {
        match (self.attempt.fetch(Some(&self.work.cluster), &manifest.object)?, judgement.seen) {
            (Reply::Object(latest), Some(seen)) if latest.version == *seen => Ok(()),
            (Reply::Gone, None) => Ok(()),
            _ => Err(self.attempt.failed()),
        }
    }

    fn await_witness(&mut self) {
        if let Some(witness) = &self.memo.witness {
            self.attempt.step += witness.step(self.attempt.cx.now);
        }
    }

    /// A digest of what the watches show, unless they show nothing. Not synced or not reachable is not absent.
    fn survey(&mut self) -> Option<u64> {
        let (mut digests, mut unserved) = (Vec::new(), None);
        for Manifest { presence, object, .. } in self.manifests {
            match presence {
                Presence::Present(_, digest, _) => digests.push(Some(*digest)),
                Presence::Absent => digests.push(None),
                Presence::Listing(_) => self.attempt.step += Step::at(Progress::Waiting),
                _ => self.attempt.step += Step::at(Progress::Blocked),
            }
            if matches!(presence, Presence::Unserved(_)) {
                unserved = Some(Notice::unserved(&format!("member {}", self.work.cluster), &object.kind));
            }
        }
        if digests.iter().all(Option::is_none) {
            self.memo.unanswered_since = None;
        }
        self.memo.absent_since = digests.contains(&None).then(|| self.memo.absent_since.unwrap_or(self.attempt.cx.now));
        self.attempt.tell(&mut self.memo.told, Reason::VersionNotServed, unserved);
        (!digests.is_empty()).then(|| digest_of(&digests))
    }

    /// What one manifest should have stored, if anything is known. Of `all` its operations, only those `due` are run.
    fn judge(&mut self, manifest: &'a Manifest, all: Stamps, due: Stamps) -> Result<Option<Judgement<'a>>, Halt> {
        let (cx, work, plan, stored) = (self.attempt.cx, &**self.work, &manifest.plan, manifest.stored(self.work));
        let mut judgement = match &manifest.presence {
            Presence::Present(_, _, served) if due != Stamps::default() => {
                Some(self.judge_present(manifest, served, due)?)
            }
            Presence::Present(version, ..) => Some(Judgement::keeping(stored, Some(version))),
            Presence::Absent => self.once_believed(
                manifest,
                Judgement::of_absence(
                    stored,
                    &manifest.object,
                    Stamps { verdict: all.verdict.filter(|_| plan.judges), ..all },
                ),
            ),
            Presence::Unreachable(since) | Presence::Unserved(since) if !cx.occasion.preview => {
                self.once_stale(manifest, *since)
            }
            _ => None,
        };
        if let Some((judgement, witness)) = judgement.as_mut().zip(self.memo.witness.as_mut()) {
            witness.was_unhealthy = stored.health == Some(Health::Unhealthy);
            if matches!(manifest.presence, Presence::Absent) {
                witness.note_absence();
            } else if judgement.has_new_health && !plan.health_rule.is_verdict() {
                witness.note(Finding::of_health(judgement.health));
                let turns = judgement.health == Some(Health::Unhealthy) && !witness.was_unhealthy;
                if turns && !witness.has_really_failed() && !cx.occasion.preview {
                    judgement.health = stored.health.or(Some(Health::Unknown));
                    self.attempt.step += Step::at(Progress::Blocked);
                }
            }
        }
        if cx.occasion.preview {
            self.judged.push(Judged::new(work, manifest, judgement.as_ref(), cx.fails_over));
        }
        Ok(judgement)
    }

    /// Runs what is `due` on an object that the member has. Under a hold, the accepted rule is run on it too.
    fn judge_present(
        &mut self,
        manifest: &'a Manifest,
        served: &Arc<Served>,
        due: Stamps,
    ) -> Result<Judgement<'a>, Halt> {
        let work = &**self.work;
        let judges_health = due.health.is_some() || due.verdict.is_some();
        let witness = self.memo.witness.as_mut().filter(|_| judges_health);
        let read = if witness.is_some() { Request::Whole } else { Request::Recall };
        let member = match self.attempt.ask(|| read(Some(work.cluster.clone()), manifest.object.clone()))? {
            Reply::Object(member) => member,
            Reply::Unreadable => {
                let sets_health = self.attempt.cx.settings.work_status;
                return Ok(Judgement::of_unreadable(manifest.stored(work), &manifest.object, due, sets_health));
            }
            _ => return Err(self.attempt.failed()),
        };
        if let Some(witness) = witness {
            witness.consult(self.attempt, work, &manifest.plan, member, served)?;
        }
        let mut judgement =
            Judgement::of(self.attempt, (work, manifest), (member, served), due, &mut self.memo.uptake)?;
        if judgement.verdict.is_some() {
            self.memo.unanswered_since = None;
        } else if due.verdict.is_some() {
            judgement.verdict = self.once_unanswered(manifest).map(NewVerdict::Unseen);
        }
        Ok(judgement)
    }

    /// An Unknown verdict, once a webhook has been silent for as long as a member may be. A failure stays as it is.
    fn once_unanswered(&mut self, manifest: &Manifest) -> Option<Verdict> {
        let now = self.attempt.cx.now;
        let since = *self.memo.unanswered_since.get_or_insert(now);
        let left = remaining(since, manifest.plan.rules().stale_after()?, now);
        let has_failed = self.work.verdict().is_some_and(|stored| stored.state <= State::Missing);
        self.attempt.step += Step::recheck(left);
        (left.is_none() && !has_failed)
            .then(|| Verdict::new(State::Unknown, "Unanswered", "its health rule gives no answer"))
    }

    /// The judgement of an absent object, once that has stayed away or is stored as gone already.
    fn once_believed(&mut self, manifest: &Manifest, judgement: Judgement<'a>) -> Option<Judgement<'a>> {
        let (cx, stored) = (self.attempt.cx, self.work.verdict().map(|verdict| verdict.state));
        let is_stored = judgement.report() == *manifest.stored(self.work)
            && (judgement.verdict.is_none() || stored == Some(State::Missing));
        let believed = is_stored || cx.occasion.preview || self.memo.told.has(&[Reason::MemberObjectMissing]);
        let left = self.memo.absent_since.and_then(|since| remaining(since, ABSENCE, cx.now)).filter(|_| !believed);
        self.attempt.step += left.map(Step::wait).unwrap_or_default();
        left.is_none().then_some(judgement)
    }

    /// An Unknown verdict, once a member that has been unseen `since` then has used up what its policy allows. A failure
    /// stays as it is. So does a verdict that comes after the Unknown one, which only a live agent can have given.
    fn once_stale(&mut self, manifest: &'a Manifest, since: Instant) -> Option<Judgement<'a>> {
        let allowed = manifest.plan.rules().stale_after()?;
        let stored = self.work.verdict();
        let is_stale = stored.as_ref().is_some_and(Verdict::is_stale);
        let left = remaining(since, allowed, self.attempt.cx.now);
        self.memo.has_gone_stale = left.is_none() && (self.memo.has_gone_stale || is_stale);
        if self.memo.has_gone_stale || stored.is_some_and(|stored| stored.state <= State::Missing) {
            return None;
        }
        self.attempt.step += Step::recheck(left);
        let length = SignedDuration::try_from(allowed).unwrap_or(SignedDuration::MAX);
        let verdict =
            Verdict::new(State::Unknown, Verdict::STALE, &format!("nobody has seen the member for over {length:#}"));
        left.is_none().then(|| Judgement {
            verdict: Some(NewVerdict::Unseen(verdict)),
            ..Judgement::keeping(manifest.stored(self.work), None)
        })
    }

    /// Writes what the `judgements` want, if that is not stored and it is Vitals' turn.
    fn store(
        &mut self,
        judgements: &[(&'a Manifest, Judgement<'a>)],
        conditions: &[Condition],
        inputs: Inputs,
    ) -> Result<(), Halt> {
        let (cx, work) = (self.attempt.cx, self.work);
        let digest = |status: &Value, health: Option<Health>| digest_of(&(json::digest(status), health));
        let target = sum(judgements.iter().map(|(_, wanted)| digest(wanted.status, wanted.health)));
        let stored = sum(judgements
            .iter()
            .map(|(manifest, _)| manifest.stored(work))
            .map(|report| digest(&report.status, report.health)));
        let wanted_verdict = condition::digest(conditions);
        let stored_verdict = condition::digest(work.conditions());
        let whole = |reports: u64, verdict: u64| digest_of(&(reports, verdict));
        // An edit ends a dispute even if its result is the same: Karmada may accept the new script.
        let disputed = digest_of(&(whole(target, wanted_verdict), inputs.stamps));
        let (reports_differ, conditions_differ) = (target != stored, wanted_verdict != stored_verdict);
        let is_seen = judgements.iter().any(|(manifest, _)| manifest.presence.is_seen());
        let verdict_in = |conditions| healthy::on_work(conditions).map(|(verdict, _)| verdict);
        let is_worse = |new: &Verdict| verdict_in(work.conditions()).is_some_and(|stored| new.state < stored.state);
        let worse = verdict_in(conditions).filter(is_worse).map(|new| Verdict { since: None, ..new }.into());
        let is_ruled = |it: &Judgement<'_>| matches!(it.verdict, Some(NewVerdict::Ruled(_) | NewVerdict::Gone(_)));
        if judgements.iter().any(|(_, judgement)| is_ruled(judgement)) {
            self.memo.unwritten = None;
        }
        // A member or a webhook that falls silent takes back nothing of what was last found.
        self.memo.unwritten = self.memo.unwritten.take().into_iter().chain(worse).min_by_key(|verdict| verdict.state);
        if !reports_differ && is_seen {
            self.memo.agreed = Some(stored);
        }
        if !reports_differ && !conditions_differ {
            if is_seen && self.memo.unwritten.is_none() {
                self.memo.turns.current(disputed);
                self.memo.told.current();
            }
            return Ok(());
        }
        let updated = |with_reports: bool| {
            let update = |work: Work, (manifest, wanted): &(&Manifest, Judgement<'_>)| {
                work.with_report(manifest.ordinal, &wanted.report())
            };
            let updated = judgements.iter().filter(|_| with_reports).fold(Work::clone(work), update);
            if conditions_differ { updated.with_conditions(conditions.to_vec()) } else { updated }
        };
        if cx.occasion.preview {
            *self.result = Some(updated(reports_differ));
            return Ok(());
        }

        let grace = cx.grace(cx.settings.work_status || conditions_differ);
        let turn = self.memo.turns.stale(disputed, whole(stored, stored_verdict), grace, cx.now);
        self.attempt.take(&turn, &mut self.memo.told)?;
        // A watch can be silent for a while before anything shows it, and whoever wrote last may have seen more.
        let overrules = reports_differ && self.memo.agreed.map_or(!cx.settings.work_status, |agreed| agreed != stored);
        for (manifest, wanted) in judgements {
            if matches!(manifest.presence, Presence::Absent) || (overrules && wanted.seen.is_some()) {
                self.check_member_is_latest(manifest, wanted)?;
            }
        }
        let Some(Manifest { object, .. }) = self.manifests.first() else { return Ok(()) };
        let write = |with_reports: bool| {
            let updated = updated(with_reports);
            let old: Vec<_> = work.condition_paths().filter(|_| conditions_differ).collect();
            let new: Vec<_> = conditions.iter().filter(|_| conditions_differ).map(|it| it.json().to_string()).collect();
            let reports = with_reports.then(|| ("add", "/status/manifestStatuses", updated.manifest_statuses()));
            let removals = old.iter().map(|path| ("remove", path.as_str(), ""));
            let additions = new.iter().map(|condition| ("add", "/status/conditions/-", condition.as_str()));
            let patch = patch(&work.version, reports.into_iter().chain(removals).chain(additions));
            Write { target: Target::Work(updated), kind: object.kind.clone(), patch, dry_run: false }
        };
        match self.attempt.write(|| write(reports_differ))? {
            Ok(written) => *self.result = Some(updated(reports_differ).at(written.version.clone())),
            Err(refusal) => {
                let may_fit_alone = refusal.is_too_large() && reports_differ && conditions_differ;
                if may_fit_alone && let Ok(written) = self.attempt.write(|| write(false))? {
                    *self.result = Some(updated(false).at(written.version.clone()));
                    self.memo.unwritten = None;
                }
                self.attempt.recover(
                    refusal,
                    (&work.reference(), &work.version),
                    Reason::ReflectStatusFailed,
                    &mut self.memo.told,
                )?;
                return Err(Halt::End);
            }
        }
        self.memo.told.set_refusal(None);
        self.memo.unwritten = None;
        let says_stale = verdict_in(conditions).is_some_and(|verdict| verdict.is_stale());
        self.memo.has_gone_stale = !is_seen && conditions_differ && says_stale;
        self.memo.agreed = if is_seen { Some(target) } else { self.memo.agreed };
        self.memo.turns.wrote(disputed, whole(target, wanted_verdict), cx.now);
        self.attempt.step.writes.works += 1;
        Ok(())
    }
}

fn sum(digests: impl Iterator<Item = u64>) -> u64 {
    digests.fold(0, |sum, digest| sum.rotate_left(1).wrapping_add(digest))
}
