//! Running the rules that need no network: scripts and built-in rules.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;
use vitals_core::{
    Operation,
    decide::{Answer, Failure, Run},
    schema::Schema,
    text::printable,
};
use vitals_interpreter::{Call, HookAnswer, Interpreter, Judging, Limits, Merging, Rule, merge, observed};

use super::{Declared, Rules};

pub struct Local {
    interpreter: Interpreter,
    /// The digests of the scripts that have been warned about. One warning serves for all of a script's objects.
    warned: Mutex<HashSet<Arc<str>>>,
}

impl Local {
    pub fn new(limits: Limits) -> Self {
        Self { interpreter: Interpreter::new(limits), warned: Mutex::default() }
    }

    /// What the control plane has `declared` of the kind matters to a merge, and to a verdict with no status subresource.
    pub fn run(&self, rules: &Rules, run: &Run, declared: &Declared) -> Answer {
        let stand_in = rules.stand_in(run.instead.as_ref());
        let rules = stand_in.as_deref().unwrap_or(rules);
        let Run { operation, object, items, .. } = run;
        let (interpreter, rule, mut call) =
            (&self.interpreter, rules.of(*operation), Call::at(run.now).under(run.placement_state.clone()));
        let mut verdict = None;
        let result = match (operation, rule) {
            _ if run.verdict => {
                let has_status =
                    run.served.has_status.then_some(true).or(declared.schema.as_ref().map(Schema::declares_status));
                let check = rules.coverage.as_ref().and_then(|coverage| coverage.check.as_deref());
                let hook_answer = run
                    .ruled
                    .as_ref()
                    .map(|said| HookAnswer { rule, healthy: said.as_ref().copied().map_err(String::as_str) });
                let judging = Judging { object, declares_status: has_status, check, hook_answer };
                verdict = Some(interpreter.verdict(&judging, &mut call));
                Ok(observed(object).into())
            }
            (Operation::AggregateStatus, _) if rules.summary.merges() => {
                let merging = Merging {
                    template: object,
                    items,
                    copy_verdicts: &run.copy_verdicts,
                    schema: declared.schema.as_ref().filter(|_| !declared.native),
                    divided: run.divided,
                    beside_karmada: rules.beside_karmada,
                };
                merge(&merging, &mut call)
            }
            (Operation::InterpretStatus, _) => {
                interpreter.reflect(rule, object, &mut call).map(Option::unwrap_or_default)
            }
            (Operation::InterpretHealth, _) => interpreter.health(rule, object, &mut call).map(Value::Bool),
            (Operation::AggregateStatus, _) => interpreter.aggregate_status(rule, object, items, &mut call),
            (_, Rule::Script(script)) if let Some(observed) = &run.observed => {
                interpreter.retain(script, object, observed, &mut call)
            }
            (_, Rule::Script(script)) => Ok(interpreter.may_retain_status(script, object).into()),
            (_, rule) => Ok(matches!(rule, Rule::Webhook(_)).into()),
        };
        let name = || printable(object["metadata"]["name"].as_str().unwrap_or_default());
        for line in &call.printed {
            tracing::debug!(%rule, %operation, object = %name(), "print: {}", printable(line));
        }
        if !call.warnings.is_empty() && rule.digest().is_some_and(|digest| self.warned.lock().insert(digest.clone())) {
            tracing::warn!(%rule, %operation, object = %name(), "{}", printable(&call.warnings.join("; ")));
        }
        let mut answer = Answer::new(result.map_err(|error| Failure::Final(error.to_string())), call.read_clock());
        if let Some(failed) = verdict.as_ref().filter(|verdict| verdict.reason == Judging::RULE_FAILED) {
            answer.result = Err(Failure::Final(failed.message.clone()));
        }
        (answer.verdict, answer.repeats) = (verdict, call.repeats());
        if let (Rule::Builtin(builtin), Operation::AggregateStatus, Ok(status)) = (rule, operation, &answer.result) {
            answer.second_choice = builtin.second_choice(status);
        }
        answer
    }
}
