//! The one path by which rules are run, for the controller and for the commands that explain it.

mod local;
mod pool;
mod rules;
mod schemas;
mod webhook;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

pub use local::Local;
pub use rules::Rules;
pub use schemas::{Declared, Schemas};
use vitals_core::{
    Operation,
    decide::{Answer, Failure, Reply, Run, Run as Input},
};
use vitals_interpreter::{Limits, Rule};

use crate::telemetry::Metrics;
use vitals_client::Client;

pub struct Evaluator {
    local: Arc<Local>,
    webhooks: webhook::Caller,
    pub schemas: Arc<Schemas>,
    metrics: Option<Arc<Metrics>>,
}

impl Evaluator {
    /// `control_plane` is asked for the Services that webhooks name.
    pub fn new(limits: Limits, control_plane: Client, schemas: Arc<Schemas>, metrics: Option<Arc<Metrics>>) -> Self {
        Self { local: Arc::new(Local::new(limits)), webhooks: webhook::Caller::new(control_plane), schemas, metrics }
    }

    pub async fn run(&self, rules: &Arc<Rules>, run: Run) -> Reply {
        let name = match run.operation {
            _ if run.instead.is_some() => None,
            _ if run.verdict => Some("Verdict"),
            Operation::AggregateStatus if rules.summary.merges() => Some("Merge"),
            Operation::Retain => None,
            operation => Some(operation.name()),
        };
        let Some((answer, took)) = rules.superseded.run_until_cancelled(self.timed(rules, run)).await else {
            return Reply::Superseded;
        };
        if let Some((metrics, name)) = self.metrics.as_ref().zip(name) {
            metrics.evaluation(&rules.summary.kind, name, answer.result.is_ok(), took);
        }
        Reply::Answer(answer)
    }

    async fn timed(&self, rules: &Arc<Rules>, run: Run) -> (Answer, Duration) {
        let (operation, started) = (run.operation, Instant::now());
        let failed = |failure| (Answer::new(Err(failure), false), started.elapsed());
        let merges = operation == Operation::AggregateStatus && rules.summary.merges();
        // Kubernetes' own groups have no dot, and their schemas are large and say nothing that is needed here.
        let declared = if (merges || (run.verdict && !run.served.has_status)) && run.kind.group().contains('.') {
            match Box::pin(self.schemas.of(&run.kind, if merges { run.served.discoveries } else { 0 })).await {
                Ok(declared) => Some(declared),
                Err(error) => {
                    return failed(Failure::Unanswered(format!("cannot read the schema of {}: {error}", run.kind)));
                }
            }
        } else {
            None
        };
        let scripted = match rules.of(operation) {
            _ if run.instead.is_some() => true,
            _ if run.verdict => rules.coverage.as_ref().is_some_and(|coverage| coverage.check.is_some()),
            Rule::Webhook(webhook) if operation != Operation::Retain => {
                return (
                    Answer::new(Box::pin(self.webhooks.call(webhook, operation, &run)).await, false),
                    started.elapsed(),
                );
            }
            rule => matches!(rule, Rule::Script(_)),
        };
        let (local, own, span) = (self.local.clone(), rules.clone(), tracing::Span::current());
        let work = move || {
            let started = Instant::now();
            (
                span.in_scope(|| local.run(&own, &run, declared.as_deref().unwrap_or(&Declared::default()))),
                started.elapsed(),
            )
        };
        if !scripted {
            return work();
        }
        rules.threads.run(work).await.unwrap_or_else(|| failed(Failure::Final("the interpreter crashed".into())))
    }
}
