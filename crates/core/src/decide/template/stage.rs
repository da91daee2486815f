//! Whether a template's status is to be written, and the write.
//!
//! The stored status is one of the rule's inputs, so a result that differs from it is not reason enough to write. It
//! is written when it differs in a field that holds still, or when a real change has moved it off its [`Baseline`].

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::{Aggregated, Baseline, Memo, NO_STATUS, unmerged};
use crate::{
    Binding, Operation,
    decide::{
        Answer, Notice, Object, Plan, Presence, Reason, Run, Served, Snapshot, Source, Target, Write,
        attempt::{Attempt, Halt},
        binding::Placed,
        breaker::LastWrite,
        step::Step,
        write::{INVALID, patch},
    },
    json::{self, digest_of},
    schema,
    settle::{self, Echo, Moving},
};

/// One template on its way through the stage.
pub(super) struct Stage<'a, 'b> {
    pub(super) attempt: &'b mut Attempt<'a>,
    pub(super) memo: &'b mut Memo,
    pub(super) preview: &'b mut Aggregated,
    pub(super) snapshot: &'a Snapshot,
    pub(super) binding: &'a Binding,
    pub(super) plan: &'a Plan,
    pub(super) placed: &'a Placed,
    pub(super) served: &'a Arc<Served>,
    pub(super) stamp: u64,
    pub(super) unmerges: bool,
    pub(super) template: &'a Object,
    /// For a kind with no status subresource, how its generation comes back from the members.
    pub(super) echo: Option<Echo>,
}

