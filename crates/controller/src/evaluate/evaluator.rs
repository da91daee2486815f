//! Sending each evaluation where it has to run, and timing it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use vitals_client::Client;
use vitals_core::{
    Operation,
    decide::Superseded,
    evaluation::{Answer, Evaluation, Failure, Question, WhichRules},
};
use vitals_interpreter::{Limits, Rule, Webhook};

use super::{
    local::Local,
    rules::Rules,
    schemas::{Declared, Schemas},
    webhook::Caller,
};
use crate::telemetry::Metrics;

/// Runs any rule without holding up the I/O thread.
pub struct Evaluator {
    local: Arc<Local>,
    webhooks: Caller,
    /// The schemas of the control plane's kinds.
    pub schemas: Arc<Schemas>,
    metrics: Option<Arc<Metrics>>,
}

/// An answer, and how long its rule ran. The wait for a thread does not count.
struct TimedAnswer {
    answer: Answer,
    took: Duration,
}

impl TimedAnswer {
    fn since(started: Instant, answer: impl Into<Answer>) -> Self {
        Self { answer: answer.into(), took: started.elapsed() }
    }
}

/// Where an evaluation runs.
enum Venue<'a> {
    /// Vitals' own rules are quick.
    Here,
    /// What users have written may take as long as its limits allow.
    Pool,
    Webhook(&'a Webhook),
}

impl Evaluator {
    /// `control_plane` is asked for the Services that webhooks name.
    pub fn new(limits: Limits, control_plane: Client, schemas: Arc<Schemas>, metrics: Option<Arc<Metrics>>) -> Self {
        Self { local: Arc::new(Local::new(limits)), webhooks: Caller::new(control_plane), schemas, metrics }
    }

    /// Answers by the kind's `rules`, unless those are replaced meanwhile.
    pub async fn run(&self, rules: &Arc<Rules>, evaluation: Evaluation) -> Result<Answer, Superseded> {
        let label = metric_label(rules, &evaluation);
        let timed = rules.superseded.run_until_cancelled(self.answer(rules, evaluation)).await.ok_or(Superseded)?;
        if let (Some(metrics), Some(label)) = (&self.metrics, label) {
            metrics.evaluation(&rules.summary.kind, label, timed.answer.result.is_ok(), timed.took);
        }
        Ok(timed.answer)
    }

    async fn answer(&self, rules: &Arc<Rules>, evaluation: Evaluation) -> TimedAnswer {
        let started = Instant::now();
        let declared = match self.declared(rules, &evaluation).await {
            Ok(declared) => declared,
            Err(failure) => return TimedAnswer::since(started, Err(failure)),
        };
        let venue = venue(rules, &evaluation);
        if let Venue::Webhook(webhook) = venue {
            return TimedAnswer::since(started, Box::pin(self.webhooks.call(webhook, &evaluation)).await);
        }

        let local = self.local.clone();
        let own_rules = rules.clone();
        let span = tracing::Span::current();
        let run = move || {
            let _entered = span.enter();
            let started = Instant::now();
            let answer = local.run(&own_rules, &evaluation, declared.as_deref().unwrap_or(&Declared::default()));
            TimedAnswer::since(started, answer)
        };
        if matches!(venue, Venue::Here) {
            return run();
        }
        let crashed = || TimedAnswer::since(started, Err(Failure::Final("the interpreter crashed".into())));
        rules.threads.run(run).await.unwrap_or_else(crashed)
    }

    /// What the control plane declares of the kind, if the evaluation depends on that.
    async fn declared(&self, rules: &Rules, evaluation: &Evaluation) -> Result<Option<Arc<Declared>>, Failure> {
        let Evaluation { kind, served, .. } = evaluation;
        // Kubernetes' own groups have no dot, and their schemas are large and say nothing that is needed here.
        if !kind.group().contains('.') {
            return Ok(None);
        }
        let discoveries = match evaluation.question {
            Question::Aggregate(_) if rules.summary.merges() => served.discoveries,
            // The count is a member's here, and says nothing of the control plane's schema.
            Question::Verdict { .. } if !served.has_status => 0,
            _ => return Ok(None),
        };
        match Box::pin(self.schemas.of(kind, discoveries)).await {
            Ok(declared) => Ok(Some(declared)),
            Err(error) => Err(Failure::Unanswered(format!("cannot read the schema of {kind}: {error}"))),
        }
    }
}

fn venue<'a>(rules: &'a Rules, evaluation: &Evaluation) -> Venue<'a> {
    if matches!(evaluation.rules, WhichRules::Accepted(_)) {
        return Venue::Pool;
    }
    if matches!(evaluation.question, Question::Verdict { .. }) {
        return if rules.check().is_some() { Venue::Pool } else { Venue::Here };
    }
    let operation = evaluation.question.operation();
    match rules.of(operation) {
        Rule::Script(_) => Venue::Pool,
        // A webhook's Retain is Karmada's to call.
        Rule::Webhook(webhook) if operation != Operation::Retain => Venue::Webhook(webhook),
        Rule::Webhook(_) | Rule::Builtin(_) | Rule::Default => Venue::Here,
    }
}

/// The `operation` that the metrics count an evaluation under, if they count it.
fn metric_label(rules: &Rules, evaluation: &Evaluation) -> Option<&'static str> {
    if matches!(evaluation.rules, WhichRules::Accepted(_)) {
        return None;
    }
    match &evaluation.question {
        Question::Verdict { .. } => Some("Verdict"),
        Question::Aggregate(_) if rules.summary.merges() => Some("Merge"),
        Question::Retain { .. } | Question::RetainsStatus => None,
        question => Some(question.operation().name()),
    }
}
