//! Scripts, run through the sandbox's public interface.

#![cfg(test)]
#![expect(clippy::redundant_closure_for_method_calls, reason = "a path to a method of `Returned` fixes its lifetime")]

mod dialect;
mod errors;
mod isolation;
mod json;
mod kube;
mod limits;
mod strings;

use std::time::Duration;

use jiff::Timestamp;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use vitals_lua::{Argument, Clock, EntryPoint, Limits, Program, Returned, Sandbox, ScriptError, Surroundings};

/// The default limits, with so much time that a busy machine fails no test.
fn patient() -> Limits {
    Limits { time: Duration::from_mins(5), ..Limits::default() }
}

fn sandbox() -> Sandbox {
    Sandbox::new(patient())
}

/// The clock stands at 2023-11-14T22:13:20Z, a Tuesday.
fn surroundings() -> Surroundings {
    Surroundings { clock: Clock::at(Timestamp::from_second(1_700_000_000).unwrap()), ..Surroundings::default() }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Calls the function `ReflectStatus` of a whole script.
fn call<T>(
    sandbox: &Sandbox,
    source: &str,
    object: &Value,
    surroundings: &mut Surroundings,
    read: impl Fn(&mut Returned) -> Result<T, String>,
) -> Result<T, ScriptError> {
    let program = Program { source, digest: &source.into(), entry_point: EntryPoint::Function("ReflectStatus") };
    sandbox.run(program, &[Argument::Json(object)], surroundings, read)
}

/// Calls a `ReflectStatus(o)` with this body, which starts on line 2.
fn reflect_in(
    sandbox: &Sandbox,
    body: &str,
    object: &Value,
    surroundings: &mut Surroundings,
) -> Result<Value, ScriptError> {
    call(sandbox, &format!("function ReflectStatus(o)\n{body}\nend"), object, surroundings, |result| result.table())
}

fn run_in(sandbox: &Sandbox, body: &str) -> Result<Value, ScriptError> {
    reflect_in(sandbox, body, &json!({}), &mut surroundings())
}

/// What a body that succeeds leaves in its surroundings.
fn traces_of(body: &str) -> Surroundings {
    let mut surroundings = surroundings();
    reflect_in(&sandbox(), body, &json!({}), &mut surroundings).unwrap_or_else(|error| panic!("{body}: {error:?}"));
    surroundings
}

fn reflect_within(limits: Limits, body: &str, object: &Value) -> Result<Value, ScriptError> {
    reflect_in(&Sandbox::new(limits), body, object, &mut surroundings())
}

fn reflect(body: &str, object: &Value) -> Value {
    reflect_within(patient(), body, object).unwrap_or_else(|error| panic!("{body}: {error:?}"))
}

fn run(body: &str) -> Value {
    reflect(body, &json!({"kind": "Widget"}))
}

fn failure(body: &str) -> ScriptError {
    reflect_within(patient(), body, &json!({"kind": "Widget"})).expect_err(body)
}

/// Checks the values of each list of expressions, written out as `print` would with `|` between them.
#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    for (expressions, expected) in cases {
        let printed = traces_of(&format!("print({expressions}) return {{}}")).printed;
        assert_eq!(printed.concat().replace('\t', "|"), *expected, "{expressions}");
    }
}
