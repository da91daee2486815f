//! The one path by which rules are run, for the controller and for the commands that explain it.

mod local;
mod pool;
mod rules;
mod webhook;

use std::{sync::Arc, time::Instant};

pub(crate) use local::Local;
pub(crate) use rules::Rules;
use vitals_core::{
    Operation,
    decide::{Answer, Failure, Reply, Run, Run as Input},
};
use vitals_interpreter::{Limits, Rule};

use crate::{client::Client, telemetry::Metrics};

pub(crate) struct Evaluator {
    local: Arc<Local>,
    webhooks: webhook::Caller,
    metrics: Option<Arc<Metrics>>,
}

impl Evaluator {
    /// `control_plane` is asked for the Services that webhooks name.
    pub(crate) fn new(limits: Limits, control_plane: Client, metrics: Option<Arc<Metrics>>) -> Self {
        Self { local: Arc::new(Local::new(limits)), webhooks: webhook::Caller::new(control_plane), metrics }
    }

    pub(crate) async fn run(&self, rules: &Arc<Rules>, run: Run) -> Reply {
        let (operation, started) = (run.operation, Instant::now());
        let evaluation = async {
            match rules.of(operation) {
                Rule::Webhook(webhook) if operation != Operation::Retain => {
                    (Answer::new(self.webhooks.call(webhook, operation, &run).await, false), started.elapsed())
                }
                Rule::Script(_) => {
                    let (local, own, span) = (self.local.clone(), rules.clone(), tracing::Span::current());
                    let timed = pool::run(&rules.threads, move || {
                        let started = Instant::now();
                        (span.in_scope(|| local.run(&own, &run)), started.elapsed())
                    });
                    let crashed = || {
                        (Answer::new(Err(Failure::Final("the interpreter crashed".into())), false), started.elapsed())
                    };
                    timed.await.unwrap_or_else(crashed)
                }
                _ => (self.local.run(rules, &run), started.elapsed()),
            }
        };
        let Some((answer, took)) = rules.superseded.run_until_cancelled(evaluation).await else {
            return Reply::Superseded;
        };
        if let Some(metrics) = self.metrics.as_ref().filter(|_| operation != Operation::Retain) {
            metrics.evaluation(&rules.summary.kind, operation, answer.result.is_ok(), took);
        }
        Reply::Answer(answer)
    }
}
