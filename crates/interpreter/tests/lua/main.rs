//! Scripts, run through the interpreter's public interface.

#![cfg(test)]

mod dialect;
mod errors;
mod isolation;
mod json;
mod kube;
mod limits;
mod operations;
mod strings;

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use vitals_core::Operation;
use vitals_interpreter::{Call, Customization, Error, Interpreter, Limits, Rule, Script};

/// The default limits, with so much time that a busy machine fails no test.
fn patient() -> Limits {
    Limits { time: Duration::from_mins(5), ..Limits::default() }
}

fn interpreter() -> Interpreter {
    Interpreter::new(patient())
}

/// A call at 2023-11-14T22:13:20Z, a Tuesday.
fn call() -> Call {
    Call::at(Timestamp::from_second(1_700_000_000).unwrap())
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn script(operation: Operation, source: &str) -> Arc<Script> {
    let spec = json!({
        "target": {"apiVersion": "example.com/v1", "kind": "Widget"},
        "customizations": {operation.key(): {"luaScript": source}},
    });
    Customization::parse(&json!({"metadata": {"name": "widgets"}, "spec": spec})).unwrap().scripts.remove(0)
}

/// A `ReflectStatus(o)` with this body, which starts on line 2.
fn reflection(body: &str) -> Rule {
    Rule::Script(script(Operation::InterpretStatus, &format!("function ReflectStatus(o)\n{body}\nend")))
}

fn reflect_within(limits: Limits, body: &str, object: &Value) -> Result<Value, Error> {
    Interpreter::new(limits).reflect(&reflection(body), object, &mut call()).map(Option::unwrap)
}

fn reflect(body: &str, object: &Value) -> Value {
    reflect_within(patient(), body, object).unwrap_or_else(|error| panic!("{body}: {error}"))
}

fn run(body: &str) -> Value {
    reflect(body, &json!({"kind": "Widget"}))
}

fn failure(body: &str) -> Error {
    reflect_within(patient(), body, &json!({"kind": "Widget"})).expect_err(body)
}

/// Checks the values of each list of expressions, written out as `print` would with `|` between them.
#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    let interpreter = interpreter();
    for (expressions, expected) in cases {
        let mut call = call();
        let rule = reflection(&format!("print({expressions}) return {{}}"));
        interpreter.reflect(&rule, &json!({}), &mut call).unwrap_or_else(|error| panic!("{expressions}: {error}"));
        assert_eq!(call.printed.concat().replace('\t', "|"), *expected, "{expressions}");
    }
}
