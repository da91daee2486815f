//! Health checks as Flux evaluates them.
//!
//! ```text
//! text --expression--> tree --dialect--> tree that means what it does in Flux --metered--> tree that pays `budget`
//!      --library and optional, with the object's fields--> value
//! ```

mod budget;
mod dialect;
mod expression;
mod library;
mod metered;
mod names;
mod nesting;
mod optional;
mod pattern;
mod trap;
mod tree;

use std::{collections::BTreeMap, time::Duration};

use cel::Value as Outcome;
use serde_json::{Map, Value};
use vitals_core::{State, Verdict};

use self::expression::Expression;
use super::{check::Fault, spec::Cel};
use crate::Call;

#[derive(Debug)]
pub(super) struct Expressions {
    in_progress: Option<Expression>,
    failed: Option<Expression>,
    current: Expression,
    message: Option<Expression>,
}

impl Expressions {
    pub(super) fn compile(cel: &Cel) -> Result<Self, Fault> {
        let optional = |path, text: &Option<String>| {
            text.as_deref().filter(|text| !text.is_empty()).map(|text| Expression::compile(path, text)).transpose()
        };
        Ok(Self {
            in_progress: optional("cel.inProgress", &cel.in_progress)?,
            failed: optional("cel.failed", &cel.failed)?,
            current: Expression::compile("cel.current", &cel.current)?,
            message: optional("cel.message", &cel.message)?,
        })
    }

    pub(super) fn fails_on_absence(&self) -> bool {
        self.failed.as_ref().is_some_and(|failed| failed.holds_of_nothing)
    }

    pub(super) fn variables(&self) -> BTreeMap<&'static str, Vec<&str>> {
        let all = [self.in_progress.as_ref(), self.failed.as_ref(), Some(&self.current), self.message.as_ref()];
        all.into_iter().flatten().map(|expression| (expression.path, expression.variables())).collect()
    }

    pub(super) fn verdict(&self, object: &Value, time: Duration, call: &mut Call) -> Result<Verdict, Fault> {
        let status = &object["status"];
        let generations = object["metadata"]["generation"].as_i64().zip(status["observedGeneration"].as_i64());
        if let Some((generation, observed)) = generations.filter(|(generation, observed)| generation != observed) {
            let message = format!("its generation is {generation}, and its status is about {observed}");
            return Ok(Verdict::new(State::Progressing, "GenerationNotObserved", &message));
        }
        let steps = [
            (self.in_progress.as_ref(), State::Progressing, "InProgress", "the policy's inProgress expression is true"),
            (self.failed.as_ref(), State::Degraded, "Failed", "the policy's failed expression is true"),
            (Some(&self.current), State::Healthy, "Current", ""),
        ];
        let mut found = (State::Progressing, "NotCurrent", "the policy's current expression is not true yet");
        for (expression, state, reason, message) in steps {
            let Some(expression) = expression else { continue };
            match expression.evaluate(object, time, call) {
                Ok(Outcome::Bool(false)) => {}
                Ok(Outcome::Bool(true)) => {
                    found = (state, reason, message);
                    break;
                }
                Ok(other) => return Err(expression.mismatch("true or false", &other)),
                Err(error)
                    if error.is_absence
                        && expression.reads_status()
                        && status.as_object().is_none_or(Map::is_empty) =>
                {
                    return Ok(Verdict::new(State::Progressing, "NoStatus", "it has no status yet"));
                }
                Err(error) => return Err(expression.fault(error.message)),
            }
        }
        let (state, reason, message) = found;
        Ok(Verdict::new(state, reason, self.message(object, time, call).as_deref().unwrap_or(message)))
    }

    /// A message that cannot be had is no reason to doubt the state.
    fn message(&self, object: &Value, time: Duration, call: &mut Call) -> Option<String> {
        let expression = self.message.as_ref()?;
        let fault = match expression.evaluate(object, time, call) {
            Ok(Outcome::String(text)) => return Some(text.to_string()),
            Ok(other) => expression.mismatch("a string", &other),
            Err(error) => expression.fault(error.message),
        };
        call.warnings.push(format!("health.{}: {}", fault.path, fault.message));
        None
    }
}
