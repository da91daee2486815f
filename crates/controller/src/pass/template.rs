//! The template stage: from the binding's items to the template's `status`.
//!
//! The stored status is one of the rule's inputs, so a result that differs from it is not reason enough to write. It
//! is written when it differs in a field that holds still, or when a real change has moved it off its [`Baseline`].

use std::{sync::Arc, time::Instant};

use http::StatusCode;
use jiff::Timestamp;
use serde_json::Value;
use vitals_core::{
    Operation, Version,
    json::{self, digest_of},
    settle::{Echo, Moving},
};
use vitals_interpreter::Rule;

use super::{
    Pass, Retry, Step,
    binding::{self, Placed, items_digest},
    memo::{Baseline, TemplateMemo, Written},
    teller::Teller,
    write::{Stage, Write},
};
use crate::{
    client::{self, Resource, Seen},
    evaluate::{Aggregation, Answer, Failure, Superseded, fields, pruned},
    events::{Notice, Reason, Subject},
    fleet::{Cached, Found, Progress, Tally},
};

/// One template on its way through the stage.
struct Template<'a> {
    pass: &'a Pass<'a>,
    placed: &'a Placed,
    teller: &'a Teller<'a>,
    memo: &'a mut TemplateMemo,
    resource: &'a Resource,
    version: Version,
    stamp: u64,
    aggregation: Aggregation<'a>,
}

impl Pass<'_> {
    pub(super) async fn template(&self, placed: &Placed, memo: &mut TemplateMemo) -> Step {
        let Placed { binding, plan, .. } = placed;
        let subject = Subject { object: binding.template.clone(), uid: binding.template_uid.clone() };
        let teller =
            Teller { pass: self, kind: &binding.template.kind, subjects: vec![subject, binding::subject(binding)] };
        let found = self.controller.fleet.lock().find(None, &binding.template);
        match (plan.aggregate, found) {
            (None, _) | (_, Found::Absent | Found::Unavailable { error: client::Error::NoSuchKind(_), .. }) => {
                *memo = TemplateMemo::default();
                Step::default()
            }
            (_, Found::NotYet(_)) => Step::at(Progress::Waiting),
            (_, Found::Unavailable { error, resource }) => {
                if let Some(resource) = resource.filter(|_| error.is(StatusCode::FORBIDDEN)) {
                    let written = resource.rule(if resource.has_status { "/status" } else { "" }, "patch");
                    let read = resource.rule("", "get, list, watch");
                    let message = format!("Vitals may not read this kind; add {read} and {written} to its ClusterRole");
                    teller.set(&mut memo.told, Reason::AggregateStatusFailed, Some(message));
                    memo.settled = None;
                }
                Step::at(Progress::Blocked)
            }
            (Some(stamp), Found::Object { object, resource, discoveries }) => {
                // A changed CRD may now keep or allow what it did not before.
                let rediscovered = std::mem::replace(&mut memo.discoveries, discoveries) != discoveries;
                if rediscovered && memo.told.has(&[Reason::StatusFieldsPruned, Reason::AggregateStatusFailed]) {
                    (memo.settled, memo.baseline) = (None, None);
                }
                let retain = plan.rules.of(Operation::Retain).digest();
                let inputs = |version: &Version| digest_of(&(version, items_digest(&placed.items), stamp, retain));
                if memo.settled == Some(inputs(&object.version)) {
                    return Step::default();
                }
                memo.settled = None;
                let (step, version) = match self.prepare(placed, &object, &resource, &teller, memo).await {
                    Ok(aggregation) => {
                        let (teller, resource, version) = (&teller, &*resource, object.version);
                        let mut template =
                            Template { pass: self, placed, teller, memo, resource, version, stamp, aggregation };
                        (template.reconcile().await.unwrap_or_else(|step| step), template.version)
                    }
                    Err(step) => (step, object.version),
                };
                memo.settled = (step.progress == Progress::Done && step.again.is_none()).then(|| inputs(&version));
                step
            }
        }
    }

    async fn prepare<'a>(
        &'a self,
        placed: &'a Placed,
        cached: &Cached,
        resource: &Resource,
        teller: &Teller<'_>,
        memo: &mut TemplateMemo,
    ) -> Result<Aggregation<'a>, Step> {
        let template = cached.parse(&resource.kind).map_err(|cause| failed(teller, memo, &Failure::Final(cause)))?;
        if !placed.binding.schedules(&template) {
            *memo = TemplateMemo::default();
            return Err(Step::at(Progress::Done));
        }
        let echo = if resource.has_status { None } else { Some(self.echo(placed).await?) };
        let (evaluator, rules) = (&self.controller.evaluator, &placed.plan.rules);
        Ok(Aggregation { evaluator, rules, template, items: placed.items.clone(), now: Timestamp::now(), echo })
    }

    async fn echo(&self, Placed { binding, works, plan, .. }: &Placed) -> Result<Echo, Superseded> {
        let member = works.iter().filter(|_| plan.reflect.is_some()).find_map(|work| {
            match self.controller.fleet.lock().find(Some(&work.cluster), &binding.template) {
                Found::Object { object, .. } => object.parse(&binding.template.kind).ok(),
                _ => None,
            }
        });
        self.controller.evaluator.echo(&plan.rules, member).await
    }
}

