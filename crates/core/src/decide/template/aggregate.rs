//! Running a template's aggregation: on its inputs as they are, as they were, and as a write would leave them.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use crate::{
    Kind, StatusItem,
    decide::{
        binding::Collection,
        io::{Object, Reader},
        pass::Pass,
        problems::Problems,
        snapshot::{Manifest, Presence, WatchedBinding, WatchedWork},
        step::Stop,
    },
    evaluation::{Aggregation, Answer, Evaluation, Failure, Question, Served, WhichRules},
    generation, json,
    notice::{Notice, Reason},
    rules::Provider,
    schema,
    settle::{self, Echo, Moving},
};

/// One template, with all that its status is aggregated from.
pub(in crate::decide) struct Aggregator<'a> {
    pub(in crate::decide) watched: &'a WatchedBinding,
    pub(in crate::decide) collection: &'a Collection,
    pub(in crate::decide) served: &'a Arc<Served>,
    pub(in crate::decide) template: Object,
    /// The digest of the rule.
    pub(in crate::decide) rule_digest: u64,
    /// Whether a merged status is to be taken back first.
    pub(in crate::decide) unmerges: bool,
    /// For a kind with no status subresource, how its generation comes back from the members.
    pub(in crate::decide) echo: Option<Echo>,
}

/// What one run of the rule is given.
pub(super) struct RuleInputs {
    pub(super) template: Arc<Value>,
    pub(super) items: Arc<[StatusItem]>,
    pub(super) now: Timestamp,
    pub(super) rules: WhichRules,
}

