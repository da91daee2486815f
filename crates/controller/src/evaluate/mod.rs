//! The one path by which rules are run, for the controller and for the commands that explain it.

mod local;
mod member;
mod rules;
mod template;
mod webhook;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
pub(crate) use member::Judgement;
pub(crate) use rules::{OPERATIONS, Rules};
use serde_json::Value;
pub(crate) use template::{Aggregation, fields, is_empty, is_typed, pruned};
use vitals_core::{Operation, StatusItem};
use vitals_interpreter::{Limits, Rule};

use crate::{client::Client, metrics::Metrics};

/// Why a rule gave no result.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// It will fail again on the same input.
    #[error("{0}")]
    Final(String),
    /// A webhook gave a wrong answer, and may give a better one later.
    #[error("{0}")]
    Rejected(String),
    /// A webhook gave no answer, which says nothing about the object.
    #[error("{0}")]
    Unanswered(String),
}

impl Failure {
    pub(crate) fn may_pass(&self) -> bool {
        !matches!(self, Self::Final(_))
    }
}

/// A newer edit has replaced the rules, so their result is not wanted.
#[derive(Debug)]
pub(crate) struct Superseded;

/// What one run of a rule gave: a status, null for none, or a boolean for health.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub(crate) value: Value,
    pub(crate) read_clock: bool,
}

pub(crate) type Outcome = Result<Result<Answer, Failure>, Superseded>;

/// What a rule is run on.
#[derive(Clone)]
struct Input {
    object: Arc<Value>,
    items: Arc<[StatusItem]>,
    now: Timestamp,
}

pub(crate) struct Evaluator {
    local: Arc<local::Local>,
    webhooks: webhook::Caller,
    metrics: Option<Arc<Metrics>>,
}

impl Evaluator {
    /// `control_plane` is asked for the Services that webhooks name.
    pub(crate) fn new(limits: Limits, control_plane: Client, metrics: Option<Arc<Metrics>>) -> Self {
        Self { local: Arc::new(local::Local::new(limits)), webhooks: webhook::Caller::new(control_plane), metrics }
    }

    async fn run(&self, rules: &Rules, operation: Operation, input: Input) -> Outcome {
        let rule = rules.of(operation);
        let (result, took) = match rule {
            Rule::Webhook(webhook) => {
                let started = Instant::now();
                let value = rules.unless_superseded(self.webhooks.call(webhook, operation, &input)).await?;
                (value.map(|value| Answer { value, read_clock: false }), started.elapsed())
            }
            Rule::Script(_) => {
                let (local, rule) = (self.local.clone(), rule.clone());
                let run = rules.off_thread(move || local.run_script(&rule, operation, &input)).await?;
                run.unwrap_or_else(|| (Err(Failure::Final("the interpreter crashed".into())), Duration::ZERO))
            }
            Rule::Builtin(_) | Rule::Default => self.local.run(rule, operation, &input),
        };
        if let Some(metrics) = &self.metrics {
            metrics.evaluation(&rules.kind, operation, result.is_ok(), took);
        }
        Ok(result)
    }
}
