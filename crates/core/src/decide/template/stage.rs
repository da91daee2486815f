//! The template stage as the controller runs it: the rule runs only if one of its inputs has changed.

use std::{sync::Arc, time::Instant};

use super::{
    aggregate::{Aggregator, report_unserved},
    store::{TemplateStore, TemplateStoreMemo},
};
use crate::{
    Version,
    decide::{
        binding::Collection,
        io::{Object, ReadError, Writer},
        pass::Pass,
        problems::Problems,
        snapshot::{Presence, WatchedBinding, WatchedWork},
        step::{Progress, Stop},
        swept::Swept,
    },
    evaluation::Served,
    json::digest_of,
    notice::{Notice, Reason},
    rules::Provider,
};

/// What is remembered of one template's status.
#[derive(Clone, Default)]
pub(in crate::decide) struct TemplateMemo {
    pub(in crate::decide) problems: Problems,
    swept: Swept,
    /// A digest of the inputs for which nothing is left to do.
    settled: Option<u64>,
    /// When that expires, if the rule has read the clock.
    recheck_at: Option<Instant>,
    /// [`Served::discoveries`] when all this was learnt.
    discoveries: u64,
    store: TemplateStoreMemo,
}

/// One template on its way through the stage.
pub(in crate::decide) struct TemplateStage<'a> {
    pub(in crate::decide) watched: &'a WatchedBinding,
    pub(in crate::decide) works: &'a [WatchedWork],
    pub(in crate::decide) collection: &'a Collection,
    /// The template, if the reconcile has read it before.
    pub(in crate::decide) already_read: Option<Object>,
    pub(in crate::decide) memo: &'a mut TemplateMemo,
}

/// A template that is there, and whose status is Vitals' to write.
struct Writable<'a> {
    version: &'a Version,
    served: &'a Arc<Served>,
    /// The digest of the rule whose result Vitals writes.
    rule_digest: u64,
}

impl<'a> TemplateStage<'a> {
    /// Brings the template's status up to date, as far as it can.
    pub(in crate::decide) async fn run(mut self, pass: &mut Pass<'_, impl Writer>) {
        let result = self.reconcile(pass).await;
        pass.end(result);
    }

    async fn reconcile(&mut self, pass: &mut Pass<'_, impl Writer>) -> Result<(), Stop> {
        let cx = pass.cx;
        let WatchedBinding { binding, plan, .. } = self.watched;
        let is_sweep_due = self.memo.swept.is_due(cx, plan.rules().digest());
        let Some(writable) = self.writable(pass, is_sweep_due)? else {
            *self.memo = TemplateMemo { swept: self.memo.swept, ..TemplateMemo::default() };
            return Ok(());
        };
        self.follow_the_crd(writable.served);
        let is_unchanged = self.memo.settled == Some(self.inputs(writable.version, writable.rule_digest));
        if is_unchanged && !cx.has_passed(self.memo.recheck_at) {
            pass.step.recheck(cx.time_until(self.memo.recheck_at));
            return Ok(());
        }
        self.memo.settled = None;

        let template = self.read_template(pass).await?;
        if !binding.schedules(&template.value) {
            *self.memo = TemplateMemo::default();
            return Ok(());
        }
        let mut aggregator = Aggregator {
            watched: self.watched,
            collection: self.collection,
            served: writable.served,
            template,
            rule_digest: writable.rule_digest,
            unmerges: plan.unmerges && is_sweep_due,
            echo: None,
        };
        // A rule that fails for good leaves nothing to do either, so the memo is brought up to date whatever comes of this.
        let result = self.aggregate_and_store(pass, &mut aggregator).await;
        pass.end(result);

        // Vitals' own rules read the clock only to date a transition, so time alone changes nothing of theirs.
        pass.read_clock &= plan.rules().aggregate.provider == Provider::Script;
        self.memo.recheck_at = pass.schedule_recheck();
        if pass.step.progress == Progress::Done && pass.step.requeue_after.is_none() {
            self.memo.settled = Some(self.inputs(&aggregator.template.version, writable.rule_digest));
            self.memo.swept = Swept::by(cx, plan.rules().digest());
        }
        Ok(())
    }

    /// `None` if there is no template, or its status is not Vitals' to write. Stops while the template cannot be seen.
    fn writable(&mut self, pass: &mut Pass<'_, impl Writer>, is_sweep_due: bool) -> Result<Option<Writable<'a>>, Stop> {
        let Some(rule_digest) = self.watched.plan.owned_now(is_sweep_due).aggregate else { return Ok(None) };
        report_unserved(pass, &mut self.memo.problems, self.watched);
        match &self.watched.template {
            Presence::Present { version, served, .. } => Ok(Some(Writable { version, served, rule_digest })),
            Presence::Absent | Presence::Unwatched => Ok(None),
            Presence::Listing(_) => Err(Stop::Waiting),
            Presence::Unserved(_) | Presence::Unreachable(_) => Err(Stop::Blocked),
            Presence::Forbidden(message) => {
                let reason = Reason::AggregateStatusFailed;
                pass.report(&mut self.memo.problems, reason, Some(Notice::refused(reason, message)));
                self.memo.settled = None;
                Err(Stop::Blocked)
            }
        }
    }

    async fn read_template(&mut self, pass: &mut Pass<'_, impl Writer>) -> Result<Object, Stop> {
        if let Some(template) = self.already_read.take() {
            return Ok(template);
        }
        let read = pass.io.get(None, &self.watched.binding.template).await;
        if matches!(read, Err(ReadError::Unreadable)) {
            pass.report(&mut self.memo.problems, Reason::AggregateStatusFailed, Some(Notice::unreadable_template()));
        }
        Ok(read?)
    }

    /// A changed CRD may now keep or allow what it did not before.
    fn follow_the_crd(&mut self, served: &Served) {
        let problems = &self.memo.problems;
        let was_in_the_way = problems.has(Reason::StatusFieldsPruned) || problems.has(Reason::AggregateStatusFailed);
        if was_in_the_way && self.memo.discoveries != served.discoveries {
            self.memo.settled = None;
            self.memo.store.forget_baseline();
        }
        self.memo.discoveries = served.discoveries;
    }

    /// A digest of all that the status depends on, with the template at `version`.
    fn inputs(&self, version: &Version, rule_digest: u64) -> u64 {
        let WatchedBinding { binding, plan, .. } = self.watched;
        digest_of(&(version, &binding.template_uid, self.collection.digest, rule_digest, &plan.rules().retain.digest))
    }

    async fn aggregate_and_store(
        &mut self,
        pass: &mut Pass<'_, impl Writer>,
        aggregator: &mut Aggregator<'a>,
    ) -> Result<(), Stop> {
        // Where Karmada reflects the members' status, only the conventional field is taken for an echo.
        let reflects = self.watched.plan.owned_during_sweep().reflect.is_some();
        aggregator.learn_echo(pass, if reflects { self.works } else { &[] }).await?;
        let store = TemplateStore {
            aggregator,
            works: self.works,
            memo: &mut self.memo.store,
            problems: &mut self.memo.problems,
        };
        store.run(pass).await
    }
}
