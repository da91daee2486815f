//! Whether a template's status is to be written, and the write.
//!
//! The stored status is one of the rule's inputs, so a result that differs from it is not reason enough to write. It
//! is written when it differs in a field that holds still, or when a real change has moved it off its [`Baseline`].

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::{
    aggregate::{Aggregator, RuleInputs},
    breaker::{Breaker, TemplateWrite},
};
use crate::{
    StatusItem,
    decide::{
        dispute::{StatusDigests, WriteHistory},
        io::{Object, Target, Write, WriteReply, Writer},
        pass::Pass,
        problems::Problems,
        snapshot::WatchedWork,
        step::Stop,
        write::{FailedWrite, Patch, take_turn},
    },
    evaluation::Answer,
    json::{self, digest_of},
    notice::{Notice, Reason},
    settle::Moving,
};

#[derive(Clone, Default)]
pub(super) struct TemplateStoreMemo {
    baseline: Option<Baseline>,
    /// A real change is yet to be written over the stored status with this digest.
    owed: Option<u64>,
    /// Whether the server is known to store a result as it is sent. Until then it is asked first, with a dry run.
    is_kept_verbatim: bool,
    history: WriteHistory,
    breaker: Breaker,
}

impl TemplateStoreMemo {
    pub(super) fn forget_baseline(&mut self) {
        self.baseline = None;
    }
}

/// What the rule gave when the stored status was last as good as it can be. While it gives the same with the clock
/// put back, no input has really changed, whatever fields move by themselves or are pruned.
#[derive(Clone, Copy)]
struct Baseline {
    /// The digest of that stored status.
    stored: u64,
    /// The digest of the rule's result.
    result: u64,
    at: Timestamp,
}

/// What lies behind a result that differs from the stored status.
enum Change {
    /// An input has changed.
    Real,
    /// Nothing has but the time. This is what the rule gives with the clock put back.
    OnlyTime(Value),
    /// There is no baseline to tell by, as after a restart, and the binding's items show no change.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Sending {
    DryRun,
    ForReal,
}

/// One template's result on its way to the API server.
pub(super) struct TemplateStore<'a, 'b> {
    pub(super) aggregator: &'b mut Aggregator<'a>,
    pub(super) works: &'b [WatchedWork],
    pub(super) memo: &'b mut TemplateStoreMemo,
    pub(super) problems: &'b mut Problems,
}

impl TemplateStore<'_, '_> {
    /// Runs the rule, and writes its result if that is called for.
    pub(super) async fn run(mut self, pass: &mut Pass<'_, impl Writer>) -> Result<(), Stop> {
        let answer = self.aggregator.answer(pass).await?;
        let result = match &answer.result {
            Ok(result) => result,
            Err(failure) => {
                self.aggregator.report_failure(pass, self.problems, failure);
                return Err(failure.into());
            }
        };
        if json::same(result, self.aggregator.stored_status()) {
            self.memo.is_kept_verbatim = true;
            self.problems.clear(Reason::StatusFieldsPruned);
            if !answer.read_clock {
                self.problems.clear(Reason::StatusDoesNotSettle);
            }
            return self.rest(pass, Some(&answer)).await;
        }

        let change = self.change_behind(pass, &answer, result).await?;
        if matches!(change, Change::OnlyTime(_)) && !answer.read_clock {
            return self.rest(pass, Some(&answer)).await;
        }
        let moving = self.aggregator.find_moving(pass, self.problems, &answer, result).await?;
        let is_real = match change {
            // Time counts as a real change where it has moved a field that otherwise holds still.
            Change::OnlyTime(earlier) if moving.explains(&earlier, result) => {
                return self.rest(pass, Some(&answer)).await;
            }
            Change::OnlyTime(_) | Change::Real => true,
            Change::Unknown => false,
        };
        self.memo.owed = is_real.then(|| self.stored_digest());
        if !moving.calls_for_write(self.aggregator.stored_status(), result, is_real) {
            return self.rest(pass, Some(&answer)).await;
        }

        if !self.aggregator.is_safe_to_write(pass, self.problems).await? {
            return Err(Stop::Final);
        }
        self.await_turn(pass)?;
        if self.needs_dry_run() {
            let would_be = self.send(pass, &answer, result, Sending::DryRun).await?;
            if !moving.calls_for_write(self.aggregator.stored_status(), &would_be.value["status"], is_real) {
                return self.rest(pass, Some(&answer)).await;
            }
        }
        self.write(pass, &answer, result, &moving).await
    }

