//! A verdict from the expressions of one policy.

use std::{collections::BTreeMap, time::Duration};

use cel::Value as CelValue;
use serde_json::{Map, Value};
use vitals_core::{State, Verdict};

use super::expression::Expression;
use crate::{
    Call,
    generation::{self, Mismatch},
    policy::{field_error::FieldError, spec::Cel},
};

/// What an expression means when it is the first that is true.
struct Conclusion {
    state: State,
    reason: &'static str,
    /// The policy's `message` expression goes before this.
    message: &'static str,
}

const IN_PROGRESS: Conclusion = Conclusion {
    state: State::Progressing,
    reason: "InProgress",
    message: "the policy's inProgress expression is true",
};
const FAILED: Conclusion =
    Conclusion { state: State::Degraded, reason: "Failed", message: "the policy's failed expression is true" };
const CURRENT: Conclusion = Conclusion { state: State::Healthy, reason: "Current", message: "" };
/// The conclusion when none is true.
const NOT_CURRENT: Conclusion = Conclusion {
    state: State::Progressing,
    reason: "NotCurrent",
    message: "the policy's current expression is not true yet",
};

/// A policy's `spec.health.cel`, compiled.
#[derive(Debug)]
pub(crate) struct Expressions {
    in_progress: Option<Expression>,
    failed: Option<Expression>,
    current: Expression,
    message: Option<Expression>,
}

impl Expressions {
    pub(in crate::policy) fn compile(cel: &Cel) -> Result<Self, FieldError> {
        let optional = |field, text: &Option<String>| match text.as_deref() {
            None | Some("") => Ok(None),
            Some(text) => Expression::compile(field, text).map(Some),
        };
        Ok(Self {
            in_progress: optional("cel.inProgress", &cel.in_progress)?,
            failed: optional("cel.failed", &cel.failed)?,
            current: Expression::compile("cel.current", &cel.current)?,
            message: optional("cel.message", &cel.message)?,
        })
    }

    /// Whether `failed` is true of an object that lacks what the expression filters for.
    pub(in crate::policy) fn fails_on_absence(&self) -> bool {
        self.failed.as_ref().is_some_and(|failed| failed.is_true_of_nothing)
    }

    /// The top-level fields of an object that each expression reads, by the expression's field.
    pub(in crate::policy) fn variables(&self) -> BTreeMap<&'static str, Vec<&str>> {
        let all = [self.in_progress.as_ref(), self.failed.as_ref(), Some(&self.current), self.message.as_ref()];
        all.into_iter().flatten().map(|expression| (expression.field, expression.variables())).collect()
    }

    /// Each expression may run for `time_limit`.
    pub(in crate::policy) fn verdict(
        &self,
        object: &Value,
        time_limit: Duration,
        call: &mut Call,
    ) -> Result<Verdict, FieldError> {
        if let Some(verdict) = generation_not_observed(object) {
            return Ok(verdict);
        }
        let in_order =
            [(self.in_progress.as_ref(), IN_PROGRESS), (self.failed.as_ref(), FAILED), (Some(&self.current), CURRENT)];
        for (expression, conclusion) in in_order {
            let Some(expression) = expression else { continue };
            match expression.evaluate(object, time_limit, call) {
                Ok(CelValue::Bool(false)) => {}
                Ok(CelValue::Bool(true)) => return Ok(self.conclude(&conclusion, object, time_limit, call)),
                Ok(other) => return Err(expression.mismatch("true or false", &other)),
                Err(error) if error.is_absence && expression.reads_status() && has_no_status(object) => {
                    return Ok(Verdict::new(State::Progressing, "NoStatus", "it has no status yet"));
                }
                Err(error) => return Err(FieldError::unplaced(expression.field, error.message)),
            }
        }
        Ok(self.conclude(&NOT_CURRENT, object, time_limit, call))
    }

    fn conclude(&self, conclusion: &Conclusion, object: &Value, time_limit: Duration, call: &mut Call) -> Verdict {
        let own_message = self.message(object, time_limit, call);
        Verdict::new(conclusion.state, conclusion.reason, own_message.as_deref().unwrap_or(conclusion.message))
    }

    /// An error in the message is no reason to doubt the state, so it is only a warning.
    fn message(&self, object: &Value, time_limit: Duration, call: &mut Call) -> Option<String> {
        let expression = self.message.as_ref()?;
        let problem = match expression.evaluate(object, time_limit, call) {
            Ok(CelValue::String(text)) => return Some(text.to_string()),
            Ok(other) => expression.mismatch("a string", &other).message,
            Err(error) => error.message,
        };
        call.warnings.push(format!("health.{}: {problem}", expression.field));
        None
    }
}

/// Flux evaluates nothing while the status is about another generation, be it an earlier or a later one.
fn generation_not_observed(object: &Value) -> Option<Verdict> {
    let Mismatch { generation, observed } = generation::mismatch(object)?;
    let message = format!("its generation is {generation}, and its status is about {observed}");
    Some(Verdict::new(State::Progressing, "GenerationNotObserved", &message))
}

fn has_no_status(object: &Value) -> bool {
    object["status"].as_object().is_none_or(Map::is_empty)
}
