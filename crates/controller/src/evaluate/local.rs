//! Running the rules that need no network: scripts and built-in rules.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use serde_json::Value;
use vitals_core::{Operation, text::printable};
use vitals_interpreter::{Call, Interpreter, Limits, Rule};

use super::{Answer, Failure, Input};

/// A result, and how long it took.
type Timed = (Result<Answer, Failure>, Duration);

pub(super) struct Local {
    pub(super) interpreter: Interpreter,
    time_limit: Duration,
    /// The digests of the scripts that have been warned about. One warning serves for all of a script's objects.
    warned: Mutex<HashSet<Arc<str>>>,
}

impl Local {
    pub(super) fn new(limits: Limits) -> Self {
        Self { interpreter: Interpreter::new(limits), time_limit: limits.time, warned: Mutex::default() }
    }

    /// The time limit runs on the wall clock, so a throttled or suspended process would fail a sound script, and leave
    /// its object Unknown. A script that ran out of time while it hardly had the CPU gets one more try.
    pub(super) fn run_script(&self, rule: &Rule, operation: Operation, input: &Input) -> Timed {
        let before = thread_time();
        let (result, took) = self.run(rule, operation, input);
        let starved = || took >= self.time_limit && thread_time().saturating_sub(before) < self.time_limit / 10;
        if result.is_err() && starved() { self.run(rule, operation, input) } else { (result, took) }
    }

    pub(super) fn run(&self, rule: &Rule, operation: Operation, Input { object, items, now }: &Input) -> Timed {
        let (interpreter, started, mut call) = (&self.interpreter, Instant::now(), Call::at(*now));
        let value = match operation {
            Operation::InterpretStatus => interpreter.reflect(rule, object, &mut call).map(Option::unwrap_or_default),
            Operation::InterpretHealth => interpreter.health(rule, object, &mut call).map(Value::Bool),
            _ => interpreter.aggregate_status(rule, object, items, &mut call),
        };
        let name = || printable(object["metadata"]["name"].as_str().unwrap_or_default());
        for line in &call.printed {
            tracing::debug!(%rule, %operation, object = %name(), "print: {}", printable(line));
        }
        if !call.warnings.is_empty() && rule.digest().is_some_and(|digest| self.warned.lock().insert(digest.clone())) {
            tracing::warn!(%rule, %operation, object = %name(), "{}", printable(&call.warnings.join("; ")));
        }
        let answer = value.map(|value| Answer { value, read_clock: call.read_clock() });
        (answer.map_err(|error| Failure::Final(error.to_string())), started.elapsed())
    }
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
