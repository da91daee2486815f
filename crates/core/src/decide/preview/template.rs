//! The template stage, with nothing stored.

#![expect(async_fn_in_trait, reason = "every implementation runs on one thread, so no future has to be Send")]

use serde_json::Value;

use super::prediction::Aggregated;
use crate::{
    Kind,
    decide::{
        binding::Collection,
        io::{Object, Reader},
        pass::Pass,
        problems::Problems,
        snapshot::{Presence, WatchedBinding, WatchedWork},
        step::Stop,
        template::{Aggregator, report_unserved},
    },
    evaluation::Answer,
    json,
};

/// What a preview has in place of a [`Writer`](crate::decide::Writer).
pub trait DryRun: Reader {
    /// What the API server would keep of `status`, if that were written to a template of `kind` that has `stored`.
    async fn kept_status(&self, kind: &Kind, status: &Value, stored: &Value) -> Value;
}

/// One template on its way through a preview.
pub(super) struct TemplatePreview<'a, Io> {
    pub(super) pass: Pass<'a, Io>,
    pub(super) watched: &'a WatchedBinding,
    pub(super) works: &'a [WatchedWork],
    pub(super) collection: &'a Collection,
    /// Whether the rules are an edit of the ones in force.
    pub(super) is_edit: bool,
}

impl<'a, Io: DryRun> TemplatePreview<'a, Io> {
    /// `None` unless a rule aggregates the template, and it is there.
    pub(super) async fn run(&mut self, already_read: Option<Object>) -> Option<Aggregated> {
        let WatchedBinding { binding, plan, template: presence } = self.watched;
        let rule_digest = plan.owned().aggregate?;
        report_unserved(&mut self.pass, &mut Problems::default(), self.watched);
        let Presence::Present { served, .. } = presence else { return None };
        let template = match already_read {
            Some(template) => template,
            None => self.pass.io.get(None, &binding.template).await.ok()?,
        };
        if !binding.schedules(&template.value) {
            return None;
        }
        let aggregator = Aggregator {
            watched: self.watched,
            collection: self.collection,
            served,
            template,
            rule_digest,
            unmerges: plan.unmerges,
            echo: None,
        };
        Some(self.aggregate(aggregator).await.unwrap_or_default())
    }

    async fn aggregate(&mut self, mut aggregator: Aggregator<'a>) -> Result<Aggregated, Stop> {
        let problems = &mut Problems::default();
        aggregator.learn_echo(&mut self.pass, self.works).await?;
        let stored = aggregator.stored_status();
        let mut aggregated = Aggregated { stored: stored.clone(), ..Aggregated::default() };
        let answer = aggregator.answer(&mut self.pass).await?;
        let result = match &answer.result {
            Ok(result) => result,
            Err(failure) => {
                let former = self.former_answer(&aggregator).await?;
                aggregated.failed_before = former.is_some_and(|former| former.result.is_err());
                aggregator.report_failure(&mut self.pass, problems, failure);
                return Ok(aggregated);
            }
        };
        // A rule that reads the clock may give the stored status only by chance, and still has a field that moves.
        if json::same(result, stored) && !answer.read_clock {
            aggregated.computed = Some(result.clone());
            return Ok(aggregated);
        }

        let former = self.former_answer(&aggregator).await?;
        aggregated.moved = former.as_ref().is_some_and(|former| !former.gives(result));
        let moving = aggregator.find_moving(&mut self.pass, problems, &answer, result).await?;
        let kind = &self.watched.binding.template.kind;
        if let Some(Answer { result: Ok(former_result), .. }) = &former {
            let former_kept = self.pass.io.kept_status(kind, former_result, stored).await;
            aggregated.follows_items = moving.explains(stored, &former_kept);
        }
        let kept = self.pass.io.kept_status(kind, result, stored).await;
        aggregator.report_pruned(&mut self.pass, problems, result, &kept);
        aggregated.stale = moving.calls_for_write(stored, result, aggregated.moved)
            && moving.calls_for_write(stored, &kept, aggregated.moved);
        aggregated.unretained = aggregated.stale && !aggregator.is_safe_to_write(&mut self.pass, problems).await?;
        aggregated.computed = Some(kept);
        Ok(aggregated)
    }

    /// The answer before the members or the rules changed, if either has.
    async fn former_answer(&mut self, aggregator: &Aggregator<'_>) -> Result<Option<Answer>, Stop> {
        if !self.is_edit && !self.collection.collected.items_changed {
            return Ok(None);
        }
        aggregator.former_answer(&mut self.pass).await.map(Some)
    }
}
