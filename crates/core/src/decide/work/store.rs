//! Whether and when a Work is written, and the write.

use std::sync::Arc;

use super::{
    judge::{Judgement, NewVerdict},
    update::WorkUpdate,
};
use crate::{
    Kind, Verdict, Work,
    decide::{
        dispute::{StatusDigests, WriteHistory},
        io::{ReadError, Refusal, Target, Write, WriteReply, Writer},
        pass::Pass,
        problems::Problems,
        step::Stop,
        write::{FailedWrite, Patch, take_turn},
    },
    json::digest_of,
    notice::Reason,
    verdict_conditions::on_work,
};

#[derive(Clone, Default)]
pub(super) struct WorkStoreMemo {
    /// A verdict that is worse than the one that the Work has, until it is stored.
    pub(super) unwritten: Option<Box<Verdict>>,
    /// A digest of the stored `manifestStatuses` when Vitals last wrote them or agreed with them.
    agreed: Option<u64>,
    history: WriteHistory,
}

/// One update on its way to the API server.
pub(super) struct WorkStore<'a> {
    pub(super) update: &'a WorkUpdate<'a>,
    /// The kind whose rules gave the update, and a digest of those rules.
    pub(super) kind: &'a Kind,
    pub(super) rules: u64,
    pub(super) memo: &'a mut WorkStoreMemo,
    pub(super) problems: &'a mut Problems,
    /// Set to the Work as it is afterwards, if anything is written. That can be so even if the store fails.
    pub(super) written: &'a mut Option<Arc<Work>>,
}

impl WorkStore<'_> {
    /// Writes the update, if it changes anything and it is Vitals' turn.
    pub(super) async fn run(mut self, pass: &mut Pass<'_, impl Writer>) -> Result<(), Stop> {
        let update = self.update;
        // An edit ends a dispute even if its result is the same: Karmada may accept the new script.
        let inputs = digest_of(&(update.wanted, self.rules));
        self.note_unwritten_verdict();
        if !update.changes_statuses() && update.is_seen() {
            self.memo.agreed = Some(update.stored.statuses);
        }
        if update.wanted == update.stored {
            if update.is_seen() && self.memo.unwritten.is_none() {
                self.memo.history.note_current(inputs);
                self.problems.status_is_current();
            }
            return Ok(());
        }

        // Karmada never writes Vitals' conditions, so they do not wait for it.
        let karmada_writes_it = !pass.cx.settings.replaces_work_status && !update.changes_conditions();
        let grace = pass.cx.grace(karmada_writes_it);
        let status = StatusDigests { inputs, stored: digest_of(&update.stored) };
        let turn = self.memo.history.turn(status, grace, pass.cx.now);
        take_turn(pass, turn, self.problems)?;
        self.check_members_are_latest(pass).await?;

        if let Some(refusal) = self.send(pass, update.applied()).await? {
            return self.recover(pass, &refusal).await;
        }
        self.problems.clear_refusal();
        if update.is_seen() {
            self.memo.agreed = Some(update.wanted.statuses);
        }
        self.memo.history.note_write(StatusDigests { inputs, stored: digest_of(&update.wanted) }, pass.cx.now);
        pass.step.writes.works += 1;
        Ok(())
    }

    /// Keeps a verdict that is worse than the stored one, so that the binding can have it even if the Work refuses it.
    fn note_unwritten_verdict(&mut self) {
        // A member or a webhook that falls silent takes back nothing of what was last found.
        let is_found_anew =
            |judgement: &Judgement<'_>| matches!(judgement.verdict, Some(NewVerdict::Ruled(_) | NewVerdict::Gone(_)));
        if self.update.judgements.iter().any(is_found_anew) {
            self.memo.unwritten = None;
        }
        let Some(stored) = self.update.work.verdict() else { return };
        let Some(new) = on_work::read_verdict(&self.update.conditions).map(|new| new.verdict) else { return };
        let is_worst =
            new.state < stored.state && self.memo.unwritten.as_ref().is_none_or(|kept| new.state < kept.state);
        if is_worst {
            self.memo.unwritten = Some(Box::new(Verdict { since: None, ..new }));
        }
    }

    /// A watch can be silent for a while before anything shows it. So the member is asked before an object is stored as
    /// gone, and before another writer is overruled, who may have seen more.
    async fn check_members_are_latest(&self, pass: &Pass<'_, impl Writer>) -> Result<(), Stop> {
        let has_another_writer = match self.memo.agreed {
            Some(agreed) => agreed != self.update.stored.statuses,
            None => !pass.cx.settings.replaces_work_status,
        };
        let overrules = has_another_writer && self.update.changes_statuses();
        for judgement in self.update.judgements {
            if judgement.manifest.is_absent() || (overrules && judgement.member_version.is_some()) {
                check_member_is_latest(pass.io, self.update.work, judgement).await?;
            }
        }
        Ok(())
    }

    /// Sends what differs in `updated`. Returns the refusal, if there is one.
    async fn send(&mut self, pass: &Pass<'_, impl Writer>, updated: Work) -> Result<Option<Refusal>, Stop> {
        let write = Write {
            patch: self.patch(&updated),
            target: Target::Work(updated.clone()),
            kind: self.kind.clone(),
            dry_run: false,
        };
        match pass.io.write(write).await? {
            WriteReply::Accepted(object) => {
                *self.written = Some(Arc::new(updated.at(object.version)));
                self.memo.unwritten = None;
                Ok(None)
            }
            WriteReply::Refused(refusal) => Ok(Some(refusal)),
        }
    }

    /// Vitals' conditions are removed and added one by one, which leaves other writers' as they are.
    fn patch(&self, updated: &Work) -> String {
        let work = self.update.work;
        let mut patch = Patch::guarded_by(&work.version);
        if updated.manifest_statuses() != work.manifest_statuses() {
            patch.add("/status/manifestStatuses", updated.manifest_statuses());
        }
        if self.update.changes_conditions() {
            for path in work.condition_paths() {
                patch.remove(&path);
            }
            for condition in &self.update.conditions {
                patch.add("/status/conditions/-", &condition.json().to_string());
            }
        }
        patch.into_json()
    }

    async fn recover(&mut self, pass: &mut Pass<'_, impl Writer>, refusal: &Refusal) -> Result<(), Stop> {
        let update = self.update;
        // The verdict matters more than the status, and may fit without it.
        if refusal.is_too_large() && update.changes_statuses() && update.changes_conditions() {
            self.send(pass, update.with_new_conditions()).await?;
        }
        let failed = FailedWrite {
            object: &update.work.reference(),
            version: &update.work.version,
            refusal,
            reason: Reason::ReflectStatusFailed,
        };
        Err(failed.recover(pass, self.problems).await.stop)
    }
}

/// Reads a member object again, and has the stage retried if it is not as it was judged.
pub(super) async fn check_member_is_latest(
    io: &impl Writer,
    work: &Work,
    judgement: &Judgement<'_>,
) -> Result<(), Stop> {
    let latest_version = match io.get_latest(Some(&work.cluster), &judgement.manifest.object).await {
        Ok(latest) => Some(latest.version),
        Err(ReadError::Gone) => None,
        Err(error) => return Err(error.into()),
    };
    if latest_version == judgement.member_version { Ok(()) } else { Err(Stop::Failed) }
}
