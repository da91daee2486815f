//! Running the rules that need no network: scripts, policies and built-in rules.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;
use vitals_core::{
    evaluation::{Aggregation, Answer, Evaluation, Failure, Question, WhichRules},
    schema::Schema,
    text::printable,
};
use vitals_interpreter::{Call, Error, HookAnswer, Interpreter, Judging, Limits, Merging, Rule, merge, observed};

use super::{rules::Rules, schemas::Declared};

/// Runs rules on the calling thread.
pub struct Local {
    interpreter: Interpreter,
    /// The digests of the scripts that have been warned about. One warning serves for all of a script's objects.
    warned: Mutex<HashSet<Arc<str>>>,
}

/// One evaluation, with the rules that answer it.
struct Asked<'a> {
    interpreter: &'a Interpreter,
    rules: &'a Rules,
    /// The one of them for the question's operation.
    rule: &'a Rule,
    evaluation: &'a Evaluation,
    declared: &'a Declared,
}

impl Local {
    /// Scripts run within these `limits`.
    pub fn new(limits: Limits) -> Self {
        Self { interpreter: Interpreter::new(limits), warned: Mutex::default() }
    }

    /// What the control plane has `declared` of the kind matters to a merge, and to a verdict with no status
    /// subresource.
    pub fn run(&self, in_force: &Rules, evaluation: &Evaluation, declared: &Declared) -> Answer {
        let accepted = match &evaluation.rules {
            WhichRules::Accepted(source) => Some(in_force.stand_in(source)),
            WhichRules::InForce | WhichRules::BeforeEdit => None,
        };
        let rules = accepted.as_deref().unwrap_or(in_force);
        let rule = rules.of(evaluation.question.operation());
        let mut call = Call::at(evaluation.now);
        if let Question::Aggregate(aggregation) = &evaluation.question {
            call = call.under(aggregation.placement_state.clone());
        }
        let answer = Asked { interpreter: &self.interpreter, rules, rule, evaluation, declared }.answer(&mut call);
        self.log(rule, evaluation, &call);
        Answer { read_clock: call.read_clock(), repeats: call.repeats(), ..answer }
    }

    /// Logs what a script has printed, and what the interpreter has to warn of.
    fn log(&self, rule: &Rule, evaluation: &Evaluation, call: &Call) {
        let operation = evaluation.question.operation();
        let name = || printable(evaluation.object["metadata"]["name"].as_str().unwrap_or_default());
        for line in &call.printed {
            tracing::debug!(%rule, %operation, object = %name(), "print: {}", printable(line));
        }
        if !call.warnings.is_empty()
            && let Some(digest) = rule.digest()
            && self.warned.lock().insert(digest.clone())
        {
            tracing::warn!(%rule, %operation, object = %name(), "{}", printable(&call.warnings.join("; ")));
        }
    }
}

fn answer_with(result: Result<Value, Error>) -> Answer {
    result.map_err(|error| Failure::Final(error.to_string())).into()
}

impl Asked<'_> {
    fn answer(&self, call: &mut Call) -> Answer {
        let Self { interpreter, rule, .. } = *self;
        let object = &self.evaluation.object;
        match &self.evaluation.question {
            Question::Reflect => answer_with(interpreter.reflect(rule, object, call).map(Option::unwrap_or_default)),
            Question::Health => answer_with(interpreter.health(rule, object, call).map(Value::Bool)),
            Question::Verdict { users_health } => self.verdict(users_health.as_ref(), call),
            Question::Aggregate(aggregation) => self.aggregate(aggregation, call),
            Question::Retain { observed } => match rule {
                Rule::Script(script) => answer_with(interpreter.retain(script, object, observed, call)),
                _ => answer_with(Ok(Value::clone(object))),
            },
            Question::RetainsStatus => {
                let may_retain = match rule {
                    Rule::Script(script) => interpreter.may_retain_status(script, object),
                    Rule::Webhook(_) => true,
                    Rule::Builtin(_) | Rule::Default => false,
                };
                answer_with(Ok(may_retain.into()))
            }
        }
    }

    fn verdict(&self, users_health: Option<&Result<bool, String>>, call: &mut Call) -> Answer {
        let object = &self.evaluation.object;
        let declares_status = if self.evaluation.served.has_status {
            Some(true)
        } else {
            self.declared.schema.as_ref().map(Schema::declares_status)
        };
        let hook_answer = users_health
            .map(|health| HookAnswer { rule: self.rule, healthy: health.as_ref().copied().map_err(String::as_str) });
        let judging = Judging { object, declares_status, check: self.rules.check(), hook_answer };
        let verdict = self.interpreter.verdict(&judging, call);
        let result = if verdict.reason == Judging::RULE_FAILED {
            Err(Failure::Final(verdict.message.clone()))
        } else {
            Ok(observed(object).into())
        };
        Answer { verdict: Some(verdict), ..result.into() }
    }

    fn aggregate(&self, aggregation: &Aggregation, call: &mut Call) -> Answer {
        let template = &self.evaluation.object;
        let result = if self.rules.summary.merges() {
            let merging = Merging {
                template,
                items: &aggregation.items,
                copy_verdicts: &aggregation.verdicts,
                schema: if self.declared.native { None } else { self.declared.schema.as_ref() },
                divided: aggregation.divided,
                beside_karmada: self.rules.beside_karmada,
            };
            merge(&merging, call)
        } else {
            self.interpreter.aggregate_status(self.rule, template, &aggregation.items, call)
        };
        let second_choice = match (self.rule, &result) {
            (Rule::Builtin(builtin), Ok(status)) => builtin.second_choice(status),
            _ => None,
        };
        Answer { second_choice, ..answer_with(result) }
    }
}
