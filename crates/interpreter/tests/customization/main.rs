//! Customizations' scripts, run through the interpreter's public interface.

#![cfg(test)]

mod errors;
mod operations;

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::json;
use vitals_core::Operation;
use vitals_interpreter::{Call, Customization, Interpreter, Limits, Script};

/// With so much time that a busy machine fails no test.
fn interpreter() -> Interpreter {
    Interpreter::new(Limits { time: Duration::from_mins(5), ..Limits::default() })
}

fn call() -> Call {
    Call::at(Timestamp::from_second(1_700_000_000).unwrap())
}

fn script(operation: Operation, source: &str) -> Arc<Script> {
    let spec = json!({
        "target": {"apiVersion": "example.com/v1", "kind": "Widget"},
        "customizations": {operation.key(): {"luaScript": source}},
    });
    Customization::parse(&json!({"metadata": {"name": "widgets"}, "spec": spec})).unwrap().scripts.remove(0)
}
