//! Running the rules that need no network: scripts and built-in rules.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;
use vitals_core::{
    Operation,
    decide::{Answer, Failure, Run},
    text::printable,
};
use vitals_interpreter::{Call, Interpreter, Limits, Rule};

use super::Rules;

pub(crate) struct Local {
    interpreter: Interpreter,
    /// The digests of the scripts that have been warned about. One warning serves for all of a script's objects.
    warned: Mutex<HashSet<Arc<str>>>,
}

impl Local {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { interpreter: Interpreter::new(limits), warned: Mutex::default() }
    }

    pub(crate) fn run(&self, rules: &Rules, Run { operation, object, items, outlook, now, .. }: &Run) -> Answer {
        let (interpreter, rule, mut call) =
            (&self.interpreter, rules.of(*operation), Call::at(*now).under(outlook.clone()));
        let result = match (operation, rule) {
            (Operation::InterpretStatus, _) => {
                interpreter.reflect(rule, object, &mut call).map(Option::unwrap_or_default)
            }
            (Operation::InterpretHealth, _) => interpreter.health(rule, object, &mut call).map(Value::Bool),
            (Operation::AggregateStatus, _) => interpreter.aggregate_status(rule, object, items, &mut call),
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
        if let (Rule::Builtin(builtin), Operation::AggregateStatus, Ok(status)) = (rule, operation, &answer.result) {
            answer.second_choice = builtin.second_choice(status);
        }
        answer
    }
}
