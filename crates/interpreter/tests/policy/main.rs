//! Policies and verdicts, through the interpreter's public interface.

#![cfg(test)]

mod argo_cd;
mod cel;
mod cel_limits;
mod coverage;
mod precedence;
mod secrets;
mod status;

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{State, Verdict};
use vitals_interpreter::{Call, Error, Interpreter, Limits, Policy};

/// With so much time that only a cost stops an expression, in a debug build too.
fn interpreter() -> Interpreter {
    Interpreter::new(Limits { time: Duration::from_mins(5), ..Limits::default() })
}

fn call() -> Call {
    Call::at(Timestamp::from_second(1_700_000_000).unwrap())
}

/// A policy with this spec, for every kind unless that has targets.
fn object(name: &str, mut spec: Value) -> Value {
    spec.as_object_mut().unwrap().entry("targets").or_insert(json!([{"group": "*", "kind": "*"}]));
    json!({"metadata": {"name": name, "generation": 3}, "spec": spec})
}

fn policy(name: &str, spec: Value) -> Arc<Policy> {
    Arc::new(Policy::parse(&object(name, spec)).unwrap())
}

fn widget(status: &Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"generation": 2}, "status": status})
}

/// What a health rule makes of an object, or why it does not compile.
fn check(health: &Value, object: &Value) -> Result<Option<Verdict>, Error> {
    let policy = policy("p", json!({"health": health}));
    policy.error().map_or_else(|| interpreter().check(policy.check().unwrap(), object, &mut call()), |e| Err(e.clone()))
}

fn state(health: &Value, object: &Value) -> State {
    check(health, object).unwrap_or_else(|error| panic!("{health}: {error}")).unwrap().state
}