    fn stored_digest(&self) -> u64 {
        json::digest(self.aggregator.stored_status())
    }

    fn status_digests(&self) -> StatusDigests {
        // The template is left out of the inputs: another writer's status is no reason to write again.
        let inputs = digest_of(&(self.aggregator.rule_digest, self.aggregator.collection.digest));
        StatusDigests { inputs, stored: self.stored_digest() }
    }

    /// Finds why the `result` of `answer` differs from the stored status.
    async fn change_behind(
        &self,
        pass: &mut Pass<'_, impl Writer>,
        answer: &Answer,
        result: &Value,
    ) -> Result<Change, Stop> {
        let stored = self.stored_digest();
        if let Some(baseline) = self.memo.baseline.filter(|baseline| baseline.stored == stored) {
            return Ok(match self.result_at(pass, baseline.at, Some(answer)).await? {
                Some(earlier) if json::digest(&earlier) == baseline.result => Change::OnlyTime(earlier),
                _ => Change::Real,
            });
        }
        if self.memo.owed == Some(stored) {
            return Ok(Change::Real);
        }
        // The items that the binding has stored stand in for a baseline.
        if !self.aggregator.collection.collected.items_changed {
            return Ok(Change::Unknown);
        }
        let former = self.aggregator.former_answer(pass).await?;
        Ok(if former.gives(result) { Change::Unknown } else { Change::Real })
    }

    /// What the rule gives with the clock `at` a time, and with the echo of Vitals' own write undone. `known` is its
    /// answer on the inputs as they are, which may spare running it.
    async fn result_at(
        &self,
        pass: &mut Pass<'_, impl Writer>,
        at: Timestamp,
        known: Option<&Answer>,
    ) -> Result<Option<Value>, Stop> {
        let mut inputs: RuleInputs = self.aggregator.inputs(at);
        if let Some(items) = self.items_before_echo() {
            inputs.items = items;
        } else if let Some(known) = known.filter(|known| !known.read_clock || at == pass.cx.clock) {
            return Ok(known.result.as_ref().ok().cloned());
        }
        Ok(self.aggregator.answer_to(pass, inputs).await?.result.ok())
    }

    /// If the template's generation is that of Vitals' last write, the items without the members' echo of it.
    fn items_before_echo(&self) -> Option<Arc<[StatusItem]>> {
        let echo = self.aggregator.echo.as_ref()?;
        let earlier = self.memo.breaker.items_behind(self.aggregator.generation())?;
        Some(echo.undone(&self.aggregator.collection.items, earlier).into())
    }

    /// Takes the stored status as the best there can be for these inputs. `known` is the rule's answer on them.
    async fn rest(&mut self, pass: &mut Pass<'_, impl Writer>, known: Option<&Answer>) -> Result<(), Stop> {
        self.memo.baseline = None;
        self.memo.owed = None;
        let at = pass.cx.clock;
        let status = self.status_digests();
        let result = self.result_at(pass, at, known).await?;
        self.memo.baseline = result.map(|result| Baseline { stored: status.stored, result: json::digest(&result), at });
        self.memo.history.note_current(status.inputs);
        self.problems.status_is_current();
        self.problems.clear(Reason::AggregateStatusFailed);
        Ok(())
    }

    /// A write of the template as it is now.
    fn next_write(&self) -> TemplateWrite {
        let Aggregator { template, collection, served, rule_digest, .. } = &*self.aggregator;
        let generations: Vec<_> =
            self.works.iter().map(|watched| (&watched.work.uid, watched.work.generation)).collect();
        TemplateWrite {
            version: template.version.clone(),
            generation: self.aggregator.generation(),
            rule: *rule_digest,
            collection: collection.digest,
            items: if served.has_status { None } else { Some(collection.items.clone()) },
            work_generations: digest_of(&generations),
        }
    }