fn failed(teller: &Teller<'_>, memo: &mut TemplateMemo, failure: &Failure) -> Step {
    teller.set(&mut memo.told, Reason::AggregateStatusFailed, Some(failure.to_string()));
    failure.into()
}

impl Template<'_> {
    fn stored(&self) -> &Value {
        &self.aggregation.template["status"]
    }

    /// A digest of what a result is computed from, leaving out the template.
    fn inputs(&self) -> u64 {
        digest_of(&(self.stamp, items_digest(&self.placed.items)))
    }

    async fn reconcile(&mut self) -> Result<Step, Step> {
        let result = self.aggregation.run().await?.map_err(|failure| failed(self.teller, self.memo, &failure))?;
        let stored = json::digest(self.stored());
        if json::same(&result.value, self.stored()) {
            self.learn_from(&result.value, &result.value);
            if !result.read_clock {
                self.tell_moving(&Moving::default());
            }
            return self.rest(Some(&result)).await;
        }

        let real = match self.memo.baseline.filter(|baseline| baseline.stored == stored) {
            Some(baseline) if self.result_at(baseline.at, Some(&result)).await? == Some(baseline.result) => {
                return self.rest(Some(&result)).await;
            }
            Some(_) => true,
            None => self.memo.owed == Some(stored) || self.items_moved_it(&result).await?,
        };
        self.memo.owed = real.then_some(stored);
        let moving = self.aggregation.moving(&result.value).await?;
        self.tell_moving(&moving);
        if !moving.calls_for_write(self.stored(), &result.value, real) {
            return self.rest(Some(&result)).await;
        }

        let obstacle = self.aggregation.obstacle(self.resource).await?;
        if let Some(obstacle) = obstacle {
            return Err(failed(self.teller, self.memo, &Failure::Final(obstacle)));
        }
        self.teller.set(&mut self.memo.told, Reason::AggregateStatusFailed, None);
        self.await_turn(stored)?;

        let brand_new = self.stored().is_null() && self.placed.previous.is_some() && self.memo.told.refusal.is_none();
        if !self.memo.verbatim && !brand_new {
            let (would_be, _) = self.write(&result.value, true).await?;
            if !moving.calls_for_write(self.stored(), &would_be["status"], real) {
                return self.rest(Some(&result)).await;
            }
        }
        let (template, version) = self.write(&result.value, false).await?;
        (self.aggregation.template, self.version) = (template, version);
        self.note_write();
        // The rerun that looked for moving fields has already shown what the rule gives on the written template.
        let foreseen = self.memo.verbatim && moving.paths().is_empty() && self.resource.has_status;
        let mut step = self.rest(Some(&result).filter(|_| foreseen)).await.unwrap_or_else(|step| step);
        step += Step::counting(Tally { templates: 1, ..Tally::default() });
        Ok(step)
    }

    /// Without a baseline, a real change shows as a result that the binding's former items would not have given.
    async fn items_moved_it(&self, result: &Answer) -> Result<bool, Superseded> {
        let Some(items) = self.placed.previous.clone() else { return Ok(false) };
        self.aggregation.moved_from(items, &result.value).await
    }

    /// A digest of what the rule gives with the clock `at` a time, and with the echo of Vitals' own write undone.
    /// `known` is its result on the inputs as they are.
    async fn result_at(&self, at: Timestamp, known: Option<&Answer>) -> Result<Option<u64>, Superseded> {
        let own = self.memo.written.as_ref().filter(|written| written.generation == self.aggregation.generation());
        let before_echo = own.and_then(|written| written.items.as_ref()).zip(self.aggregation.echo.as_ref());
        let items = before_echo.map(|(earlier, echo)| echo.undone(&self.placed.items, earlier).into());
        if let Some(known) = known.filter(|known| items.is_none() && (!known.read_clock || at == self.aggregation.now))
        {
            return Ok(Some(json::digest(&known.value)));
        }
        let items = items.unwrap_or_else(|| self.placed.items.clone());
        let result = Aggregation { items, now: at, ..self.aggregation.clone() }.run().await?;
        Ok(result.ok().map(|result| json::digest(&result.value)))
    }

    /// Takes the stored status as the best there can be for these inputs.
    async fn rest(&mut self, known: Option<&Answer>) -> Result<Step, Step> {
        let (stored, at) = (json::digest(self.stored()), self.aggregation.now);
        (self.memo.baseline, self.memo.owed) = (None, None);
        self.memo.baseline = self.result_at(at, known).await?.map(|result| Baseline { stored, result, at });
        self.memo.turns.current(self.inputs());
        self.teller.current(&mut self.memo.told);
        self.teller.set(&mut self.memo.told, Reason::AggregateStatusFailed, None);
        Ok(Step::default())
    }

    fn await_turn(&mut self, stored: u64) -> Result<(), Step> {
        // Karmada cannot write a status that has no subresource, so there is no point in waiting for it.
        let ours = self.pass.controller.options.replace.binding_status || !self.resource.has_status;
        let turn = self.memo.turns.stale(self.inputs(), stored, self.pass.grace(ours), Instant::now());
        self.teller.unless_ours(&mut self.memo.told, &turn).map_or(Ok(()), Err)?;

        let provoked = self.memo.written.as_ref().is_some_and(|written| {
            let rendered_again = written.items.is_some() && written.renderings != self.renderings();
            written.stamp == self.stamp && (written.version != self.version || rendered_again)
        });
        let Some(pause) = self.memo.breaker.pause(provoked, Instant::now()) else { return Ok(()) };
        if !self.memo.told.has(&[Reason::StatusDoesNotSettle]) {
            let message = "each write of this status is followed by a change that calls for another, so its writes \
                           are being slowed; look for a field that the script copies from something that reacts to it";
            let notice = Notice { reason: Reason::StatusDoesNotSettle, message: message.into(), identity: self.stamp };
            self.teller.notify(&mut self.memo.told, Reason::StatusDoesNotSettle, Some(notice));
        }
        Err(Step::wait(pause))
    }

    fn renderings(&self) -> u64 {
        let digests = self.placed.works.iter().map(|work| digest_of(&(&work.uid, work.generation)));
        digests.fold(0, u64::wrapping_add)
    }

    /// Writes `status`, and returns the template as the server has it then.
    async fn write(&mut self, status: &Value, dry_run: bool) -> Result<(Arc<Value>, Version), Step> {
        let text = status.to_string();
        let second_choice = match self.aggregation.rules.of(Operation::AggregateStatus) {
            Rule::Builtin(builtin) => builtin.second_choice(status).map(|status| status.to_string()),
            _ => None,
        };
        let write = Write {
            stage: Stage::Template,
            resource: self.resource,
            name: &self.placed.binding.template.name,
            version: &self.version,
            value: (!status.is_null()).then_some(text.as_str()),
            second_choice: second_choice.as_deref(),
            rules: self.aggregation.rules,
            dry_run,
        };
        let sent = self.pass.send(&write, self.teller, &mut self.memo.told).await;
        // A refused write is tried again as a dry run, which stores nothing and spares the audit log.
        self.memo.verbatim &= self.memo.told.refusal.is_none();
        let reply = sent?;
        let seen = Seen::in_reply(&reply).map_err(|_| Step::retry(Retry::Failed))?;
        let template: Value = serde_json::from_str(seen.json).map_err(|_| Step::retry(Retry::Failed))?;
        if !dry_run {
            self.pass.controller.fleet.lock().refresh_template(&self.resource.kind, &seen);
        }
        self.learn_from(status, &template["status"]);
        Ok((Arc::new(template), seen.version))
    }

    fn note_write(&mut self) {
        let now = Instant::now();
        self.memo.turns.wrote(self.inputs(), json::digest(self.stored()), now);
        self.memo.breaker.wrote(now);
        self.memo.written = Some(Written {
            version: self.version.clone(),
            generation: self.aggregation.generation(),
            stamp: self.stamp,
            items: (!self.resource.has_status).then(|| self.placed.items.clone()),
            renderings: self.renderings(),
        });
    }

    /// Notes what the server makes of a status that is `sent`, and tells of the fields that it drops.
    fn learn_from(&mut self, sent: &Value, kept: &Value) {
        self.memo.verbatim = json::same(sent, kept);
        let (kind, lost) = (&self.resource.kind, pruned(&self.resource.kind, sent, kept));
        let message = (!lost.is_empty()).then(|| {
            format!(
                "{} has no field {} in its schema, so the API server dropped it; add the field to the CRD on the \
                 control plane",
                format!("{}.{}", self.resource.plural, kind.group()).trim_end_matches('.'),
                fields(&lost),
            )
        });
        self.teller.set(&mut self.memo.told, Reason::StatusFieldsPruned, message);
    }

    fn tell_moving(&mut self, moving: &Moving) {
        let rule = self.aggregation.rules.of(Operation::AggregateStatus);
        self.teller.moving(&mut self.memo.told, rule, self.stamp, moving.paths());
    }
}