impl<'a> Stage<'a, '_> {
    pub(super) fn reconcile(&mut self) -> Result<(), Halt> {
        let (cx, stored) = (self.attempt.cx, self.stored());
        if !self.served.has_status {
            self.echo = Some(self.learn_echo()?);
        }
        let answer = self.aggregate(|run| run)?;
        if cx.occasion.preview {
            self.preview.stored = stored.clone();
            self.preview.computed = answer.result.as_ref().ok().cloned();
            self.preview.failed_before =
                answer.result.is_err() && self.former()?.is_some_and(|former| former.result.is_err());
        }
        let result = match &answer.result {
            Ok(result) => result,
            Err(failure) => {
                let rule = self.plan.rules().of(Operation::AggregateStatus);
                self.tell(
                    Reason::AggregateStatusFailed,
                    Some(Notice::failed(Reason::AggregateStatusFailed, rule, failure)),
                );
                return Err(self.attempt.end(failure.into()));
            }
        };
        if json::same(result, stored) && !(cx.occasion.preview && answer.read_clock) {
            self.learn_from(result, result);
            if !answer.read_clock {
                self.tell(Reason::StatusDoesNotSettle, None);
            }
            return self.rest(Some(answer));
        }

        let digest = json::digest(stored);
        let (real, unchanged) = match self.memo.baseline.filter(|baseline| baseline.stored == digest) {
            Some(baseline) => {
                let then = self.result_at(baseline.at, Some(answer))?;
                (true, then.filter(|then| json::digest(then) == baseline.result))
            }
            None if self.memo.owed == Some(digest) => (true, None),
            None => (
                self.former()?
                    .is_some_and(|former| !former.result.as_ref().is_ok_and(|former| json::same(former, result))),
                None,
            ),
        };
        if unchanged.is_some() && !answer.read_clock {
            return self.rest(Some(answer));
        }
        let moving = if answer.repeats && self.echo.is_none() { Moving::default() } else { self.moving(result)? };
        let rule = self.plan.rules().of(Operation::AggregateStatus);
        self.tell(Reason::StatusDoesNotSettle, Notice::moving(rule, self.stamp, moving.paths()));
        // With no other change, time alone counts where it has moved a field that otherwise holds still.
        if unchanged.is_some_and(|then| moving.explains(then, result)) {
            return self.rest(Some(answer));
        }
        self.memo.owed = real.then_some(digest);
        if cx.occasion.preview {
            return self.foresee(answer, result, &moving, real);
        }
        if !moving.calls_for_write(stored, result, real) {
            return self.rest(Some(answer));
        }

        self.check_retained()?;
        self.await_turn(digest)?;
        let brand_new = stored.is_null() && self.placed.collected.items_changed && !self.memo.told.is_refused();
        if !self.memo.verbatim && !brand_new {
            let would_be = self.write(answer, result, true)?;
            if !moving.calls_for_write(stored, &would_be.value["status"], real) {
                return self.rest(Some(answer));
            }
        }
        let sequel = self.last_write();
        self.template = self.write(answer, result, false)?;
        self.attempt.step.writes.templates += 1;
        self.memo.turns.wrote(self.inputs(), json::digest(self.stored()), cx.now);
        self.memo.breaker.wrote(cx.now);
        self.memo.written = Some(self.last_write().after(self.memo.written.as_ref(), &sequel));
        // The rerun that looked for moving fields has already shown what the rule gives on the written template.
        let foreseen = self.memo.verbatim && moving.paths().is_empty() && self.served.has_status;
        self.rest(Some(answer).filter(|_| foreseen))
    }

    /// Notes what the rest of the stage would come to, with a dry run and no write.
    fn foresee(&mut self, answer: &Answer, result: &Value, moving: &Moving, real: bool) -> Result<(), Halt> {
        let stored = self.stored();
        if let Some(former @ Answer { result: Ok(status), .. }) = self.former()? {
            self.preview.follows_items = moving.explains(stored, &self.send(former, status, true)?.value["status"]);
        }
        let kept = &self.write(answer, result, true)?.value["status"];
        self.preview.stale = [result, kept].iter().all(|wanted| moving.calls_for_write(stored, wanted, real));
        (self.preview.computed, self.preview.moved) = (Some(kept.clone()), real);
        if self.preview.stale { self.check_retained() } else { Ok(()) }
    }

    fn stored(&self) -> &'a Value {
        &self.template.value["status"]
    }

    fn generation(&self) -> i64 {
        self.template.value["metadata"]["generation"].as_i64().unwrap_or(0)
    }

    /// A digest of what a result is computed from, leaving out the template.
    fn inputs(&self) -> u64 {
        digest_of(&(self.stamp, self.placed.digest))
    }

    fn tell(&mut self, reason: Reason, notice: Option<Notice>) {
        self.attempt.tell(&mut self.memo.told, reason, notice);
    }

    /// Runs the rule on the inputs as they are, or as `vary` has them.
    fn aggregate(&mut self, vary: impl FnOnce(Run) -> Run) -> Result<&'a Answer, Halt> {
        let (Placed { items, placement_state, .. }, cx, generation) = (self.placed, self.attempt.cx, self.generation());
        let (kind, karmada_aggregates) = (&self.binding.template.kind, self.plan.rules().karmada_aggregates);
        let no_rule = self.plan.rules().of(Operation::AggregateStatus).source == Source::Default;
        if self.unmerges && (no_rule || !(karmada_aggregates || cx.settings.binding_status)) {
            return Ok(&NO_STATUS);
        }
        self.attempt.run(|| {
            let run = vary(Run {
                items: items.clone(),
                placement_state: placement_state.clone(),
                copy_verdicts: self.placed.copy_verdicts_at(generation),
                divided: self.binding.divided,
                ..Run::new(kind, self.served, Operation::AggregateStatus, &self.template.value, cx.clock)
            });
            if self.unmerges && !run.former { Run { object: unmerged(kind, &run.object).into(), ..run } } else { run }
        })
    }

    /// The result before the members or the rules changed, if that is known. It stands in for a baseline.
    fn former(&mut self) -> Result<Option<&'a Answer>, Halt> {
        let (binding, collected) = (self.binding, &self.placed.collected);
        if !collected.items_changed && !self.attempt.cx.occasion.edited {
            return Ok(None);
        }
        self.aggregate(|run| Run { items: binding.for_every_cluster(&collected.stored), former: true, ..run }).map(Some)
    }

    /// Finds where the template's generation comes back, by reflecting one member object before and after a re-apply.
    fn learn_echo(&mut self) -> Result<Echo, Halt> {
        let (template, now) = (&self.binding.template, self.attempt.cx.clock);
        let present = self.snapshot.works.iter().zip(&self.snapshot.manifests).find(|(_, manifests)| {
            manifests
                .iter()
                .any(|manifest| manifest.object == *template && matches!(manifest.presence, Presence::Present(..)))
        });
        let reflects = self.plan.stamps(true).reflect.is_some() || self.attempt.cx.occasion.preview;
        let Some((work, _)) = present.filter(|_| reflects) else { return Ok(Echo::new(Vec::new())) };
        let member = &self.attempt.recall(Some(&work.cluster), template)?.value;
        let reflect =
            |member: &Arc<Value>| Run::new(&template.kind, self.served, Operation::InterpretStatus, member, now);
        let before = self.attempt.run(|| reflect(member))?.result.as_ref().ok();
        let after = self.attempt.run(|| reflect(&settle::after_reapply(member).into()))?.result.as_ref().ok();
        Ok(Echo::new(before.zip(after).map(|(before, after)| json::differences(before, after)).unwrap_or_default()))
    }

    /// The fields of `status` that would differ again once it is written, and once the members have echoed that.
    fn moving(&mut self, status: &Value) -> Result<Moving, Halt> {
        let (echo, echoed) = (self.echo.clone(), self.generation().saturating_add(1));
        Moving::probe(status, self.attempt.cx.clock, 1 + usize::from(echo.is_some()), |round, now| {
            self.aggregate(|run| Run {
                object: settle::after_write(&run.object, status, echo.is_some()).into(),
                items: echo
                    .as_ref()
                    .filter(|_| round > 0)
                    .map_or(run.items.clone(), |echo| echo.caught_up(&run.items, echoed).into()),
                now,
                ..run
            })
        })
    }

    /// What the rule gives with the clock `at` a time, and with the echo of Vitals' own write undone. `known` is its
    /// answer on the inputs as they are.
    fn result_at(&mut self, at: Timestamp, known: Option<&'a Answer>) -> Result<Option<&'a Value>, Halt> {
        let own = self.memo.written.as_ref().filter(|written| written.generation == self.generation());
        let before_echo = own.and_then(|written| written.items.as_ref()).zip(self.echo.as_ref());
        let items: Option<Arc<[_]>> =
            before_echo.map(|(earlier, echo)| echo.undone(&self.placed.items, earlier).into());
        let answer = match known.filter(|known| items.is_none() && (!known.read_clock || at == self.attempt.cx.clock)) {
            Some(known) => known,
            None => self.aggregate(|run| Run { items: items.unwrap_or(run.items), now: at, ..run })?,
        };
        Ok(answer.result.as_ref().ok())
    }

    /// Takes the stored status as the best there can be for these inputs.
    fn rest(&mut self, known: Option<&'a Answer>) -> Result<(), Halt> {
        let (stored, at) = (json::digest(self.stored()), self.attempt.cx.clock);
        (self.memo.baseline, self.memo.owed) = (None, None);
        self.memo.baseline =
            self.result_at(at, known)?.map(|result| Baseline { stored, result: json::digest(result), at });
        self.memo.turns.current(self.inputs());
        self.memo.told.current();
        self.tell(Reason::AggregateStatusFailed, None);
        Ok(())
    }

    /// A write through the main resource makes Karmada apply the manifest again, so the members' status must be retained.
    fn check_retained(&mut self) -> Result<(), Halt> {
        let (kind, template, now) = (&self.binding.template.kind, &self.template.value, self.attempt.cx.clock);
        let retain = || Run::new(kind, self.served, Operation::Retain, template, now);
        let retained = self.served.has_status || matches!(self.attempt.run(retain)?.result, Ok(Value::Bool(true)));
        self.tell(Reason::AggregateStatusFailed, (!retained).then(|| Notice::unretained(&self.served.resource)));
        self.preview.unretained = !retained;
        self.attempt.step.writes.failures += usize::from(!retained);
        if retained { Ok(()) } else { Err(Halt::End) }
    }

    /// A write of the template as it is now.
    fn last_write(&self) -> LastWrite {
        let items = (!self.served.has_status).then(|| self.placed.items.clone());
        LastWrite::new(
            &self.template.version,
            self.generation(),
            (self.stamp, self.placed.digest),
            items,
            &self.snapshot.works,
        )
    }

    fn await_turn(&mut self, stored: u64) -> Result<(), Halt> {
        let cx = self.attempt.cx;
        // Karmada writes no status that has no subresource, and none that is merged, so it is not waited for.
        let grace = cx.grace(cx.settings.binding_status || !self.served.has_status || self.plan.rules().merges());
        let turn = self.memo.turns.stale(self.inputs(), stored, grace, cx.now);
        self.attempt.take(&turn, &mut self.memo.told)?;

        let next = self.last_write();
        let provoked = self.memo.written.as_mut().is_some_and(|written| written.provoked(&next));
        let Some(pause) = self.memo.breaker.pause(provoked, cx.now) else { return Ok(()) };
        if !self.memo.told.has(&[Reason::StatusDoesNotSettle]) {
            self.tell(Reason::StatusDoesNotSettle, Some(Notice::looping(self.stamp)));
        }
        Err(self.attempt.end(Step::wait(pause)))
    }

    /// Sends `status`, and notes what the server makes of it.
    fn write(&mut self, answer: &Answer, status: &Value, dry_run: bool) -> Result<&'a Object, Halt> {
        let template = self.send(answer, status, dry_run)?;
        self.learn_from(status, &template.value["status"]);
        Ok(template)
    }

    /// Sends `status` or, if that is invalid, the answer's second choice. Returns the template as the server has it then.
    fn send(&mut self, answer: &Answer, status: &Value, dry_run: bool) -> Result<&'a Object, Halt> {
        let (object, Object { version, value }) = (&self.binding.template, self.template);
        let write = |status: &Value| Write {
            patch: patch(version, [(if status.is_null() { "remove" } else { "add" }, "/status", &*status.to_string())]),
            target: Target::Template(object.clone(), value.clone(), status.clone()),
            kind: object.kind.clone(),
            dry_run,
        };
        let mut reply = self.attempt.write(|| write(status))?;
        if let Some(status) =
            answer.second_choice.as_ref().filter(|_| reply.is_err_and(|error| error.code == Some(INVALID)))
        {
            reply = self.attempt.write(|| write(status))?;
        }
        match reply {
            Ok(template) => {
                self.memo.told.set_refusal(None);
                Ok(template)
            }
            Err(refusal) => {
                self.attempt.recover(refusal, (object, version), Reason::AggregateStatusFailed, &mut self.memo.told)?;
                // A refused write is tried again as a dry run, which stores nothing and spares the audit log.
                self.memo.verbatim &= !self.memo.told.is_refused();
                Err(Halt::End)
            }
        }
    }

    /// Notes what the server makes of a status that is `sent`, and tells of the fields that it drops.
    fn learn_from(&mut self, sent: &Value, kept: &Value) {
        self.memo.verbatim = json::same(sent, kept);
        let kind = &self.binding.template.kind;
        let lost = if self.memo.verbatim { Vec::new() } else { schema::lost(kind, sent, kept) };
        self.tell(Reason::StatusFieldsPruned, Notice::pruned(&self.served.resource, kind, &lost));
    }
}