    /// Stops the stage while Karmada goes first, another writer insists, or the writes are being slowed.
    fn await_turn(&mut self, pass: &mut Pass<'_, impl Writer>) -> Result<(), Stop> {
        let cx = pass.cx;
        // Karmada writes no status that has no subresource, and none that is merged, so it is not waited for.
        let karmada_writes_it = !cx.settings.replaces_binding_status
            && self.aggregator.served.has_status
            && !self.aggregator.watched.plan.rules().merges();
        let grace = cx.grace(karmada_writes_it);
        let status = self.status_digests();
        let turn = self.memo.history.turn(status, grace, cx.now);
        take_turn(pass, turn, self.problems)?;

        let next = self.next_write();
        let Some(pause) = self.memo.breaker.pause_before(&next, cx.now) else { return Ok(()) };
        if !self.problems.has(Reason::StatusDoesNotSettle) {
            let notice = Notice::looping(self.aggregator.rule_digest);
            pass.report(self.problems, Reason::StatusDoesNotSettle, Some(notice));
        }
        Err(Stop::WaitFor(pause))
    }

    /// The result may differ from the stored status only in what the server drops. That cannot be so of a first status.
    fn needs_dry_run(&self) -> bool {
        let is_first_status = self.aggregator.stored_status().is_null()
            && self.aggregator.collection.collected.items_changed
            && !self.problems.is_refused();
        !self.memo.is_kept_verbatim && !is_first_status
    }

    async fn write(
        &mut self,
        pass: &mut Pass<'_, impl Writer>,
        answer: &Answer,
        result: &Value,
        moving: &Moving,
    ) -> Result<(), Stop> {
        let before = self.next_write();
        self.aggregator.template = self.send(pass, answer, result, Sending::ForReal).await?;
        pass.step.writes.templates += 1;
        let status = self.status_digests();
        self.memo.history.note_write(status, pass.cx.now);
        let after = self.next_write();
        self.memo.breaker.note_write(&before, after, pass.cx.now);
        // The rerun that looked for moving fields may already have shown what the rule gives on the written template.
        let is_foreseen = self.memo.is_kept_verbatim && moving.paths().is_empty() && self.aggregator.served.has_status;
        self.rest(pass, is_foreseen.then_some(answer)).await
    }

    /// Sends the `result` or, if that is invalid, the answer's second choice. Returns the template as the server has it then.
    async fn send(
        &mut self,
        pass: &mut Pass<'_, impl Writer>,
        answer: &Answer,
        result: &Value,
        sending: Sending,
    ) -> Result<Object, Stop> {
        let mut reply = pass.io.write(self.request(result, sending)).await?;
        if matches!(&reply, WriteReply::Refused(refusal) if refusal.is_invalid())
            && let Some(second_choice) = &answer.second_choice
        {
            reply = pass.io.write(self.request(second_choice, sending)).await?;
        }
        match reply {
            WriteReply::Accepted(template) => {
                let kept = &template.value["status"];
                self.problems.clear_refusal();
                self.memo.is_kept_verbatim = json::same(result, kept);
                self.aggregator.report_pruned(pass, self.problems, result, kept);
                Ok(template)
            }
            WriteReply::Refused(refusal) => {
                let failed = FailedWrite {
                    object: &self.aggregator.watched.binding.template,
                    version: &self.aggregator.template.version,
                    refusal: &refusal,
                    reason: Reason::AggregateStatusFailed,
                };
                let recovery = failed.recover(pass, self.problems).await;
                // A refused write is tried again as a dry run, which stores nothing and spares the audit log.
                if self.problems.is_refused() {
                    self.memo.is_kept_verbatim = false;
                }
                Err(recovery.stop)
            }
        }
    }

    fn request(&self, status: &Value, sending: Sending) -> Write {
        let template = &self.aggregator.watched.binding.template;
        let mut patch = Patch::guarded_by(&self.aggregator.template.version);
        if status.is_null() {
            patch.remove("/status");
        } else {
            patch.add("/status", &status.to_string());
        }
        Write {
            target: Target::Template(template.clone()),
            kind: template.kind.clone(),
            patch: patch.into_json(),
            dry_run: sending == Sending::DryRun,
        }
    }
}
