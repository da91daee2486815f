//! The verdict, as further results of `InterpretHealth`: `state`, `reason` and `message`.

use jiff::Timestamp;
use serde_json::{Map, Value};
use vitals_core::{Health, Operation};
use vitals_interpreter::{Call, HookAnswer, Interpreter, Judging, Registry};

use crate::evaluate::{NamedResult, Request};

/// What a case is checked against.
pub(super) struct Answer {
    /// The name of the rule that decided.
    pub(super) rule: String,
    /// The rule's results, or its error.
    pub(super) results: Result<Vec<NamedResult>, String>,
}

/// A case of `InterpretHealth`.
pub(super) struct HealthCase<'a> {
    pub(super) request: &'a Request,
    /// The case's `output`.
    pub(super) expected: &'a Map<String, Value>,
    pub(super) interpreter: &'a Interpreter,
    pub(super) registry: &'a Registry,
}

impl HealthCase<'_> {
    /// Turns the answer of Karmada's health hook into that of the verdict, if the case expects a part of a verdict or
    /// a policy's rule judges its kind. Any other case keeps the hook's answer.
    pub(super) fn with_verdict(&self, hook_answer: Answer) -> Answer {
        let Request { kind, object, .. } = self.request;
        let hook = self.registry.rule(kind, Operation::InterpretHealth);
        let check = self.registry.coverage(kind).and_then(|coverage| coverage.check);
        let is_judged_by_policy = check.is_some() && hook.origin().is_none();
        let expects_verdict = ["state", "reason", "message"].iter().any(|name| self.expected.contains_key(*name));
        if !is_judged_by_policy && !expects_verdict {
            return hook_answer;
        }

        let healthy_by_hook = match &hook_answer.results {
            Ok(results) => Ok(results.iter().any(|healthy| healthy.value == true)),
            Err(error) => Err(error.as_str()),
        };
        let judging = Judging {
            object,
            declares_status: None,
            check: check.as_deref(),
            hook_answer: Some(HookAnswer { rule: &hook, healthy: healthy_by_hook }),
        };
        let verdict = self.interpreter.verdict(&judging, &mut Call::at(Timestamp::now()));
        // A rule's error gives the verdict Unknown, which is a result only to a case that expects a verdict.
        if verdict.reason == Judging::RULE_FAILED && !expects_verdict {
            return Answer { rule: verdict.rule, results: Err(verdict.message) };
        }

        let healthy =
            if is_judged_by_policy { verdict.state.health() == Health::Healthy } else { healthy_by_hook == Ok(true) };
        let results = vec![
            NamedResult::new("healthy", healthy),
            NamedResult::new("state", verdict.state.name()),
            NamedResult::new("reason", verdict.reason),
            NamedResult::new("message", verdict.message),
        ];
        Answer { rule: verdict.rule, results: Ok(results) }
    }
}
