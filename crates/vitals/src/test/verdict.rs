//! The verdict, as further results of `InterpretHealth`.

use jiff::Timestamp;
use serde_json::{Map, Value};
use vitals_core::{Health, Kind, Operation};
use vitals_interpreter::{Call, HookAnswer, Interpreter, Judging, Registry};

use crate::evaluate::Results;

const NAMES: [&str; 3] = ["state", "reason", "message"];

/// The rule that decided, and its results or its error.
pub(super) type Decided = (String, Result<Results, String>);

/// The results of a case that names a part of the verdict, or whose kind a policy's rule judges. `given` are those
/// of the operation itself. A case that expects a verdict gets one from a rule's error too: Unknown.
pub(super) fn decide(
    object: &Value,
    wanted: &Map<String, Value>,
    given: &Result<Results, String>,
    interpreter: &Interpreter,
    registry: &Registry,
) -> Option<Decided> {
    let kind = Kind::of(object)?;
    let rule = registry.rule(&kind, Operation::InterpretHealth);
    let check = registry.coverage(&kind).and_then(|coverage| coverage.check);
    let by_policy = check.is_some() && rule.origin().is_none();
    let expects_verdict = NAMES.iter().any(|name| wanted.contains_key(*name));
    if !by_policy && !expects_verdict {
        return None;
    }
    let said =
        given.as_ref().map(|results| results.iter().any(|(_, healthy)| *healthy == true)).map_err(String::as_str);
    let judging = Judging {
        object,
        declares_status: None,
        check: check.as_deref(),
        hook_answer: Some(HookAnswer { rule: &rule, healthy: said }),
    };
    let verdict = interpreter.verdict(&judging, &mut Call::at(Timestamp::now()));
    if verdict.reason == Judging::RULE_FAILED && !expects_verdict {
        return Some((verdict.rule, Err(verdict.message)));
    }
    let healthy = if by_policy { verdict.state.health() == Health::Healthy } else { said == Ok(true) };
    let parts = NAMES.into_iter().zip([verdict.state.name(), &verdict.reason, &verdict.message].map(Value::from));
    let results = [("healthy", healthy.into())].into_iter().chain(parts).collect();
    Some((verdict.rule, Ok(results)))
}