impl Aggregator<'_> {
    fn kind(&self) -> &Kind {
        &self.watched.binding.template.kind
    }

    pub(in crate::decide) fn stored_status(&self) -> &Value {
        &self.template.value["status"]
    }

    pub(super) fn generation(&self) -> i64 {
        generation::of(&self.template.value).unwrap_or(0)
    }

    /// The inputs as they are.
    pub(super) fn inputs(&self, now: Timestamp) -> RuleInputs {
        let template = self.template.value.clone();
        RuleInputs { template, items: self.collection.items.clone(), now, rules: WhichRules::InForce }
    }

    /// The rule's answer on the inputs as they are.
    pub(in crate::decide) async fn answer(&self, pass: &mut Pass<'_, impl Reader>) -> Result<Answer, Stop> {
        self.answer_to(pass, self.inputs(pass.cx.clock)).await
    }

    /// The answer before the members changed, and by the rules before an edit.
    pub(in crate::decide) async fn former_answer(&self, pass: &mut Pass<'_, impl Reader>) -> Result<Answer, Stop> {
        let items = self.watched.binding.for_every_cluster(&self.collection.collected.stored);
        self.answer_to(pass, RuleInputs { items, rules: WhichRules::BeforeEdit, ..self.inputs(pass.cx.clock) }).await
    }

    pub(super) async fn answer_to(&self, pass: &mut Pass<'_, impl Reader>, inputs: RuleInputs) -> Result<Answer, Stop> {
        // What follows a merge is the next rule's result. Where nobody would keep that up to date, it is no status.
        let rules = self.watched.plan.rules();
        let is_kept_up = rules.karmada_aggregates || pass.cx.settings.replaces_binding_status;
        if self.unmerges && (rules.aggregate.provider == Provider::Default || !is_kept_up) {
            return Ok(Ok(Value::Null).into());
        }
        pass.evaluate(self.evaluation(inputs)).await
    }

    fn evaluation(&self, inputs: RuleInputs) -> Evaluation {
        let is_unmerged = self.unmerges && matches!(inputs.rules, WhichRules::InForce);
        let aggregation = Aggregation {
            items: inputs.items,
            placement_state: self.collection.placement_state.clone(),
            verdicts: self.collection.verdicts_to_merge(self.generation()),
            divided: self.watched.binding.divided,
        };
        Evaluation {
            kind: self.kind().clone(),
            served: self.served.clone(),
            question: Question::Aggregate(aggregation),
            object: if is_unmerged { Arc::new(unmerged(self.kind(), &inputs.template)) } else { inputs.template },
            now: inputs.now,
            rules: inputs.rules,
        }
    }

    /// Another question about an object of the template's kind.
    fn ask(&self, question: Question, object: Arc<Value>, now: Timestamp) -> Evaluation {
        let kind = self.kind().clone();
        Evaluation { kind, served: self.served.clone(), question, object, now, rules: WhichRules::InForce }
    }

    /// With no status subresource, finds where the template's generation comes back: by reflecting its object in one
    /// of these `works`, before and after Karmada applies it again.
    pub(in crate::decide) async fn learn_echo(
        &mut self,
        pass: &mut Pass<'_, impl Reader>,
        works: &[WatchedWork],
    ) -> Result<(), Stop> {
        if self.served.has_status {
            return Ok(());
        }
        let template = &self.watched.binding.template;
        let is_copy = |manifest: &Manifest| manifest.object == *template && manifest.is_present();
        let mut learnt = Vec::new();
        if let Some(watched) = works.iter().find(|watched| watched.manifests.iter().any(is_copy)) {
            let member = pass.io.get(Some(&watched.work.cluster), template).await?.value;
            let reapplied = Arc::new(settle::after_reapply(&member));
            let before = pass.evaluate(self.ask(Question::Reflect, member, pass.cx.clock)).await?;
            let after = pass.evaluate(self.ask(Question::Reflect, reapplied, pass.cx.clock)).await?;
            if let (Ok(before), Ok(after)) = (&before.result, &after.result) {
                learnt = json::differences(before, after);
            }
        }
        self.echo = Some(Echo::new(learnt));
        Ok(())
    }

    /// Finds the fields of `status`, which is the result in `answer`, that would differ again once it is written. Tells
    /// of them.
    pub(in crate::decide) async fn find_moving(
        &self,
        pass: &mut Pass<'_, impl Reader>,
        problems: &mut Problems,
        answer: &Answer,
        status: &Value,
    ) -> Result<Moving, Stop> {
        let is_known_to_settle = answer.repeats && self.echo.is_none();
        let moving = if is_known_to_settle { Moving::default() } else { self.rerun(pass, status).await? };
        let notice = Notice::moving(&self.watched.plan.rules().aggregate, self.rule_digest, moving.paths());
        pass.report(problems, Reason::StatusDoesNotSettle, notice);
        Ok(moving)
    }

    /// Runs the rule on the template with `status` written, then once the members have echoed that, then later.
    async fn rerun(&self, pass: &mut Pass<'_, impl Reader>, status: &Value) -> Result<Moving, Stop> {
        let clock = pass.cx.clock;
        let template = Arc::new(match self.echo {
            Some(_) => settle::after_main_resource_write(&self.template.value, status),
            None => settle::after_status_write(&self.template.value, status),
        });
        let after_write = || RuleInputs { template: template.clone(), ..self.inputs(clock) };

        let written = self.answer_to(pass, after_write()).await?;
        let mut results: Vec<_> = written.result.iter().cloned().collect();
        if let Some(echo) = &self.echo {
            let items = echo.caught_up(&self.collection.items, self.generation().saturating_add(1)).into();
            let echoed = self.answer_to(pass, RuleInputs { items, ..after_write() }).await?;
            results.extend(echoed.result.ok());
        }
        let mut moving = Moving::between(status, results);
        if written.read_clock {
            let later = pass.evaluate_later(&self.evaluation(after_write())).await?;
            moving.add_clock_fields(written.result.ok(), later);
        }
        Ok(moving)
    }

    /// Whether a write leaves the members' status alone, and tells if not.
    ///
    /// A write through the main resource makes Karmada apply the manifest again, which erases a status that is not
    /// retained.
    pub(in crate::decide) async fn is_safe_to_write(
        &self,
        pass: &mut Pass<'_, impl Reader>,
        problems: &mut Problems,
    ) -> Result<bool, Stop> {
        let is_safe = self.served.has_status || {
            let evaluation = self.ask(Question::RetainsStatus, self.template.value.clone(), pass.cx.clock);
            matches!(pass.evaluate(evaluation).await?.result, Ok(Value::Bool(true)))
        };
        let notice = if is_safe { None } else { Some(Notice::unretained(&self.served.resource)) };
        pass.report(problems, Reason::AggregateStatusFailed, notice);
        Ok(is_safe)
    }

    pub(in crate::decide) fn report_failure(
        &self,
        pass: &mut Pass<'_, impl Reader>,
        problems: &mut Problems,
        failure: &Failure,
    ) {
        let reason = Reason::AggregateStatusFailed;
        pass.report(problems, reason, Some(Notice::failed(reason, &self.watched.plan.rules().aggregate, failure)));
    }

    /// Tells of the fields that the API server drops, if it has `kept` less than was `sent`.
    pub(in crate::decide) fn report_pruned(
        &self,
        pass: &mut Pass<'_, impl Reader>,
        problems: &mut Problems,
        sent: &Value,
        kept: &Value,
    ) {
        let lost = if json::same(sent, kept) { Vec::new() } else { schema::lost(self.kind(), sent, kept) };
        pass.report(problems, Reason::StatusFieldsPruned, Notice::pruned(&self.served.resource, self.kind(), &lost));
    }
}

/// Tells if the control plane has the template's kind, but not at its version.
pub(in crate::decide) fn report_unserved(
    pass: &mut Pass<'_, impl Reader>,
    problems: &mut Problems,
    watched: &WatchedBinding,
) {
    let is_unserved = matches!(watched.template, Presence::Unserved(_));
    let notice = is_unserved.then(|| Notice::unserved("the control plane", &watched.binding.template.kind));
    pass.report(problems, Reason::VersionNotServed, notice);
}

/// The template without what a merge has written. Of Kubernetes' own kinds the next rule writes the rest again, and a
/// Job's conditions cannot be taken back.
fn unmerged(kind: &Kind, template: &Value) -> Value {
    let mut status = if schema::is_typed(kind) { template["status"].clone() } else { Value::Null };
    if kind.name() != "Job"
        && let Some(fields) = status.as_object_mut()
    {
        fields.remove("conditions");
    }
    let mut unmerged = template.as_object().cloned().unwrap_or_default();
    unmerged.insert("status".into(), status);
    unmerged.into()
}
